/* The window is as large as the range of numbers, so after a lost acknowledgement an old message is taken for a new one. */
#define RANGE 4
chan data = [RANGE] of { byte, byte };
chan acks = [RANGE] of { byte };
byte load[4];
active proctype Sender() {
	byte base, next;
end:	do
	:: next - base < RANGE && next < 100 -> data!next % RANGE, next; next++
	:: acks?eval(base % RANGE) -> base++
	:: next - base == RANGE && base > 20 -> next = base
	od
}
active proctype Receiver() {
	byte number, body, expected;
end:	do
	:: data?number, body ->
		if
		:: number == expected % RANGE -> assert(body == expected); expected++; acks!number
		:: else
		fi
	od
}
active proctype Traffic() {
end:	do
	:: load[0] = (load[0] + 1) % 90
	:: load[1] = (load[1] + load[0]) % 91
	:: load[2] = (load[2] + load[1]) % 92
	:: load[3] = (load[3] + load[2]) % 93
	:: load[3] > 93 -> break
	od
}
