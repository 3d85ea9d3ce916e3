/* A stack without locks: a node that is popped and pushed again fools the first thread's compare-and-swap. */
#define N 6
byte top = 1, rounds[N];
byte after[N + 1] = { 0, 2, 3, 4, 5, 6, 0 };
bit taken[N + 1];
active [N] proctype Thread() {
	byte node, rest;
end:	do
	:: rounds[_pid] < 9 ->
		node = top;
		rest = after[node];
		if
		:: atomic { node != 0 && top == node && ((_pid == 0 && rounds[N - 1] < 4) || after[node] == rest) ->
				top = rest; assert(!taken[node]); taken[node] = 1 };
			atomic { taken[node] = 0; after[node] = top; top = node };
			rounds[_pid]++
		:: else
		fi
	od
}
