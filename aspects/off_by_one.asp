// Makes two variants of each assignment to a number, which store one more and one less.
//
// If a variant still passes, nothing that is checked depends on the exact value.

param within = proctype() || init()

expect fail

pointcut stored = xpath("/descendant::assign[*[not(self::label)][1][is-number()]]") && !run()

each around : stored() && allStmnt($within) {# $lhs = $rhs + 1 #}
each around : stored() && allStmnt($within) {# $lhs = $rhs - 1 #}
