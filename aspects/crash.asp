// Stops a process for good, between any two of its steps.
//
//     import crash(process = "Worker")
//
// A crashed process is at a valid end, so a deadlock is always that of a survivor. An `atomic` counts
// as one step, even if it waits on the way.
//
// The choice to crash is a step. That can hide a failure that depends on the number of steps, as with
// the next-time operator or `_last`, or on a receiver that is ready at once. `weave` warns of both.

param process = "" // a proctype, or "init"; by default, any
param budget = 1 // -1 for no limit

import fault_budget(budget = $budget, fair = 0)

pointcut processes = proctype($process) || init($process)
pointcut steps = allStmnt(processes()) && !allStmnt(atomic() || d_step())

declare : processes() {# bit has_crashed #}

declare {#
inline may_crash() {
	if
	:: 1 == 1
	:: atomic { faults_left != 0 -> spend_fault(); has_crashed = 1; printf("@event crashed\n") };
end_crashed:
	   0
	fi
}
#}

pointcut escapable = xpath("/descendant::unless/*[last() - 1]/descendant-or-self::*[@point]")

// A relay is an `atomic` that receives by rendezvous and sends again, before the first sender has had
// another turn. In a model with one, the choice that follows a rendezvous send is made before the
// send, so that the sender is ready for an answer.
pointcut in_relay_model =
	xpath("/model[.//atomic[.//receive[is-rendezvous()] and .//send[is-rendezvous()]]]//*[@point]")
pointcut jumped_to = xpath("//label[@name = ancestor::*[parent::model]//goto/@label]/parent::*[@point]")
pointcut after_handshake = in_relay_model() && !jumped_to() &&
	xpath("//send[is-rendezvous()]/following-sibling::*[1][@point]")
pointcut ends_in_handshake = in_relay_model() &&
	xpath("//option/*[last()][self::send and is-rendezvous()]/..")

optional around : steps() && !escapable() && in_relay_model() && send() && rendezvous() {#
	if
	:: $proceed
	:: $proceed; may_crash()
	fi
#}

// A process waits for a guard at the `if` or `do`, so that is where it can crash. A `goto` may lead
// into an `atomic`.
pointcut waits = steps() && !(guard() || option() || call() || decl() || xr() || xs() || break())

before : waits() && !escapable() && !after_handshake() {# may_crash() #}

optional after : steps() && xpath("/descendant::do/option") && !escapable() && !ends_in_handshake() {#
	may_crash()
#}

// In the main part of an `unless`, the choice comes after each step. No escape can reach it there, so
// none is taken first, and none brings the process back.
pointcut compound = if() || do() || option() || unless() || call()
pointcut jumps = goto() || break() || xpath("//atomic[*[last()][self::goto or self::break]]")

optional after : steps() && escapable() && !(compound() || jumps() || decl() || xr() || xs()) {#
	may_crash()
#}

// A jump out of an `atomic` passes by the advice after it, and can lead into such a part.
pointcut leaves_atomic = allStmnt(atomic()) && !allStmnt(d_step()) && (
	xpath("//goto[not(@label = ancestor::atomic//label/@name)]") ||
	xpath("//break[not(ancestor::*[self::do or self::for][1]/ancestor::atomic)]"))

optional after : allStmnt(processes() contains unless()) && leaves_atomic() {# may_crash() #}

// A `for` takes steps on its counter, and an escape can reach the choices that follow those.
optional before : waits() && escapable() && xpath("//for/*[@point][1]") {# may_crash() #}

pointcut escapes_from_for =
	xpath("//unless[*[last() - 1]/descendant-or-self::for]/*[last()]/descendant-or-self::*[@point][1]")

optional before : steps() && escapes_from_for() && !(send() && rendezvous()) {#
	if
	:: has_crashed -> end_revived: 0
	:: else
	fi
#}

// A receiver can still be late if it has just been started, or if its receive does not directly follow
// its send. That matters where the sender has another way to go on, or where a claim sees it wait.
pointcut hands_on = xpath("//atomic//*[not(parent::if)][.//run or descendant-or-self::receive[is-rendezvous()]]/following-sibling::*/descendant-or-self::send")
pointcut in_model_with_claim = xpath("/model[ltl or never]//send")

warning : hands_on() && rendezvous() && (guard() || escapable() || in_model_with_claim())
	"`crash` can hide a failure here, if the receiver on `$chan` is not yet ready"
