byte slots[2];
init { byte i = 2; slots[i] = 1 }
