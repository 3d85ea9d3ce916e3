/* The model has 2 states and a failing assertion. Only the formula is slow to translate. */
bool a, b, c, d, e, f, g, h;
init { a = true; assert(b) }
ltl quick { [] (a || !a) }
ltl slow { ([]<>a && []<>b && []<>c && []<>d && []<>e && []<>f && []<>g) -> [] (h -> <> a) }
