/* An elevator that serves one call at a time. Nobody thought about the alarm button. */
#define FLOORS 3

mtype = { call, alarm };
chan buttons = [1] of { mtype, byte };
byte level;
bool door_open;

active proctype Passenger()
{
	byte wish;
end:	do
	:: select (wish : 0 .. FLOORS - 1); buttons!call,wish
	:: buttons!alarm,0
	od
}

active proctype Cabin()
{
	mtype button;
	byte goal;
end:	do
	:: buttons?button,goal ->
		if
		:: button == call ->
			door_open = false;
			do
			:: level < goal -> level++
			:: level > goal -> level--
			:: level == goal -> break
			od;
			door_open = true
		:: else -> skip
		fi
	od
}
