// If drawing a ticket were two steps, two workers could get the same one.
around : atomic() {#
	mine = next_ticket;
	next_ticket = (next_ticket + 1) % WORKERS
#}

after : label("critical") {# assert(inside == 1) #}
