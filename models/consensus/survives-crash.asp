// With all but one crashed, nobody is stuck, and those that decide agree.
import crash(process = "Voter", budget = 2)

declare {# byte first_agreed #}
atomic after : assign("agreed") {#
	assert(agreed != UNDECIDED && (first_agreed == UNDECIDED || first_agreed == agreed));
	first_agreed = agreed
#}
