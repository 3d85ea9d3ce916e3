// Any message may be lost, and still every block is stored exactly once.
import lossy(budget = -1)

after : proctype("Sender") {# assert(stored == BLOCKS) #}
