// Makes a variant with each expression guard negated in turn.
//
// If a variant still passes, nothing that is checked depends on that guard.

param within = proctype() || init()

expect fail

each around : guard() && expr() && !run() && allStmnt($within) {# $negated #}
