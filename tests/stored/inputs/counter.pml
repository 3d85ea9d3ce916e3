byte count, spare;
init {
  count++;
  spare++;
  assert(count == 1)
}
