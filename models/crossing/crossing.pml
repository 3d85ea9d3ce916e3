/*
 * A level crossing of two tracks. A train asks for its signal, and the controller gives it once the gate
 * has reported that it is down. The gate takes its time to obey.
 * With -DEAGER, the gate is also raised as soon as any train has left.
 */
#define TRACKS 2
#define SAFE (gate == down || (train[0] != crossing && train[1] != crossing))

mtype:place = { away, waiting, crossing };
mtype:position = { up, down };

chan requests = [2] of { bit };              /* the track of a train that comes */
chan departures = [2] of { bit };            /* the track of a train that has left */
chan commands = [1] of { mtype:position };
chan reports = [1] of { mtype:position };

mtype:place train[TRACKS] = away;
mtype:position gate = up;
bool green[TRACKS];

proctype Train(byte track)
{
	do
	:: atomic { train[track] == away -> train[track] = waiting; requests!track }         /* approach */
	:: atomic { train[track] == waiting && green[track] -> train[track] = crossing; green[track] = false } /* enter */
	:: atomic { train[track] == crossing -> train[track] = away; departures!track }      /* leave */
	od
}

proctype Gate()
{
	do
	:: atomic { commands?gate -> reports!gate }                                          /* move */
	od
}

proctype Controller()
{
	mtype:position known = up;
	bool moving, wanted[TRACKS], granted[TRACKS];
	bit track;

#define IS_NEEDED (wanted[0] || wanted[1] || granted[0] || granted[1])
#define GRANT(t) atomic { wanted[t] && !granted[t] && known == down && !moving -> wanted[t] = false; granted[t] = true; green[t] = true }
	do
	:: atomic { requests?track -> wanted[track] = true; track = 0 }                      /* note_request */
	:: atomic { departures?track -> granted[track] = false; track = 0 }                  /* note_departure */
	:: atomic { reports?known -> moving = false }                                        /* note_gate */
	:: atomic { IS_NEEDED && known == up && !moving -> commands!down; moving = true }    /* lower */
	:: atomic { !IS_NEEDED && known == down && !moving -> commands!up; moving = true }   /* raise */
	:: GRANT(0)                                                                          /* grant_0 */
	:: GRANT(1)                                                                          /* grant_1 */
#ifdef EAGER
	:: atomic { nempty(departures) && known == down && !moving -> commands!up; moving = true } /* raise_at_once */
#endif
	od
}

init
{
	atomic { run Controller(); run Gate(); run Train(0); run Train(1) }
}
