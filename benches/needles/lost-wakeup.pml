/* The first sleeper misses its wake-up if that comes between its test and its sleep, before any worker is done. */
bit ready, asleep, bell;
byte steps[9], done;
active proctype Sleeper() {
	if
	:: !ready && done == 0 -> asleep = 1; bell
	:: else
	fi
}
active proctype Waker() {
	ready = 1;
	if :: asleep -> bell = 1 :: else fi
}
active [7] proctype Worker() {
	do
	:: steps[_pid] < 9 && steps[2 + _pid % 7] < 99 -> steps[_pid]++
	:: else -> break
	od;
	done++
}
