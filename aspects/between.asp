// Fails when one event is followed by another, and a third has not happened between them.
//
//     import between(event = call("flush"), from = call("write"), to = call("close"))

param event
param from
param to

declare {# bit is_between, event_is_due; #}

declare {#
inline end_span() {
	assert(!event_is_due);
	is_between = 0
}
#} otherwise "$to never follows $from, so no span is checked"

import no_jump_out(at = $from || $to)

atomic before : $event {# event_is_due = 0 #}
atomic after : $to {# if :: is_between -> end_span() :: else fi #}
atomic after : $from {# is_between = 1; event_is_due = 1 #}
