// Loses messages.
//
//     import lossy(channel = "link", budget = 2)
//
// A full channel still blocks the sender. On a rendezvous channel, it goes on without a receiver.

param channel = ""
param budget = 1 // -1 for no limit
param at = send($channel) && allStmnt(proctype() || init())

import fault_budget(budget = $budget)

require : $at

optional around : $at && !rendezvous() {#
	if
	:: $proceed
	:: atomic { $enabled && faults_left != 0 -> spend_fault() }
	fi
#}

optional around : $at && rendezvous() {#
	if
	:: $proceed
	:: atomic { faults_left != 0 -> spend_fault() }
	fi
#}
