// Fails when an event happens too often.
//
//     import at_most(event = send("retry"), times = 3, reset = receive("ack"))

param event
param times = 1
param reset = "" // the count starts anew after each of these

declare {# int times_so_far; #}

require : !given($reset) || $reset
import no_jump_out(at = $reset)

optional atomic after : $reset {# times_so_far = 0 #}
atomic before : $event {#
	assert(times_so_far < ($times));
	times_so_far++
#} otherwise "the event $event never happens"
