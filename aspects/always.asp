// Asserts a condition in each state that an `ltl` formula sees, so not inside `atomic` or `d_step`.
//
//     import always(holds = "!(Reader@inside && Writer@inside)")
//
// The condition can use globals and remote references. It is checked by a search of its own.

param holds

// A formula would not take `full` or `nfull`.
declare {#
never always_holds {
	do
	:: assert($holds)
	od
}
#}
