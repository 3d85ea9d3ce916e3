// A planted bug: releasing an inner resource also gives up the ceiling of the outer. It takes `--const RN=2`.
model "osek.env"
expect fail assertion
around : assign("level", "level_before[id]") {# level[current] = base[current] #}
