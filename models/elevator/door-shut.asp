// The cabin moves only with its door shut.
before : assign("level") {# assert(!door_open) #}
