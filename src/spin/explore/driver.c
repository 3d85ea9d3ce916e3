/* Takes the place of pan's search, and executes the script in the file `script`.
 *
 * It uses pan's own transitions, so each step means what it means in a search. Only the choice among them
 * is made here, by the rules of pan's `new_state`: rendezvous, `atomic`, `unless`, `else`, `timeout`,
 * `provided` and priorities. `script.rs` describes the commands and what is printed.
 */

#include <setjmp.h>

/* With more moves than this from one state, or a longer one, each ends at the next choice in its `atomic`. */
#define WV_MOST_MOVES 200
#define WV_LONGEST_MOVE 10000

#define WV_NOBODY (-1)

enum { WV_STEPS = 1, WV_VALUES = 2, WV_READINESS = 4 };

typedef struct {
	int pid;
	Trans *transition;
} wv_Step;

/* All that a step can change. */
typedef struct {
	char *vector;
	unsigned long size;
	long *places;
	int handshake, holder, mover;
#if defined(C_States) && defined(HAS_STACK) && (HAS_TRACK == 1)
	uchar unmatched[StackSize];
#endif
} wv_Saved;

/* This process goes on at once if it can, as it is inside an `atomic`. */
static int wv_holder = WV_NOBODY;
/* This process has taken the last step. */
static int wv_mover = WV_NOBODY;
static int wv_is_timeout;
/* A step has had no meaning, so the run ends there. */
static int wv_has_faulted;
static int wv_is_stuck;
static int wv_detail;
static jmp_buf wv_way_out;

static void *wv_resized(void *memory, size_t bytes)
{
	void *resized = realloc(memory, bytes ? bytes : 1);
	if (!resized) {
		printf("\npan: out of memory\n");
		exit(1);
	}
	return resized;
}

static void wv_save(wv_Saved *saved)
{
	int index;
	long *place = wv_resized(0, 2 * (now._nr_pr + now._nr_qs) * sizeof(long));
	saved->places = place;
	for (index = 0; index < now._nr_pr; index++) {
		*place++ = proc_offset[index];
		*place++ = proc_skip[index];
	}
	for (index = 0; index < now._nr_qs; index++) {
		*place++ = q_offset[index];
		*place++ = q_skip[index];
	}
	saved->vector = memcpy(wv_resized(0, vsize), &now, vsize);
	saved->size = vsize;
	saved->handshake = boq;
	saved->holder = wv_holder;
	saved->mover = wv_mover;
#if defined(C_States) && defined(HAS_STACK) && (HAS_TRACK == 1)
	c_stack(saved->unmatched);
#endif
}

static void wv_restore(wv_Saved *saved)
{
	int index;
	const long *place = saved->places;
	memcpy(&now, saved->vector, saved->size);
	for (index = 0; index < now._nr_pr; index++) {
		proc_offset[index] = *place++;
		proc_skip[index] = *place++;
	}
	for (index = 0; index < now._nr_qs; index++) {
		q_offset[index] = *place++;
		q_skip[index] = *place++;
	}
	vsize = saved->size;
	boq = saved->handshake;
	wv_holder = saved->holder;
	wv_mover = saved->mover;
	wv_has_faulted = 0;
#if defined(C_States) && (HAS_TRACK == 1)
#ifdef HAS_STACK
	c_unstack(saved->unmatched);
#endif
	c_revert((uchar *) &now.c_state[0]);
#endif
}

static void wv_forget(wv_Saved *saved)
{
	free(saved->vector);
	free(saved->places);
}

/* pan calls this for each error other than an assertion. */
static void wv_fault(char *message)
{
	if (!wv_is_quiet)
		printf("\n@e %.500s\n", message);
	longjmp(wv_way_out, 1);
}

static Trans *wv_transitions(int pid)
{
	const P0 *process = (P0 *) pptr(pid);
	return trans[process->_t][process->_p];
}

/* Tells whether the step was executable. `has_other` turns an `else` off. */
static int wv_take(int pid, Trans *transition, int has_other)
{
	/* pan saves states on these two for its way back, which is not taken here. */
	_Stack *processes = stack;
	Svtack *vectors = svtack;
	volatile int is_taken = 1;
	trpt->o_pm = has_other;
	trpt->tau = wv_is_timeout;
	_this = pptr(pid);
	if (setjmp(wv_way_out))
		wv_has_faulted = 1;
	else
		is_taken = do_transit(transition, pid);
	TstOnly = 0;
	stack = processes;
	svtack = vectors;
	if (!is_taken)
		return 0;
	if (transition->st > 0 && !wv_has_faulted)
		((P0 *) pptr(pid))->_p = transition->st;
#ifdef HAS_LAST
	now._last = pid;
#endif
	wv_mover = pid;
	wv_holder = boq == -1 && (transition->atom & 2) ? pid : WV_NOBODY;
	return 1;
}

static int wv_is_provided(int pid)
{
#ifdef HAS_PROVIDED
	const P0 *process = (P0 *) (_this = pptr(pid));
	return !setjmp(wv_way_out) && provided(pid, process->_t, process->_p, 0);
#else
	return 1;
#endif
}

static int wv_is_outranked(int pid)
{
#ifdef HAS_PRIORITY
	_this = pptr(pid);
	trpt->o_pm = 0;
	trpt->tau = wv_is_timeout;
	if (setjmp(wv_way_out))
		return TstOnly = 0;
	return !highest_priority(pid, pid, 0);
#else
	return 0;
#endif
}

/* It is called after a step that is being tried, and tells whether that step counts. */
typedef int (*wv_Sequel)(wv_Step);

/* Tries each step of a process, whatever its priority, and puts the state back. Gives how many count. */
static int wv_try_steps(int pid, wv_Sequel sequel)
{
	wv_Saved before;
	wv_Step step;
	int count = 0, has_other = 0, escape = 0, is_timeout = wv_is_timeout;
	if (!wv_is_provided(pid))
		return 0;
	wv_save(&before);
	step.pid = pid;
	for (step.transition = wv_transitions(pid); step.transition; step.transition = step.transition->nxt) {
		int counts;
#ifdef HAS_UNLESS
		if (escape > 0 && escape != step.transition->e_trans)
			break;
#endif
		if (!wv_take(pid, step.transition, has_other))
			continue;
		has_other |= boq == -1;
		wv_is_timeout = 0;
		counts = sequel(step);
		wv_is_timeout = is_timeout;
		wv_restore(&before);
		count += counts;
#ifdef HAS_UNLESS
		escape = counts ? step.transition->e_trans : 0;
#endif
	}
	wv_forget(&before);
	return count;
}

static int wv_try_process(int pid, wv_Sequel sequel)
{
	return wv_is_outranked(pid) ? 0 : wv_try_steps(pid, sequel);
}

static int wv_try_receivers(wv_Sequel sequel)
{
	int pid, count = 0, sender = wv_mover;
	for (pid = now._nr_pr - 1; pid >= 0; pid--)
		if (pid != sender)
			count += wv_try_process(pid, sequel);
	return count > 0;
}

static int wv_accept(wv_Step step)
{
	return 1;
}

/* A send on a rendezvous channel counts only with a receiver. */
static int wv_has_partner(wv_Step step)
{
	return wv_has_faulted || boq == -1 || wv_try_receivers(wv_accept);
}

/* Whether a search would store this state, and give each process its turn. */
static int wv_is_at_rest(void)
{
	if (wv_has_faulted)
		return 1;
	return boq == -1 && (wv_holder == WV_NOBODY || !wv_try_process(wv_holder, wv_has_partner));
}

/* The moves from one state. Each is a list of steps that ends at rest. */

static wv_Step wv_way[WV_LONGEST_MOVE + 2];
static int wv_way_length;
static struct {
	wv_Step *steps;
	int length;
} *wv_moves;
static int wv_move_count;
static int wv_stops_at_choices, wv_has_too_many;

static void wv_add_move(void)
{
	size_t bytes = wv_way_length * sizeof(wv_Step);
	wv_moves = wv_resized(wv_moves, (wv_move_count + 1) * sizeof *wv_moves);
	wv_moves[wv_move_count].steps = memcpy(wv_resized(0, bytes), wv_way, bytes);
	wv_moves[wv_move_count++].length = wv_way_length;
	if (!wv_stops_at_choices && (wv_move_count > WV_MOST_MOVES || wv_way_length >= WV_LONGEST_MOVE))
		wv_has_too_many = 1;
}

static int wv_extend_move(wv_Step step);

static int wv_go_on_in_atomic(void)
{
	if (wv_has_faulted || wv_holder == WV_NOBODY || wv_way_length >= WV_LONGEST_MOVE)
		return 0;
	if (wv_stops_at_choices && wv_try_process(wv_holder, wv_has_partner) > 1)
		return 0;
	return wv_try_process(wv_holder, wv_extend_move);
}

static int wv_extend_move(wv_Step step)
{
	int counts = 1;
	if (wv_has_too_many)
		return 1;
	wv_way[wv_way_length++] = step;
	if (boq != -1 && !wv_has_faulted)
		counts = wv_try_receivers(wv_extend_move);
	else if (!wv_go_on_in_atomic())
		wv_add_move();
	wv_way_length--;
	return counts;
}

static void wv_collect_moves(void)
{
	int pid;
	while (wv_move_count > 0)
		free(wv_moves[--wv_move_count].steps);
	wv_has_too_many = 0;
	if (wv_has_faulted)
		return;
	if (boq != -1) {
		wv_try_receivers(wv_extend_move);
		return;
	}
	if (wv_holder != WV_NOBODY && wv_try_process(wv_holder, wv_extend_move))
		return;
	for (wv_is_timeout = 0; wv_is_timeout <= 1 && wv_move_count == 0; wv_is_timeout++)
		for (pid = 0; pid < now._nr_pr; pid++)
			wv_try_process(pid, wv_extend_move);
	wv_is_timeout = 0;
}

static void wv_find_moves(void)
{
	wv_stops_at_choices = 0;
	wv_collect_moves();
	if (wv_has_too_many) {
		wv_stops_at_choices = 1;
		wv_collect_moves();
	}
}

/* What is printed of a run. */

/* Each process has a letter: it can start a move, it can receive in another's, it is outranked, or none of those. */
static void wv_print_readiness(void)
{
	char letters[MAXPROC + 1] = {0};
	int pid, number, index;
	for (pid = 0; pid < now._nr_pr; pid++)
		letters[pid] = wv_is_outranked(pid) && wv_try_steps(pid, wv_has_partner) ? 'o' : '-';
	wv_find_moves();
	for (number = 0; number < wv_move_count; number++)
		for (index = 1; index < wv_moves[number].length; index++)
			letters[wv_moves[number].steps[index].pid] = 'r';
	for (number = 0; number < wv_move_count; number++)
		letters[wv_moves[number].steps[0].pid] = 's';
	printf("@n %s\n", letters);
}

static void wv_print_changes(void)
{
	static int *printed, printed_count;
	int index, on_line = 0;
	wv_collect();
	printed = wv_resized(printed, wv_count * sizeof(int));
	printf("@c %d", wv_count);
	for (index = 0; index < wv_count; index++) {
		if (index < printed_count && printed[index] == wv_values[index])
			continue;
		if (++on_line % 1000 == 0)
			printf("\n@c %d", wv_count);
		printed[index] = wv_values[index];
		printf(" %d %d", index, printed[index]);
	}
	printed_count = wv_count;
	printf("\n");
}

/* Prints the details of the present state that are asked for, and tells whether it is at rest. */
static int wv_print_state(int detail)
{
	int is_at_rest = wv_is_at_rest();
	/* Embedded C may have left a line open. */
	printf("\n");
	if (detail & WV_VALUES)
		wv_print_changes();
	if ((detail & WV_READINESS) && is_at_rest && !wv_has_faulted)
		wv_print_readiness();
	return is_at_rest;
}

static int wv_execute(wv_Step step, int detail)
{
	const P0 *process = (P0 *) pptr(step.pid);
	int proctype = process->_t, point = process->_p, is_taken;
	wv_is_quiet = !detail;
	is_taken = wv_take(step.pid, step.transition, 0);
	if (!is_taken) {
		wv_is_timeout = 1;
		is_taken = wv_take(step.pid, step.transition, 0);
		wv_is_timeout = 0;
	}
	wv_is_quiet = 1;
	if (is_taken && detail) {
		int is_at_rest = wv_print_state(detail);
		printf("@s %d %d %d %d %d\n", step.pid, proctype, point, step.transition->t_id, is_at_rest);
	}
	return is_taken;
}

/* `end` is the point at which a merged transition ends, or 0. */
static int wv_follow(int pid, int id, int end)
{
	wv_Step step;
	int count;
	if (wv_has_faulted || pid < 0 || pid >= now._nr_pr)
		return 0;
	step.pid = pid;
	step.transition = wv_transitions(pid);
	while (step.transition && step.transition->t_id != id)
		step.transition = step.transition->nxt;
	if (!step.transition || !wv_execute(step, wv_detail))
		return 0;
	for (count = 0; end && count < WV_LONGEST_MOVE && pid < now._nr_pr && !wv_has_faulted; count++) {
		step.transition = wv_transitions(pid);
		if (((P0 *) pptr(pid))->_p == end || !step.transition || step.transition->nxt)
			break;
		if (!wv_execute(step, wv_detail))
			break;
	}
	return 1;
}

static void wv_make_move(int number)
{
	int index;
	printf("\n@m\n");
	for (index = 0; index < wv_moves[number].length; index++)
		wv_execute(wv_moves[number].steps[index], WV_STEPS);
}

static void wv_print_moves(void)
{
	wv_Saved before;
	int number;
	wv_find_moves();
	wv_save(&before);
	for (number = 0; number < wv_move_count; number++) {
		wv_make_move(number);
		wv_restore(&before);
	}
	wv_forget(&before);
}

/* It ends early at a failure. The generator is SplitMix64, so a seed gives the same run on each machine. */
static void wv_wander(unsigned long long seed, long count)
{
	for (; count > 0; count--) {
		unsigned long long mixed = seed += 0x9e3779b97f4a7c15ULL;
		mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9ULL;
		mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebULL;
		wv_find_moves();
		if (wv_move_count == 0)
			return;
		wv_failures = 0;
		wv_make_move((mixed ^ (mixed >> 31)) % wv_move_count);
		if (wv_failures > 0)
			return;
	}
}

void wv_drive(void)
{
	FILE *script = fopen("script", "r");
	char command;
	long long first, second, third;
	if (!script)
		exit(1);
	uerror = Uerror = wv_fault;
	wv_is_quiet = 1;
	/* A step writes to the two frames after its own. */
	trpt = &trail[1];
	while (fscanf(script, " %c %lld %lld %lld", &command, &first, &second, &third) == 4) {
		if (command == 't' && !wv_is_stuck) {
			wv_is_stuck = !wv_follow(first, second, third);
			if (wv_detail && !wv_is_stuck)
				printf("@t\n");
		} else if (command == 'd') {
			wv_detail = first;
		} else if (command == 'v') {
			printf("@v %d\n", wv_print_state(first));
		} else if (command == 'm') {
			wv_print_moves();
		} else if (command == 'r') {
			wv_wander(first, second);
		}
	}
	fclose(script);
	printf("\n@z %d\n", wv_is_stuck);
	exit(0);
}
