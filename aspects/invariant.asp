// Asserts a condition at the start, and in the same step as each change to what it reads.
//
//     import invariant(holds = "free + used == SLOTS")
//
// It also looks inside `atomic` and `d_step`, which `always` does not. With `var`, it is checked only
// where those variables or channels are written, and not in the initial state.

param holds
param var = "" // the variables to watch; by default, all that the condition reads

pointcut process = proctype() || init()
// A declaration is left out if the condition needs a name that comes after it.
pointcut named_change = given($var) && may_change($var) && (!decl() || may_start_false($holds))
pointcut change = named_change() || !given($var) && may_affect($holds)
pointcut start = process() && (!given($var) || may_change($var)) && may_start_false($holds)

require : !given($var) || may_change($var)

optional before : start() {# assert($holds) #}
optional atomic after : change() && allStmnt(process()) {# assert($holds) #}
