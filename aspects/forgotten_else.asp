// Fails when an `else` is taken, as it stands for a case that was forgotten.

param within = proctype() || init()

before : else() && allStmnt($within) {# assert(false) #}
