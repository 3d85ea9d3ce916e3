// Assumes that a channel which is used for ever also works for ever. `fair = 1` imports it for a fault.
//
// A fault leaves its channel in debt, and the next use without a fault pays that. A run is fair if, from
// some fault on, each debt is paid. The run chooses that fault, as a channel that falls silent owes nothing.

param at // the sends or receives that set `has_faulted` when they have a fault

declare {#
bit is_forgiving, counts_debts, has_debts, payment;
// The oldest debt is first. One past these 16 is forgiven, which only adds runs.
chan debts = [16] of { chan };

inline note_fault(channel) {
	if
	:: !counts_debts -> is_forgiving = 1
	:: !counts_debts -> is_forgiving = 0; counts_debts = 1
	:: counts_debts && (debts??[eval(channel)] || len(debts) == 16)
	:: counts_debts && !debts??[eval(channel)] && len(debts) < 16 -> debts!channel; has_debts = 1
	fi
}

// A formula sees no state inside `atomic`, so it would miss two changes of `payment` in one step. That is
// why a payment is free to change it or not.
inline note_success(channel) {
	if
	:: debts?[eval(channel)] -> debts?_; has_debts = (len(debts) > 0); payment = 0
	:: debts?[eval(channel)] -> debts?_; has_debts = (len(debts) > 0); payment = 1
	:: !debts?[eval(channel)] && debts??[eval(channel)] -> debts??eval(channel)
	:: !debts??[eval(channel)]
	fi
}

inline note_use(channel) {
	if
	:: has_faulted -> has_faulted = 0; note_fault(channel)
	:: else -> note_success(channel)
	fi
}
#}

assume {# [] <> (!is_forgiving && (payment || !has_debts)) && [] <> (!payment || !has_debts) #}

pointcut handshake = $at && send() && rendezvous()

optional declare : $at {# bit has_faulted #}
optional atomic after : $at && !handshake() {# note_use($chan) #}
optional after : handshake() {# atomic { note_use($chan) } #}

// The channel is read once more after its use, and must then be the same.
pointcut can_be_interrupted = handshake() || $at && xpath("/model[has-preemption()]//*[@point]")
pointcut chosen_by_global =
	xpath("//*[self::send or self::receive][*[not(self::label)][1]/descendant-or-self::var/@name = /model/declaration/decl[not(channel or size)]/@name]")

error : can_be_interrupted() && chosen_by_global()
	"`fair` cannot follow `$chan`, which another process may change; choose the channel by a local"
error : $at && xpath("//receive[*[not(self::label or self::eval)][position() > 1]/descendant-or-self::var/@name = *[not(self::label)][1]/descendant-or-self::var/@name]")
	"`fair` cannot follow `$chan`, which this receive may change"

// The note after a rendezvous send is a step, during which the sender is not ready for an answer.
error : handshake() && xpath("/model[.//atomic[.//receive[is-rendezvous()] and .//send[is-rendezvous()]]]//send")
	"`fair` could hide a failure here, as an `atomic` may answer this rendezvous at once"
