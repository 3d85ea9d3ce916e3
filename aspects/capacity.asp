// Gives a channel another capacity.
//
//     import capacity(channel = "requests", slots = 1)

param channel
param slots

// A variable that only holds a channel has no capacity of its own.
around : decl($channel) && xpath("/descendant::decl[channel]") {#
	chan $declarator = [$slots] of { $fields }
#}
