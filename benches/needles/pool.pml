/* A pool of 500 buffers loses one whenever a request is cancelled, and so runs dry at last. */
short free = 500;
byte clock[4];
chan requests = [2] of { bit };
active proctype Client() {
end:	do :: requests!0 :: requests!1 od
}
active proctype Server() {
	bit is_cancelled;
end:	do
	:: requests?is_cancelled ->
		assert(free > 0);
		free--;
		if :: is_cancelled :: else -> free++ fi
	od
}
active [4] proctype Timer() {
end:	do :: clock[_pid - 2] < 99 && clock[(_pid - 1) % 4] < 200 -> clock[_pid - 2]++ :: clock[_pid - 2] = 0 od
}
