/*
 * The climate control of one office. In each round, four controllers act in turn, and then the room
 * and its people respond. Each controller counts what wears out, which matters to no other.
 * With -DFROST_BUG, stale air opens the window even when it is cold.
 */
#define COLD 1
#define COOL 2
#define FINE 3
#define WARM 4
#define HOT  5
#define DRAUGHT (window && !summer)
#define SAFE (temp > 0 && temp < 6 && !(heater && chiller) && !(window && (heater || chiller)))

mtype:phase = { airing, heating, cooling, shading, responding };
mtype:phase turn = airing;

unsigned temp : 3 = FINE;
unsigned stale : 2;
bit occupied, summer, heater, chiller, window, fan, blinds;

active proctype Ventilation()
{
	unsigned filter_wear : 3;
	do
	:: d_step { turn == airing && stale == 0 -> window = 0; fan = 0; turn = heating }                       /* air_is_fresh */
	:: d_step { turn == airing && stale == 1 && !occupied -> window = 0; fan = 0; turn = heating }          /* nobody_minds */
	:: d_step { turn == airing && stale == 1 && occupied -> window = 0; fan = 1; filter_wear++; turn = heating } /* trickle */
#ifdef FROST_BUG
	:: d_step { turn == airing && stale > 1 && temp <= FINE && !heater && !chiller -> window = 1; fan = 0; turn = heating } /* open_window */
#else
	:: d_step { turn == airing && stale > 1 && temp == FINE && !heater && !chiller -> window = 1; fan = 0; turn = heating } /* open_window */
#endif
	:: d_step { turn == airing && stale > 1 && temp < FINE -> window = 0; fan = 1; filter_wear++; turn = heating }  /* recover_heat */
	:: d_step { turn == airing && stale > 1 && temp > FINE -> window = 0; fan = 1; filter_wear++; turn = heating }  /* recover_cold */
	:: d_step { turn == airing && stale > 1 && temp == FINE && (heater || chiller) -> fan = 1; turn = heating }     /* wait_for_plant */
	od
}

active proctype Heating()
{
	unsigned ignitions : 3;
	do
	:: d_step { turn == heating && window -> heater = 0; turn = cooling }                                          /* heat_off_for_window */
	:: d_step { turn == heating && !window && temp <= COLD -> heater = 1; chiller = 0; ignitions++; turn = cooling } /* frost_guard */
	:: d_step { turn == heating && !window && temp == COOL && occupied -> heater = 1; chiller = 0; ignitions++; turn = cooling } /* comfort_heat */
	:: d_step { turn == heating && !window && temp == COOL && !occupied -> heater = 0; turn = cooling }            /* night_setback */
	:: d_step { turn == heating && !window && temp == FINE && !summer && occupied && !chiller -> turn = cooling }  /* hold_heat */
	:: d_step { turn == heating && !window && temp == FINE && (summer || !occupied || chiller) -> heater = 0; turn = cooling } /* enough_heat */
	:: d_step { turn == heating && !window && temp >= WARM -> heater = 0; turn = cooling }                         /* too_warm_to_heat */
	od
}

active proctype Cooling()
{
	unsigned starts : 3;
	do
	:: d_step { turn == cooling && (window || heater) -> chiller = 0; turn = shading }                             /* interlock */
	:: d_step { turn == cooling && !window && !heater && temp >= HOT -> chiller = 1; starts++; turn = shading }    /* heat_guard */
	:: d_step { turn == cooling && !window && !heater && temp == WARM && occupied -> chiller = 1; starts++; turn = shading } /* comfort_cool */
	:: d_step { turn == cooling && !window && !heater && temp == WARM && !occupied -> chiller = 0; turn = shading } /* let_it_drift */
	:: d_step { turn == cooling && !window && !heater && temp == FINE && summer -> turn = shading }                /* hold_cool */
	:: d_step { turn == cooling && !window && !heater && temp == FINE && !summer -> chiller = 0; turn = shading }  /* enough_cool */
	:: d_step { turn == cooling && !window && !heater && temp <= COOL -> chiller = 0; turn = shading }             /* too_cool_to_chill */
	od
}

active proctype Shading()
{
	unsigned moves : 3;
	do
	:: d_step { turn == shading && summer && temp >= WARM -> blinds = 1; moves++; turn = responding }              /* block_sun */
	:: d_step { turn == shading && summer && temp == FINE && !occupied -> blinds = 1; moves++; turn = responding } /* shade_empty_room */
	:: d_step { turn == shading && summer && temp == FINE && occupied -> turn = responding }                       /* leave_to_people */
	:: d_step { turn == shading && summer && temp <= COOL -> blinds = 0; moves++; turn = responding }              /* let_sun_in */
	:: d_step { turn == shading && !summer && occupied -> blinds = 0; moves++; turn = responding }                 /* daylight */
	:: d_step { turn == shading && !summer && !occupied -> blinds = 1; moves++; turn = responding }                /* insulate */
	od
}

inline breathe()
{
	if
	:: window -> stale = 0
	:: !window && fan && stale > 0 -> stale--
	:: !window && occupied && stale < 3 -> stale++
	:: !window
	fi;
	turn = airing
}

active proctype Room()
{
	do
	:: atomic { turn == responding && heater -> temp++; breathe() }                                  /* warms_up */
	:: atomic { turn == responding && chiller -> temp--; breathe() }                                 /* cools_down */
	:: atomic { turn == responding && !heater && !summer -> temp--; breathe() }                      /* loses_heat */
	:: atomic { turn == responding && !chiller && summer && (!blinds || occupied) -> temp++; breathe() } /* gains_heat */
	:: atomic { turn == responding && !DRAUGHT -> breathe() }                                        /* stays */
	:: atomic { turn == responding && !DRAUGHT -> occupied = !occupied; breathe() }                  /* people_move */
	:: atomic { turn == responding && !DRAUGHT && temp == FINE -> summer = !summer; breathe() }      /* season_turns */
	od
}
