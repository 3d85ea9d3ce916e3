#line 1 "blink.pml"
bit lamp;
bool is_done;
active proctype Blink() { do :: lamp = 1 - lamp od }
ltl ends { <> is_done }
