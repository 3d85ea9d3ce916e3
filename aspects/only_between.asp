// Fails when an event happens anywhere but after one event and before the next of another.
//
//     import only_between(event = set("shared"), from = call("lock"), to = call("unlock"))

param event
param from
param to

declare {# bit is_between; #}

import no_jump_out(at = $from || $to)

atomic after : $from {# is_between = 1 #}
atomic before : $event {# assert(is_between) #} otherwise "the event $event never happens"
atomic after : $to {# is_between = 0 #}
