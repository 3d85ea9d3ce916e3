/* A bounded buffer. */
#define SIZE 8

mtype = { item };
chan buffer = [SIZE] of { mtype };

active proctype Producer() { do :: buffer!item od }
active proctype Consumer() { do :: buffer?item od }
