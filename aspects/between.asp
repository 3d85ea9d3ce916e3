// Fails when one event is followed by another, and a third has not happened between them.
//
//     import between(event = call("flush"), from = call("write"), to = call("close"))

param event
param from
param to

declare {# bit event_is_due; #}

atomic after : $event {# event_is_due = 0 #}
atomic after : $to {# assert(!event_is_due) #} otherwise "$to never happens, so no span ends"
atomic after : $from {# event_is_due = 1 #} otherwise "$from never happens, so no span starts"
