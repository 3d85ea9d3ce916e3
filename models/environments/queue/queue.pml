/* A kernel of bounded message queues. Ids start at 1. Each call leaves its result in `status`. */
#define QUEUES 2
#define ROOM 3

mtype = { E_OK, E_FULL, E_EMPTY };

typedef Queue {
	byte capacity, count;
	byte slots[ROOM];
}

Queue queue[QUEUES + 1];
mtype status;
byte received;

inline Create(q, room)
{
	d_step { queue[q].capacity = room; status = E_OK }
}

inline Send(q, message)
{
	d_step {
		if
		:: queue[q].count == queue[q].capacity -> status = E_FULL
		:: else -> queue[q].slots[queue[q].count] = message; queue[q].count++; status = E_OK
		fi;
		received = 0
	}
}

inline Receive(q)
{
	d_step {
		if
		:: queue[q].count == 0 -> received = 0; status = E_EMPTY
		:: else ->
			received = queue[q].slots[0];
			queue[q].slots[0] = queue[q].slots[1];
			queue[q].slots[1] = queue[q].slots[2];
			queue[q].slots[2] = 0;
			queue[q].count--;
			status = E_OK
		fi
	}
}

inline Flush(q)
{
	d_step {
		queue[q].count = 0;
		queue[q].slots[0] = 0; queue[q].slots[1] = 0; queue[q].slots[2] = 0;
		received = 0;
		status = E_OK
	}
}
