chan ping = [0] of { bit };
byte round;
active proctype Left() { round = 1; ping?0 }
active proctype Right() { ping?1 }
