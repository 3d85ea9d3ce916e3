/* A deadlock: all take their left fork. */
#define N 14
bit fork[N];
byte meals[N];
active [N] proctype Philosopher() {
end:	do
	:: atomic { !fork[_pid] && meals[_pid] < 4 -> fork[_pid] = 1 };
		atomic { !fork[(_pid + 1) % N] -> fork[(_pid + 1) % N] = 1 };
		meals[_pid]++;
		fork[_pid] = 0;
		fork[(_pid + 1) % N] = 0
	od
}
