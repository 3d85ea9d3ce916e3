#line 1 "constructs.xml"
#line 2 "constructs.pml"
mtype = { red, green };
mtype:size = { small, large };
typedef Pair {
#line 4 "constructs.pml"
	byte left = 1;
#line 4 "constructs.pml"
	unsigned right : 3
}
#line 5 "constructs.pml"
hidden byte scratch;
Pair pairs[2];
chan queue = [2] of { mtype, byte };
short total = -1;
#line 10 "constructs.pml"
inline add(amount) {
total = total + amount
}
#line 12 "constructs.pml"
proctype Worker(chan inbox; byte step) priority 2 provided (total < 100) {
	byte got;
	xr inbox;
#line 16 "constructs.pml"
	end: do
	::
#line 17 "constructs.pml"
		inbox?red, got;
#line 17 "constructs.pml"
		{
#line 10 "constructs.pml"
			total = total + got * step
		}
	::
#line 18 "constructs.pml"
		inbox??[green, _];
#line 18 "constructs.pml"
		inbox??green, eval(2);
#line 18 "constructs.pml"
		break
	od;
	atomic {
#line 20 "constructs.pml"
		pairs[0].left++;
#line 20 "constructs.pml"
		pairs[1].right = (total > 0 -> 1 : 2)
	}
}
init {
	byte i;
	select (i : 1 .. 2);
	for (i : 0 .. 1) {
#line 26 "constructs.pml"
		d_step {
#line 26 "constructs.pml"
			scratch = i;
#line 26 "constructs.pml"
			pairs[i].left--
		}
	};
#line 27 "constructs.pml"
	run Worker(queue, 2);
	queue!red, 1;
	queue!!green, 2;
	{
#line 30 "constructs.pml"
		empty(queue)
	} unless {
#line 30 "constructs.pml"
		timeout
	};
#line 31 "constructs.pml"
	if
	::
#line 32 "constructs.pml"
		len(queue) == 0 && !(total & 64);
#line 32 "constructs.pml"
		goto done
	::
#line 33 "constructs.pml"
		else;
#line 33 "constructs.pml"
		printm(red)
	fi;
#line 36 "constructs.pml"
	done: printf("<%d> & more\n", total);
	assert(total <= 1)
}
#line 40 "constructs.pml"
ltl bounded { [](total < 100) }
