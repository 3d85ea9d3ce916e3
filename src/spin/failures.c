/* Tells pan which of its errors are worth a trail. `failures.rs` defines these in front:
 *
 *   WEAVE_WANTED      the number of failures
 *   WEAVE_EACH_PATH   1 if each error counts, and 0 if only different ones do
 *   WEAVE_SHORTEST    1 if a shorter trail of a known failure counts too
 *   weave_statements  for the id of each transition, a number for the user's statement, or 0 in a formula
 */

typedef unsigned long long weave_Key;

static struct {
	weave_Key key;
	long depth;
} *weave_failures;
static long weave_failure_count;

static weave_Key weave_mixed(weave_Key key, weave_Key more)
{
	key = (key ^ more) * 0x100000001b3ULL;
	return key ^ (key >> 29);
}

/* Two deadlocks are the same if the same kinds of processes wait at the same places. */
static weave_Key weave_key_of_deadlock(void)
{
	weave_Key key = 1;
	int pid;
	for (pid = BASE; pid < now._nr_pr; pid++) {
		const P0 *process = (P0 *) pptr(pid);
		if (!stopstate[process->_t][process->_p])
			key += weave_mixed(weave_mixed(0xcbf29ce484222325ULL, process->_t), process->_p);
	}
	return key;
}

/* Two cycles are the same if the same processes move in them. */
static weave_Key weave_key_of_cycle(void)
{
	char moves[MAXPROC + 1] = {0};
	weave_Key key = 2;
	long step;
	int pid;
	/* A frame with the mark 128 is an empty step of pan's check of fairness. */
	for (step = depthfound + 1; depthfound >= 0 && step <= depth; step++)
		if (trail[step].o_t && !(trail[step].o_pm & 128))
			moves[trail[step].pr] = 1;
	for (pid = BASE; pid <= MAXPROC; pid++)
		key = weave_mixed(key, moves[pid]);
	return key;
}

static weave_Key weave_key_of(const char *error)
{
	const Trans *step = (trpt + 1)->o_t;
	const size_t known = sizeof weave_statements / sizeof *weave_statements;
	weave_Key key;
	if (strncmp(error, "invalid end state", 17) == 0)
		return weave_key_of_deadlock();
	if (strncmp(error, "accept", 6) == 0 || strncmp(error, "non-progress", 12) == 0)
		return weave_key_of_cycle();
	key = step && step->t_id < known ? weave_statements[step->t_id] : 0;
	if (key == 0)
		return 3;
	for (; *error; error++)
		key = weave_mixed(key, *error);
	return key;
}

/* The number of errors that the present step has had before this one. */
static int weave_errors_passed(void)
{
	static double last_progress = -1;
	static long last_depth;
	static const Trans *last_step;
	static int last_pid, passed;
	double progress = nstates + truncs + nlinks;
	const Trail *frame = trpt + 1;
	int is_same = progress == last_progress && depth == last_depth && frame->o_t == last_step && frame->pr == last_pid;
	last_progress = progress;
	last_depth = depth;
	last_step = frame->o_t;
	last_pid = frame->pr;
	return passed = is_same ? passed + 1 : 0;
}

int weave_is_news(char *error)
{
	int passed = weave_errors_passed();
	weave_Key key = WEAVE_EACH_PATH ? errors : weave_key_of(error);
	long number = WEAVE_EACH_PATH ? weave_failure_count : 0;
	while (number < weave_failure_count && weave_failures[number].key != key)
		number++;
	if (number == weave_failure_count) {
		weave_failures = realloc(weave_failures, ++weave_failure_count * sizeof *weave_failures);
		if (!weave_failures)
			exit(1);
		weave_failures[number].key = key;
	} else if (!WEAVE_SHORTEST || weave_failures[number].depth <= depth) {
		return 0;
	}
	weave_failures[number].depth = depth;
	printf("\nweave: failure %ld %ld %d\n", number, depth, passed);
	if (!WEAVE_SHORTEST && weave_failure_count >= WEAVE_WANTED)
		upto = errors + 1;
	/* From here on, only a shorter one is of use. */
	if (WEAVE_SHORTEST && WEAVE_WANTED == 1 && maxdepth > depth + 2)
		maxdepth = depth + 2;
	return 1;
}
