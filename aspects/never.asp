// Fails when an event happens.
//
//     import never(event = call("panic"))

param event

// Nothing can share the step of a rendezvous send. A step after it will do, unless the sender can be stopped.
pointcut handshake = send() && rendezvous() && xpath("/model[not(has-preemption())]//send")

require : $event

optional atomic before : $event && !handshake() {# assert(false) #}
optional after : $event && handshake() {# assert(false) #}
