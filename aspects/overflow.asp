// Fails when an assignment stores a value that its variable cannot hold.
//
//     import overflow(var = "ticket")
//
// Spin computes in `int`, so it cannot see an `int` overflow. Initial values, received fields,
// arguments of `run` and the counter of a `for` are not assignments, and are not checked.

param var = ""

// The value is computed a second time, which would repeat a `run`. A test of a channel gives 0 or 1,
// and Spin does not take it in a comparison.
pointcut tests_channel = xpath("/descendant::assign[*[last()]/descendant-or-self::function[contains('nempty nfull', @name)]]")
pointcut fits_anyway = assign(/_|_priority/) || run() || tests_channel()

atomic before : assign() && may_set($var) && !fits_anyway() {#
#if $max == 2147483647
#warning an int is assigned to, and its overflow is not checked
#else
	assert($min <= $rhs && $rhs <= $max)
#endif
#}
