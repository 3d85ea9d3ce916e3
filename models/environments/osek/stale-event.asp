// A planted bug: a task starts with the event of its last run.
model "osek.env"
expect fail assertion
around : assign("event[id]", "0") {# #}
