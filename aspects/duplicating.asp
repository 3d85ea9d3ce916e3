// Delivers messages twice.
//
//     import duplicating(channel = "link")
//
// The receiver gets a copy and leaves the message, so this works with a capacity of 1 too.

param channel = ""
param budget = 1 // -1 for no limit
param fair = 0   // 1 if a channel that is used for ever also delivers new messages for ever
param at = (chan($channel, "?") || chan($channel, "??")) && allStmnt(proctype() || init())

import fault_budget(budget = $budget, fair = $fair, at = $at)

error : $at && rendezvous() "`$chan` can be a rendezvous channel, which holds no message to duplicate"

around : $at && !rendezvous() {#
	if
	:: $proceed
	:: atomic {
		$enabled && faults_left != 0 -> spend_fault(); $chan$op<$args>;
		printf("@event $file:$line: duplicated `$format` on `$chan`\n", $values)
	   }
	fi
#}

// This use of the channel goes against `xr` and `xs`.
optional around : xr() || xs() {# #}
