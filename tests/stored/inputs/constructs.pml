/* Most kinds of element that a tree can have. */
mtype = { red, green };
mtype:size = { small, large };
typedef Pair { byte left = 1; unsigned right : 3 };
hidden byte scratch;
Pair pairs[2];
chan queue = [2] of { mtype, byte };
short total = -1;

inline add(amount) { total = total + amount }

proctype Worker(chan inbox; byte step) priority 2 provided (total < 100) {
  byte got;
  xr inbox;
end:
  do
  :: inbox?red,got -> add(got * step)
  :: inbox??[green,_] -> inbox??green,eval(2); break
  od;
  atomic { pairs[0].left++; pairs[1].right = (total > 0 -> 1 : 2) }
}

init {
  byte i;
  select (i : 1 .. 2);
  for (i : 0 .. 1) { d_step { scratch = i; pairs[i].left-- } }
  run Worker(queue, 2);
  queue!red,1;
  queue!!green,2;
  { empty(queue) } unless { timeout };
  if
  :: len(queue) == 0 && !(total & 64) -> goto done
  :: else -> printm(red)
  fi;
done:
  printf("<%d> & more\n", total);
  assert(total <= 1)
}

ltl bounded { [] (total < 100) }
