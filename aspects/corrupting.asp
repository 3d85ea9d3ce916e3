// Sends another message than the one that was meant.
//
//     import corrupting(channel = "link", message = "$arg(1), 1 - $arg(2)")

param channel
param message    // all its fields; `$arg(n)` is a field of the original
param budget = 1 // -1 for no limit
param fair = 0   // 1 if a channel that is used for ever also delivers true messages for ever
param at = send($channel) && allStmnt(proctype() || init())

import fault_budget(budget = $budget, fair = $fair, at = $at)

error : $at && rendezvous() "`$chan` can be a rendezvous channel; corrupt the variables after its receive"

around : $at && !rendezvous() {#
	if
	:: $proceed
	:: atomic {
		$enabled && faults_left != 0 -> spend_fault();
		printf("@event $file:$line: corrupted `$format` on `$chan`\n", $values);
		$chan $op $message
	   }
	fi
#}
