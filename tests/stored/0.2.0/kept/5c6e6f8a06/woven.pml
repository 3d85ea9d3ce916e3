#line 1 "counter.pml"
byte count, spare;
init {
#line 1 "drop.asp"
  skip;
#line 4 "counter.pml"
  spare++;
  assert(count == 1)
}
