/* Deep needle: a sequence number wraps only after LIMIT messages, while a
 * background process, which plain depth-first search runs first, has a huge space. */
#ifndef LIMIT
#define LIMIT 3000
#endif
short seq; byte a, b, c, d;
chan link = [1] of { short };
active proctype sender() {
end:	do :: link!seq -> seq = (seq + 1) % LIMIT od
}
active proctype receiver() {
	short got, last = -1;
end:	do :: link?got -> assert(got > last); last = got od
}
active proctype background() {
end:	do
	:: a = (a + 1) % 100
	:: b = (b + 1) % 100
	:: c = (c + 1) % 100
	:: d = (d + 1) % 100
	od
}
