// Asserts a condition after each write, in the same step.
//
//     import invariant(holds = "free + used == SLOTS", var = "free|used")
//
// The initial state is not checked, and a `for` or `select` counts as one write, at its end.

param holds
param var = "" // the variables to watch; by default, all

atomic after : may_set($var) && allStmnt(proctype() || init()) {# assert($holds) #}
