/* Mutual exclusion by a lock. With -DRACE, testing it and setting it are two steps. */
bit lock;

active [2] proctype User()
{
idle:
#ifdef RACE
	lock == 0;
setting: lock = 1;
#else
	atomic { lock == 0 -> lock = 1 };
#endif
inside:	printf("in\n");
leaving: lock = 0;
	goto idle
}
