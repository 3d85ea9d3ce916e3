#line 1 "shop.pml"
/* A client pays a server, which books too much. */
#define LIMIT 3
#line 1 "parts/pay.h"
inline pay(account, amount) {
  books.sums[account] = amount;
  amount++
}
#line 4 "shop.pml"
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
#line 2 "limit.asp"
  assert(books.sums[1] <= 2)
#line 18 "shop.pml"
}

active proctype Client() {
  line!ask,LIMIT;
  receipt?paid
}
