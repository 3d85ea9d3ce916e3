// Loses messages.
//
//     import lossy(channel = "link", budget = 2)
//
// A full channel still blocks the sender. On a rendezvous channel, it may go on without a receiver.

param channel = ""
param budget = 1 // -1 for no limit
param fair = 0   // 1 if a channel that is used for ever also delivers for ever
param at = send($channel) && allStmnt(proctype() || init())

import fault_budget(budget = $budget, fair = $fair, at = $at)

require : $at

optional around : $at && !rendezvous() {#
	if
	:: $proceed
	:: atomic {
		$enabled && faults_left != 0 -> spend_fault();
		printf("@event $file:$line: lost `$format` on `$chan`\n", $values)
	   }
	fi
#}

// Nothing can test for a waiting receiver, and a loss that is always possible would hide each deadlock
// and `timeout`. So a run chooses whether losses are on offer: at its start, and again after each loss
// and each `timeout`. Where they are not, a sender waits as it does without this aspect. The
// choice is a step, which the next-time operator and `_last` can notice. `weave` warns of that.
declare {#
bit loss_on_offer;

inline choose_loss_offer() {
	if
	:: loss_on_offer = (faults_left != 0)
	:: loss_on_offer = 0
	fi
}
#}

optional around : $at && rendezvous() {#
	if
	:: $proceed
	:: atomic {
		loss_on_offer && faults_left != 0 -> spend_fault(); choose_loss_offer();
		printf("@event $file:$line: lost `$format` on `$chan`\n", $values)
	   }
	fi
#}

// Spin makes a step of a `fi` before the last statement of an `atomic`. The sender would not be ready
// for an answer there, so that statement must not be the last.
optional after : allStmnt(atomic() contains ($at && rendezvous())) && receive() && rendezvous() &&
	xpath("//atomic/send[is-rendezvous()]/following-sibling::*[1][not(following-sibling::*)][@point]")
	{# skip #}

pointcut senders = (proctype() || init()) contains ($at && rendezvous())
pointcut in_rendezvous_model = allStmnt(proctype() || init()) && !allStmnt(d_step()) &&
	xpath("/descendant::send[is-rendezvous()][1]/ancestor::model/descendant::*[@point]")

// For a process that `run` starts, the starter chooses, so that it is ready to receive at once.
optional before : senders() && xpath("/model/*[self::init or active]") {# choose_loss_offer() #}
optional before : in_rendezvous_model() && run() {# choose_loss_offer() #}

pointcut timeouts = xpath("/descendant::const[@value = 'timeout']/ancestor::*[@point][1]")

optional after : in_rendezvous_model() && (timeouts() || d_step() contains timeouts()) {#
	choose_loss_offer()
#}
