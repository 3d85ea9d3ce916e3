byte a[5000]; short i;
init { do :: i < 5000 -> a[i] = 1; i++ :: else -> break od; assert(false) }
