// An else in the cabin means that a button was forgotten.
around : option(else()) && allStmnt(proctype("Cabin")) {# :: else -> assert(false) #}
