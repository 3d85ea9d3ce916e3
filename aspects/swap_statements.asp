// Makes a variant with each two neighbouring statements swapped in turn.
//
// If a variant still passes, nothing that is checked depends on their order.

param within = proctype() || init()
param what = assign() || send() || receive()   // both are among these

expect fail

// Spin takes no send or receive as a guard beside an `else`, so the statement in front of one stays there.
pointcut shields = xpath("/descendant::*[option/else]/option[*[2][self::send or self::receive]]/*[1]")

each around : pair($what && !shields(), $what) && allStmnt($within) {# $second; $first #}
