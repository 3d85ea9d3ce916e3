// At most one worker is in the critical section.
after : label("critical") {# assert(inside == 1) #}
