// No block arrives ahead of its turn.
after : receive("down") {# assert(number <= stored) #}
