// A planted bug: a request takes the second section of its route from whoever has it.
model "railway.env"
expect fail assertion
around : call("Request") {# locked_for[$arg(3)] = 0; $proceed #}
