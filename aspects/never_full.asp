// Fails when a send fills a channel.
//
//     import never_full(channel = "requests")

param channel = ""

pointcut checked = send($channel) && buffered() && allStmnt(proctype() || init())

require : checked()

optional atomic after : checked() && !rendezvous() {# assert(nfull($chan)) #}

// A variable may hold both kinds of channel, and a rendezvous send cannot share its step.
optional after : checked() && rendezvous() {# assert(nfull($chan)) #}
