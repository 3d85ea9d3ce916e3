// Fails when a request is never answered.
//
//     import response(request = send("ask"), answer = receive("reply"), key = "_pid")
//
// An answer counts for each earlier request with the same key. Without a key, any answer will do. The key
// can use `$arg(n)` and the like, and sees what a receive has stored. A block or an inline call is a request
// when its first statement runs, and an answer when it ends.

param request
param answer
param key = ""
param answer_key = $key // if the answer names its key in another way

// One step can answer a request and make the next, and a formula then sees a request wait all the time.
// So each answer also flips a bit. Two such answers in one step can hide each other, which only adds failures.
declare {# bit request_waits, answer_parity; #}

// With a key, a run may pick any one request and watch only that. So one formula serves any number of clients.
// A `d_step` has no free choice, so its request waits in `d_step_key` until it ends.
declare {# int watched_key, d_step_key; bit d_step_asks; #}

declare {#
inline note_request() {
	request_waits = 1
}

inline may_watch(value) {
	if
	:: !request_waits && !answer_parity -> request_waits = 1; watched_key = value
	:: 1 == 1
	fi
}

inline note_in_d_step(value) {
	assert(!d_step_asks || d_step_key == value); // One `d_step` can leave only one request open.
	d_step_asks = 1;
	d_step_key = value
}

ltl response { [] (request_waits -> <> (!request_waits || answer_parity) && <> (!request_waits || !answer_parity)) }
#} otherwise "the request $request never occurs"

pointcut handshake = send() && rendezvous()
pointcut in_d_step = allStmnt(d_step())
pointcut answers = $answer && !handshake()
pointcut requests = $request && !handshake()
pointcut blocks = requests() && (call() || !removeScope($request))
pointcut statements = requests() && !blocks()

require : $request
require : $answer
import no_jump_out(at = $answer)
error : ($request || $answer) && handshake() "nothing can be noted in the step of a rendezvous send; name the receive on `$chan`"
error : given($key) && requests() && xpath("/model[has-preemption()]//*[@point]")
	"`provided` or a priority could stop the process before its key is noted; import `response` for each client, without a key"

optional atomic before : !given($key) && blocks() {# note_request() #}
optional atomic after : !given($key) && answers() {#
	if
	:: request_waits -> request_waits = 0; answer_parity = !answer_parity
	:: else
	fi
#}
optional atomic after : !given($key) && statements() {# note_request() #}

optional atomic before : given($key) && blocks() && !in_d_step() && !d_step() {# may_watch(($key)) #}
optional atomic before : given($key) && blocks() && (in_d_step() || d_step()) {# note_in_d_step(($key)) #}
optional atomic after : given($key) && answers() {#
	if
	:: request_waits && watched_key == ($answer_key) -> request_waits = 0; answer_parity = 1; watched_key = 0
	:: else
	fi
#}
optional atomic after : given($key) && answers() && (in_d_step() || d_step()) {#
	if
	:: d_step_asks && d_step_key == ($answer_key) -> d_step_asks = 0; d_step_key = 0
	:: else
	fi
#}
optional atomic after : given($key) && statements() && !in_d_step() {# may_watch(($key)) #}
optional atomic after : given($key) && statements() && in_d_step() {# note_in_d_step(($key)) #}
optional atomic after : given($key) && d_step() && (requests() || d_step() contains requests()) && !in_d_step() {#
	if
	:: d_step_asks -> may_watch(d_step_key); d_step_asks = 0; d_step_key = 0
	:: else
	fi
#}
