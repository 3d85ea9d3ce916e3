// Lets the oldest message in a channel be overtaken by all the others.
//
//     import reordering(channel = "link")

param channel = ""
param budget = 1 // -1 for no limit
param fair = 0   // 1 if a channel that is used for ever also has sends in order for ever
param at = send($channel) && allStmnt(proctype() || init())

error : $at && rendezvous() "`$chan` can be a rendezvous channel, which holds no messages to reorder"

atomic after : $at && !rendezvous() {#
	short overtaken;
	do
	:: overtaken + 1 < len($chan) && faults_left != 0 ->
	   spend_fault(); overtaken++; $chan?$temps; $chan!$temps;
	   printf("@event $file:$line: the oldest message on `$chan` was overtaken\n")
	:: break
	od;
	overtaken = 0
#}

// With `fair`, its advice is to follow the one above.
import fault_budget(budget = $budget, fair = $fair, at = $at)

// This use of the channel goes against `xr` and `xs`.
optional around : xr() || xs() {# #}
