// Makes a variant without each `atomic` in turn.
//
// If a variant still passes, nothing that is checked needs that `atomic`.

param within = proctype() || init()

expect fail

each around : atomic() && allStmnt($within) {# $body #}
