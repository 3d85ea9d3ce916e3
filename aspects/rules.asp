// Names each rule as it fires, so that a counterexample lists them. It adds no state.
//
//     import rules(at = option() && allStmnt(proctype("Controller")))
//
// A rule is an option. Its name is a comment of one word at the end of its line.

param at = option() && allStmnt(proctype() || init()) && !allStmnt(option())

pointcut rule = $at && option()
pointcut handshake = send() && rendezvous()

require : rule()

// Nothing can share a step with a rendezvous send, so such a rule is not named.
optional before : rule() && !(option() contains (handshake() && guard())) {# printf("@rule $rule\n") #}
