// A planted bug: the end of an inner handler lets another task run. It takes `--const HN=2`.
model "osek.env"
expect fail assertion
around : option(expr("wanted == leave")) {# :: wanted == leave -> nesting = 0 #}
