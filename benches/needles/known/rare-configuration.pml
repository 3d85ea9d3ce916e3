/* Bad configuration: 1 of 256 start-up choices makes the lock a no-op.
 * Each configuration has a large, correct space of its own. */
byte cfg, i, inside, n[4]; bit held;
proctype worker(byte me) {
end:	do
	:: n[me] < 14 ->
		atomic { (!held || cfg == 150) -> held = 1 };
		inside++; assert(inside == 1); n[me]++; inside--;
		held = 0
	od
}
init {
	atomic {
		do
		:: i < 8 -> if :: cfg = cfg * 2 :: cfg = cfg * 2 + 1 fi; i++
		:: else -> break
		od;
		run worker(0); run worker(1); run worker(2); run worker(3)
	}
}
