// Prints each statement with its place and process, in a simulation or a replay.
//
//     import tracing(at = chan("link"))

param at = assign() || send() || receive()

pointcut traced = $at && allStmnt(proctype() || init())

require : traced()

// A rendezvous send cannot share its step.
optional atomic after : traced() && !(send() && rendezvous()) {# printf("$file:$line $proc[%d]: $text\n", _pid) #}
optional after : traced() && send() && rendezvous() {# printf("$file:$line $proc[%d]: $text\n", _pid) #}
