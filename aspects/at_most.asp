// Fails when an event happens too often.
//
//     import at_most(event = send("retry"), times = 3, reset = receive("ack"))

param event
param times = 1
param reset = given("") // the count starts anew after each of these

declare {# int times_so_far; #}

optional atomic after : $reset {# times_so_far = 0 #}
atomic after : $event {#
	assert(times_so_far < ($times));
	times_so_far++
#} otherwise "the event $event never happens"
