// No train enters a section that another is on.
model "railway.env"
before : assign("occupied", "1") {# assert(!$lhs) #}
