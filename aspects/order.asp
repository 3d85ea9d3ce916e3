// Fails when one event happens before another has.
//
//     import order(first = receive("grant"), then = assign("record"))

param first
param then
param again = 0 // 1 if each `then` needs a `first` of its own

declare {# bool first_has_happened; #}

warning : $then && xpath("/descendant::*[@point][can-jump-out()]") "a jump can leave this before it ends, and is then not checked"

atomic after : $then {# assert(first_has_happened); first_has_happened = !($again) #}
atomic after : $first {# first_has_happened = true #}
