/* Stop-and-wait transfer: the sender repeats each numbered block until it is acknowledged. */
#ifndef BLOCKS
#define BLOCKS 3
#endif

mtype = { data, ack };
chan down = [2] of { mtype, byte };
chan up = [2] of { mtype, byte };
byte stored;

active proctype Sender()
{
	byte block, confirmed;
	do
	:: block < BLOCKS ->
		down!data,block;
		if
		:: up?ack,confirmed ->
			if
			:: confirmed == block -> block++
			:: else -> skip /* an answer to an earlier try */
			fi
		:: timeout -> skip
		fi
	:: else -> break
	od
}

active proctype Receiver()
{
	byte number;
end:	do
	:: down?data,number ->
		if
		:: number == stored -> stored++
		:: else -> skip /* a repeat */
		fi;
		up!ack,number
	od
}
