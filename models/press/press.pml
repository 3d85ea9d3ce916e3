/*
 * A press with a guard, and a controller that works in cycles: it reads its inputs, fires its rules, and
 * writes its outputs. With -DJOG, a button moves the ram whatever the guard does.
 */
#define SAFE !(ram_moves && guard_open)

bool button, guard_open, ram_moves;          /* the plant */
bool unlock, drive;                          /* the outputs */

active proctype Controller()
{
	bool pressed, is_shut, is_still, to_unlock, to_drive;
	do
	:: d_step {
		pressed = button; is_shut = !guard_open; is_still = !ram_moves;
		if
		:: !pressed && !to_drive && is_still -> to_unlock = true         /* release_guard */
		:: pressed -> to_unlock = false                                  /* lock_guard */
		:: else
		fi;
		if
		:: pressed && is_shut && !unlock -> to_drive = true              /* start */
#ifdef JOG
		:: pressed && !is_shut -> to_drive = true                        /* jog */
#endif
		:: !pressed -> to_drive = false                                  /* stop */
		:: else
		fi;
		unlock = to_unlock; drive = to_drive
	   }
	od
}

active proctype Plant()
{
	do
	:: button = !button                                                      /* push */
	:: d_step { unlock && !guard_open -> guard_open = true }                 /* open */
	:: d_step { guard_open -> guard_open = false }                           /* shut */
	:: d_step { ram_moves != drive -> ram_moves = drive }                    /* motor */
	od
}
