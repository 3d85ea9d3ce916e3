/* The coordinator counts the vote of the first site twice, so it commits although one site has refused. */
#define N 16
chan votes = [N] of { byte, bit };
byte refusals;
active [N] proctype Site() {
	if
	:: votes!_pid, 1
	:: atomic { refusals++; votes!_pid, 0 }
	fi
}
active proctype Coordinator() {
	byte site, heard, agreed, first;
	bit vote;
	do
	:: heard < N ->
		votes?site, vote;
		if :: heard == 0 -> first = site :: else fi;
		agreed = agreed + (vote -> (site == 0 && first == 0 -> 2 : 1) : 0);
		heard++
	:: else -> break
	od;
	assert(agreed != N || refusals == 0)
}
