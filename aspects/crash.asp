// Stops a process for good, between any two of its steps.
//
//     import crash(process = "Worker")
//
// A crashed process is at a valid end, so a deadlock is always that of a survivor.

param process = ""
param budget = 1 // -1 for no limit

import fault_budget(budget = $budget)

pointcut steps = allStmnt(proctype($process)) && !allStmnt(atomic() || d_step())

declare {#
inline may_crash() {
	if
	:: skip
	:: atomic { faults_left != 0 -> spend_fault() };
end_crashed:
	   false
	fi
}
#}

// A process waits for a guard at the `if` or `do`, so that is where it can crash.
before : steps() && !(guard() || option() || call() || decl() || xr() || xs() || goto() || break()) {#
	may_crash()
#}

optional after : steps() && xpath("/descendant::do/option") {# may_crash() #}
