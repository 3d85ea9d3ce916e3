// Fails when a request is never answered.
//
//     import response(request = send("ask"), answer = receive("reply"), key = "_pid")
//
// An answer counts for each earlier request with the same key. The key is read after each of the two has
// run, and can use `$arg(n)` and the like. Without one, any answer will do.

param request
param answer
param key = 0
param answer_key = $key // if the answer names its key in another way

// A run may pick any one request and watch it. So one formula serves any number of clients.
declare {#
bit request_waits, request_answered;
int request_key;

inline may_watch(key) {
	if
	:: !request_waits && !request_answered -> request_waits = 1; request_key = key
	:: 1 == 1
	fi
}

ltl response { [] (request_waits -> <> request_answered) }
#}

// A `d_step` has no free choice, so its request waits here until it ends.
declare {# bit d_step_asks; int d_step_key; #}

pointcut handshake = send() && rendezvous()
pointcut in_d_step = allStmnt(d_step())

require : $request
require : $answer
error : ($request || $answer) && handshake() "nothing can be noted in the step of a rendezvous send; name the receive on `$chan`"

optional atomic after : $answer && !handshake() {#
	if
	:: request_waits && request_key == ($answer_key) -> request_waits = 0; request_answered = 1; request_key = 0
	:: else
	fi
#}

optional atomic after : $answer && in_d_step() && !handshake() {#
	if
	:: d_step_asks && d_step_key == ($answer_key) -> d_step_asks = 0; d_step_key = 0
	:: else
	fi
#}

optional atomic after : $request && !in_d_step() && !handshake() {#
	may_watch(($key))
#} otherwise "the request $request never occurs"

optional atomic after : $request && in_d_step() && !handshake() {#
	assert(!d_step_asks || d_step_key == ($key)); // One `d_step` can leave only one request open.
	d_step_asks = 1;
	d_step_key = ($key)
#} otherwise "the request $request never occurs"

optional atomic after : (d_step() contains $request) && !in_d_step() {#
	if
	:: d_step_asks -> may_watch(d_step_key); d_step_asks = 0; d_step_key = 0
	:: else
	fi
#}
