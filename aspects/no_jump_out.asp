// Refuses an event that counts when it ends, if a jump can pass that end by. The patterns import it.

param at

error : $at && xpath("/descendant::*[@point][can-jump-out()]") "a jump can leave this before it ends, so the event would be missed; name a statement inside it"
