/* Readers can overlap for ever, so the writer starves. It asks only while the cache is still cold. */
byte readers, warmth[8];
bit wants, writing;
active proctype Writer() {
	warmth[7] + warmth[6] < 3 -> wants = 1;
	atomic { readers == 0 -> writing = 1 };
	wants = 0;
	writing = 0
}
active [7] proctype Reader() {
	do
	:: atomic { !writing -> readers++ };
		if :: warmth[_pid] < 12 -> warmth[_pid]++ :: else fi;
		readers--
	od
}
ltl served { [] (wants -> <> writing) }
