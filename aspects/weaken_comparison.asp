// Makes a variant with each comparison in a guard or a wait weakened in turn.
//
// `<` becomes `<=`, `>` and `==` become `>=`, the bound of `<=` and `>=` moves by one, and `!=` becomes true.
// Only the first four comparisons of a statement are weakened.

param within = proctype() || init()

expect fail

pointcut waits = expr() && !run() && allStmnt($within)

each around : waits() && xpath("/descendant::expr[compares(1)]") {# $weakened(1) #}
optional each around : waits() && xpath("/descendant::expr[compares(2)]") {# $weakened(2) #}
optional each around : waits() && xpath("/descendant::expr[compares(3)]") {# $weakened(3) #}
optional each around : waits() && xpath("/descendant::expr[compares(4)]") {# $weakened(4) #}
