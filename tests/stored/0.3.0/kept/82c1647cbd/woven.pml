#line 1 "race.pml"
/* Spin's own optimisations hide this failure, so release 0.2.0 stored a wrong pass. */
byte turn;
active proctype Scheduler() { turn = 1 }
active proctype Worker() {
  byte slots[2], first, second;
  slots[1] = 1;
  first = slots[turn];
  second = slots[turn];
  assert(first == second)
}
