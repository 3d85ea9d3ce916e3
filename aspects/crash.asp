// Stops a process for good, between any two of its steps.
//
//     import crash(process = "Worker")
//
// A crashed process is at a valid end, so a deadlock is always that of a survivor. An `atomic` counts
// as one step, even if it waits on the way.

param process = "" // a proctype, or "init"; by default, any
param budget = 1 // -1 for no limit

import fault_budget(budget = $budget)

pointcut processes = proctype($process) || init($process)
pointcut steps = allStmnt(processes()) && !allStmnt(atomic() || d_step())

declare : processes() {# bit has_crashed #}

declare {#
inline may_crash() {
	if
	:: 1 == 1
	:: atomic { faults_left != 0 -> spend_fault(); has_crashed = 1 };
end_crashed:
	   0
	fi
}
#}

// A process waits for a guard at the `if` or `do`, so that is where it can crash. A `goto` may lead
// into an `atomic`.
before : steps() && !(guard() || option() || call() || decl() || xr() || xs() || break()) {#
	may_crash()
#}

optional after : steps() && xpath("/descendant::do/option") {# may_crash() #}

// No escape brings it back.
pointcut escapes = xpath("/descendant::unless/*[last()]/descendant-or-self::*[@point][1]")

optional before : steps() && escapes() && !(send() && rendezvous()) {#
	if
	:: has_crashed -> end_revived: 0
	:: else
	fi
#}
