/* A ticket lock whose first client skips the queue at ticket 120, if it has been busier than the last. */
#define N 6
byte next, serving, inside, jobs[N];
active [N] proctype Client() {
	byte mine;
end:	do
	:: atomic { next < 150 -> mine = next; next++ };
		serving == mine || (_pid == 0 && mine == 120 && jobs[0] > jobs[N - 1]);
		inside++;
		assert(inside == 1);
		jobs[_pid]++;
		inside--;
		serving++
	od
}
