/* A ticket lock. Tickets wrap around, so the model is finite. */
#include "config.h"

byte next_ticket, serving;
byte inside;

inline acquire(ticket)
{
	atomic { ticket = next_ticket; next_ticket = (next_ticket + 1) % WORKERS };
	serving == ticket
}

inline release()
{
	serving = (serving + 1) % WORKERS
}

active [WORKERS] proctype Worker()
{
	byte mine;
	do
	:: acquire(mine);
critical:	inside++;
		inside--;
		release()
	od
}
