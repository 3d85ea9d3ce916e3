#line 1 "shop.xml"
#define LIMIT 3
#line 1 "parts/pay.h"
inline pay(account, amount) {
books.sums[account] = amount;
amount++
}
#line 4 "shop.pml"
mtype = { ask, paid };
typedef Books {
#line 5 "shop.pml"
	byte sums[2]
}
#line 6 "shop.pml"
Books books;
chan line = [1] of { mtype, byte };
chan receipt = [0] of { mtype };
bool is_open = true;
#line 11 "shop.pml"
active proctype Server() {
	byte sum;
	line?ask, sum;
	{
#line 2 "parts/pay.h"
		books.sums[1] = sum;
		sum++
	};
#line 15 "shop.pml"
	printf("paid <%d> & \"é\"\n", sum);
	receipt!paid;
	is_open = false
}
#line 20 "shop.pml"
active proctype Client() {
	line!ask, 3;
	receipt?paid
}
