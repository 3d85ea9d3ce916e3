// Makes a variant without each assignment, send and receive in turn.
//
// If a variant still passes, nothing that is checked needs that statement.

param within = proctype() || init()
param what = assign() || send() || receive()   // also `call("unlock")` or `macro("UNLOCK")`

expect fail

// Spin takes no send or receive as a guard beside an `else`, so the statement in front of one stays there.
pointcut shields = xpath("/descendant::*[option/else]/option[*[2][self::send or self::receive]]/*[1]")

each around : $what && !shields() && allStmnt($within) {# #}
