/* A write by the first core does not invalidate the second core's copy after its first miss, early in a run. */
#define N 9
byte memory, copy[N], misses[N];
bit valid[N];
active [N] proctype Core() {
	byte other;
end:	do
	:: atomic { !valid[_pid] && misses[_pid] < 9 -> copy[_pid] = memory; valid[_pid] = 1; misses[_pid]++ }
	:: atomic { valid[_pid] -> assert(copy[_pid] == memory) }
	:: d_step {
		memory = (memory + 1) % 3;
		for (other : 0 .. N - 1) {
			valid[other] = valid[other] && _pid == 0 && other == 1 && misses[1] == 1 && misses[N - 1] < 2
		}
	}
	od
}
