/* This is appended to pan.c, and uses its state `now`, its processes and its transitions.
 * After it comes the description of one model, which defines these functions. */

#define WEAVE_COLD static __attribute__((cold, noinline)) void

WEAVE_COLD weave_describe(void);
WEAVE_COLD weave_clear(int cell, void *at);
WEAVE_COLD weave_count_globals(void *at);
WEAVE_COLD weave_count_locals(int type, void *at);
static int weave_queue_size(int type);

/* pan's own allocator counts what it gives against the limit of the memory. */
#define WEAVE_NEW(type, count) ((type *) emalloc(((ulong) (count) + 1) * sizeof(type)))

/* ---- Reducing a state: dead variables are cleared, and identical processes are sorted. ---- */

typedef unsigned __attribute__((may_alias)) WeaveWord;

typedef struct {
	int word;
	WeaveWord bits;
} WeavePart;

/* The bits that some cells have in their structure. */
typedef struct {
	WeavePart *first;
	WeavePart *end;
} WeaveMask;

typedef struct {
	ulong size;
	int first_case;
	const char *members;
} WeaveCells;

typedef struct {
	int proctype;
	int state;
	int dead_locals;
	int live_globals;
	char is_joined;
	char is_local;
} WeavePointFacts;

typedef struct {
	const WeaveMask *dead_locals;
	const WeaveMask *live_globals;
	char is_joined;
} WeavePoint;

typedef struct {
	int size;
	int state_count;
	int has_twins;
	/* This is by state. */
	WeavePoint *points;
} WeaveProctype;

static const WeaveMask weave_no_cells;
static const WeaveMask *weave_clearable_globals = &weave_no_cells;
static WeaveMask *weave_masks;
static WeaveProctype weave_proctypes[_NP_ + 1];
static int weave_has_work;
static State weave_real;

/* The compiler knows where each cell is. So this clears them in a structure of ones, and looks. */
static WeaveMask weave_mask_of(const WeaveCells *cells)
{
	int words = (int) ((cells->size + sizeof(WeaveWord) - 1) / sizeof(WeaveWord));
	WeaveWord *ones = (WeaveWord *) malloc(sizeof(State) + cells->size);
	WeaveMask mask;
	int count = 0;

	if (!ones) {
		printf("pan: out of memory\n");
		pan_exit(1);
		return weave_no_cells;
	}
	memset(ones, 0xff, words * sizeof(WeaveWord));
	for (int cell = 0; cells->members[cell]; cell++) {
		if (cells->members[cell] == '1')
			weave_clear(cells->first_case + cell, ones);
	}
	for (int word = 0; word < words; word++)
		count += ones[word] != ~0u;
	mask.first = WEAVE_NEW(WeavePart, count);
	mask.end = mask.first;
	for (int word = 0; word < words; word++) {
		if (ones[word] != ~0u) {
			mask.end->word = word;
			mask.end->bits = ~ones[word];
			mask.end++;
		}
	}
	free(ones);
	weave_has_work |= count > 0;
	return mask;
}

static void weave_add_sets(const WeaveCells *sets, int count)
{
	weave_masks = WEAVE_NEW(WeaveMask, count);
	for (int set = 0; set < count; set++)
		weave_masks[set] = weave_mask_of(&sets[set]);
}

/* In a state of which nothing is known, each variable is live. */
static void weave_add_proctype(int type, int size, int state_count, int has_twins)
{
	WeaveProctype *proctype = &weave_proctypes[type];

	proctype->size = size;
	proctype->state_count = state_count;
	proctype->has_twins = has_twins;
	proctype->points = WEAVE_NEW(WeavePoint, state_count);
	for (int state = 0; state < state_count; state++) {
		proctype->points[state].dead_locals = &weave_no_cells;
		proctype->points[state].live_globals = weave_clearable_globals;
	}
	weave_has_work |= has_twins;
}

static void weave_add_points(const WeavePointFacts *facts)
{
	for (; facts->proctype >= 0; facts++) {
		WeavePoint *point = &weave_proctypes[facts->proctype].points[facts->state];
		Trans *first = trans[facts->proctype][facts->state];

		point->dead_locals = &weave_masks[facts->dead_locals];
		point->live_globals = &weave_masks[facts->live_globals];
		point->is_joined = facts->is_joined;
		/* The reduction takes a state for local if its first transition has this bit. */
		if (facts->is_local && first)
			first->atom |= 8;
	}
}

/* A transition with this bit keeps control, as inside an `atomic`. */
static void weave_join_steps(int type)
{
	const WeaveProctype *proctype = &weave_proctypes[type];

	for (int state = 1; state < proctype->state_count; state++) {
		for (Trans *step = trans[type][state]; step; step = step->nxt) {
			if (proctype->points[step->st].is_joined)
				step->atom |= 2;
		}
	}
}

/* Sorts the process `pid` in among the older ones of its proctype. The first byte of each is its pid,
 * which stays. */
static void weave_sort_in(int pid)
{
	static uchar moved[VECTORSZ];
	uchar *place = pptr(pid);
	int type = ((P0 *) place)->_t;
	int size = weave_proctypes[type].size - 1;

	memcpy(moved, place + 1, size);
	for (int older = pid - 1; older >= BASE; older--) {
		uchar *other = pptr(older);

		if (((P0 *) other)->_t != type)
			continue;
		if (memcmp(other + 1, moved, size) <= 0)
			break;
		memcpy(place + 1, other + 1, size);
		place = other;
	}
	memcpy(place + 1, moved, size);
}

/* Puts a state in place of `now` that stands for all those that allow the same runs. */
static void weave_reduce(void)
{
	WeaveWord *globals = (WeaveWord *) &now;
	const WeaveWord *real = (const WeaveWord *) &weave_real;
	const WeavePart *part;

	if (!weave_has_work)
		return;
	memcpy(&weave_real, &now, vsize);
	for (part = weave_clearable_globals->first; part != weave_clearable_globals->end; part++)
		globals[part->word] &= ~part->bits;
	for (int pid = BASE; pid < now._nr_pr; pid++) {
		P0 *process = (P0 *) pptr(pid);
		const WeaveProctype *proctype = &weave_proctypes[process->_t];
		const WeavePoint *point = &proctype->points[process->_p];

		for (part = point->live_globals->first; part != point->live_globals->end; part++)
			globals[part->word] |= real[part->word] & part->bits;
		for (part = point->dead_locals->first; part != point->dead_locals->end; part++)
			((WeaveWord *) process)[part->word] &= ~part->bits;
		if (proctype->has_twins)
			weave_sort_in(pid);
	}
}

static void weave_restore(void)
{
	if (weave_has_work)
		memcpy(&now, &weave_real, vsize);
}

/* ---- Counting the values of each variable, in a sample of the states. ---- */

/* It is prime, so that the sample does not keep step with a loop of the model. */
#define WEAVE_SAMPLE_EVERY 509
#define WEAVE_COUNTER_BITS (1 << 18)

/* It sets one bit for each value, so it counts some values too few and never too many. */
typedef struct {
	const char *name;
	long values;
	uchar *seen;
} WeaveCounter;

static WeaveCounter *weave_counters;

static __attribute__((noinline)) void weave_count(int number, const void *value, int size)
{
	WeaveCounter *counter = &weave_counters[number];
	unsigned hash = 2166136261u;

	if (!counter->seen)
		counter->seen = (uchar *) calloc(WEAVE_COUNTER_BITS / 8, 1);
	for (int byte = 0; byte < size; byte++)
		hash = (hash ^ ((const uchar *) value)[byte]) * 16777619u;
	hash = (hash ^ (hash >> 15)) % WEAVE_COUNTER_BITS;
	if (counter->seen && !(counter->seen[hash / 8] & (1 << (hash % 8)))) {
		counter->seen[hash / 8] |= 1 << (hash % 8);
		counter->values++;
	}
}

static __attribute__((noinline)) void weave_count_number(int number, unsigned value)
{
	weave_count(number, &value, sizeof value);
}

static __attribute__((noinline)) void weave_count_channel(int number, int channel)
{
	if (channel > 0 && channel <= now._nr_qs) {
		const Q0 *queue = (const Q0 *) qptr(channel - 1);

		weave_count(number, queue, weave_queue_size(queue->_t));
	}
}

static void weave_sample(void)
{
	static int until_next = WEAVE_SAMPLE_EVERY;

	if (--until_next > 0)
		return;
	until_next = WEAVE_SAMPLE_EVERY;
	weave_count_globals(&now);
	for (int pid = BASE; pid < now._nr_pr; pid++)
		weave_count_locals(((P0 *) pptr(pid))->_t, pptr(pid));
}

static void weave_print_census(void)
{
	for (const WeaveCounter *counter = weave_counters; counter && counter->name; counter++) {
		if (counter->values > 2)
			printf("\nweave: values %ld %s\n", counter->values, counter->name);
	}
}

/* ---- A stack that counts against the memory only as far as it is used. ---- */

static void *weave_stack(void)
{
	void *stack = calloc(maxdepth + 3, sizeof(Trail));

	while (!stack && maxdepth > 1) {
		maxdepth /= 2;
		stack = calloc(maxdepth + 3, sizeof(Trail));
	}
	return stack;
}

static void weave_deepen(void)
{
	memcnt += (double) (depth - mreached) * sizeof(Trail);
	mreached = depth;
}

/* ---- Hunting: the seed chooses who goes first, and which option. ----
 *
 * pan's own -DP_RAND can skip a process, and then reports deadlocks and timeouts that do not exist.
 * These orders only rotate the turns, so each process still gets one. */

typedef struct {
	short first;
	short highest;
	short direction;
} WeaveTurns;

/* This is by depth. */
static WeaveTurns *weave_turns;

/* A number that is the same for one key throughout a hunt. */
static unsigned weave_habit(unsigned key)
{
	unsigned mixed = (key + s_rand * 7919u) * 2654435761u;

	return mixed >> 16;
}

static int weave_first_turn(int highest, int lowest)
{
	WeaveTurns *turns = &weave_turns[depth];
	int count = highest - lowest + 1;
	/* With a claim, each second step is the claim's. */
	int last = (trpt - BASE)->pr - lowest;
	int first;

	turns->highest = highest;
	turns->direction = 1;
	if (count <= 1)
		return turns->first = highest;
	switch (s_rand % 5) {
	case 0: /* The oldest goes first, which is the reverse of pan's order. */
		first = 0;
		break;
	case 1: /* They take turns. */
		first = last + 1;
		break;
	case 2: /* One goes on for a while. */
		first = rand() % 8 ? last : rand();
		break;
	case 3: /* One always goes first. */
		first = weave_habit(0);
		turns->direction = weave_habit(1) % 2 ? 1 : -1;
		break;
	default:
		first = rand();
		turns->direction = rand() % 2 ? 1 : -1;
	}
	return turns->first = lowest + (first % count + count) % count;
}

static int weave_next_turn(int pid, int lowest)
{
	const WeaveTurns *turns = &weave_turns[depth];
	int count = turns->highest - lowest + 1;
	int next = lowest + (pid - lowest + turns->direction + count) % count;

	return next == turns->first ? lowest - 1 : next;
}

static int weave_first_option(int count, int state)
{
	int has_habits = s_rand % 3 == 2;

	return (int) ((has_habits && rand() % 64 ? weave_habit(state) : (unsigned) rand()) % count);
}

static void weave_prepare(void)
{
	weave_describe();
	for (int type = 0; type < _NP_; type++)
		weave_join_steps(type);
#ifdef WEAVE_HUNT
	weave_turns = WEAVE_NEW(WeaveTurns, maxdepth + 3);
#endif
}
