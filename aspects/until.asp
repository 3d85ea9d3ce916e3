// Fails unless a condition holds from one event until the next of another, which must come.
//
//     import until(holds = "gate == down", from = label("approach"), to = label("leave"))
//
// The condition can use globals and remote references, and is not read inside `atomic` or `d_step`.

param holds
param from
param to
param must_end = 1 // 0 if `to` need not come

declare {#
bit is_between;

never holds_until {
	do
	:: assert(!is_between || ($holds))
	od
}
#}

import no_jump_out(at = $from || $to)

atomic after : $to {# is_between = 0 #}
atomic after : $from {# is_between = 1 #} otherwise "$from never happens, so no span starts"

import response(request = $from, answer = $to) if $must_end
