// Fails when a send fills a channel.
//
//     import never_full(channel = "requests")

param channel = ""

atomic after : send($channel) && !rendezvous() {# assert(nfull($chan)) #}
