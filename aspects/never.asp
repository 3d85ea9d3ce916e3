// Fails when an event happens.
//
//     import never(event = call("panic"))

param event

pointcut handshake = send() && rendezvous()

require : $event

optional atomic before : $event && !handshake() {# assert(false) #}
optional after : $event && handshake() {# assert(false) #}
