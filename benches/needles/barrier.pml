/* The first process does not wait at the barrier of round 30 if it finds itself second there. */
#define N 7
byte arrived, round[N], work[N];
bit sense;
active [N] proctype Worker() {
	bit mine;
	byte place;
	do
	:: round[_pid] < 40 ->
		if :: work[_pid] = (work[_pid] + 1) % 5 :: work[_pid] = (work[_pid] + 2) % 5 fi;
		mine = !mine;
		atomic { arrived++; place = arrived };
		if
		:: place == N -> arrived = 0; sense = mine
		:: else -> sense == mine || (_pid == 0 && round[0] == 30 && place == 2 && work[0] == 3)
		fi;
		assert(sense == mine && work[_pid] < 5);
		round[_pid]++
	:: else -> break
	od
}
