// Makes a variant without each assignment, send and receive in turn.
//
// If a variant still passes, nothing that is checked needs that statement.

param within = proctype() || init()
param what = assign() || send() || receive()   // also `call("unlock")` or `macro("UNLOCK")`

expect fail

each around : $what && allStmnt($within) {# #}
