// Fails when an assignment stores a value that its variable cannot hold.
//
//     import overflow(var = "ticket")
//
// Spin computes in `int`, so it cannot see an `int` overflow.

param var = ""

// The value is computed a second time, which would repeat a `run`.
atomic before : assign($var) && !assign("_|_priority") && !run() {#
#if $max == 2147483647
#warning an int is assigned to, and its overflow is not checked
#else
	assert($min <= $rhs && $rhs <= $max)
#endif
#}
