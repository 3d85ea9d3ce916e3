/* A client pays a server, which books too much. */
#define LIMIT 3
#include "parts/pay.h"
mtype = { ask, paid };
typedef Books { byte sums[2] };
Books books;
chan line = [1] of { mtype, byte };
chan receipt = [0] of { mtype };
bool is_open = true;

active proctype Server() {
  byte sum;
  line?ask,sum;
  pay(1, sum);
  printf("paid <%d> & \"é\"\n", sum);
  receipt!paid;
  is_open = false
}

active proctype Client() {
  line!ask,LIMIT;
  receipt?paid
}
