// Fails when an event happens after one event and before the next of another.
//
//     import never_between(event = assign("config"), from = call("start"), to = call("stop"))

param event
param from
param to = "" // by default, the span never ends

declare {# bit is_between; #}

require : !given($to) || $to
import no_jump_out(at = $from || $to)

optional atomic after : $to {# is_between = 0 #}
atomic before : $event {# assert(!is_between) #} otherwise "the event $event never happens"
atomic after : $from {# is_between = 1 #} otherwise "$from never happens, so no span starts"
