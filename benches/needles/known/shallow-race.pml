/* Shallow but wide: two of N clients race on a flag in their first steps.
 * Only clients 2 and 5 share the flag. The others do bounded work. */
#ifndef N
#define N 8
#endif
byte work[N], inside; bit busy;
active [N] proctype client() {
	if
	:: (_pid == 2 || _pid == 5) && work[N-1] == 0 && work[0] == 0 ->
		!busy; busy = 1; inside++; assert(inside == 1); inside--; busy = 0
	:: else
	fi;
end:	do :: atomic { work[_pid] < 12 -> work[_pid]++ } od
}
