// Makes a variant with each two neighbouring statements swapped in turn.
//
// If a variant still passes, nothing that is checked depends on their order.

param within = proctype() || init()
param what = assign() || send() || receive()   // both are among these

expect fail

each around : pair($what) && allStmnt($within) {# $second; $first #}
