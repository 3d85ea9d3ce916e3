/* A sender numbers its messages, and three identical relays pass them on, one at a time. */
chan inbox = [2] of { int };
int next_number;
int last_passed = -1;
int passed;
bit is_busy;

active proctype Sender() {
	do
	:: inbox!next_number;
		next_number++
	od
}

active [3] proctype Relay() {
	int number;
	do
	:: atomic { !is_busy -> is_busy = 1 };
		inbox?number;
		assert(number != last_passed);
		last_passed = number;
		passed++;
		is_busy = 0
	od
}
