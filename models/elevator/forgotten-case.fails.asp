// An else in the cabin means that a button was forgotten.
around : (option() contains else()) && allStmnt(if()) {# :: else -> assert(false) #}
