// Counts faults, for the other fault aspects and for your own.
//
// A fault is an option of the form `:: atomic { faults_left != 0 -> spend_fault(); ... }`.
// With `printf("@event ...")` in it, a counterexample tells it in your words.

param budget = 1 // -1 for no limit
param fair = 0   // 1 if a channel that is used for ever also works for ever
param at = ""    // with `fair`, the sends or receives that can have the fault

declare {#
int faults_left = $budget;

inline spend_fault() {
	faults_left = (faults_left > 0 -> faults_left - 1 : faults_left)
#if $fair
	has_faulted = 1
#endif
}
#} otherwise "this fault never occurs"

import fair_faults(at = $at) if $fair
