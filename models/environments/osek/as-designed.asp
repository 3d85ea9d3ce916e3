// Beside what the description expects: no ready task is above the one that runs.
model "osek.env"
after : call("schedule") {# assert(nesting > 0 || queued == 0 || level[queue[queued - 1]] <= level[current]) #}
