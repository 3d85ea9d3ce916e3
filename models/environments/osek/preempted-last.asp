// A planted bug: a task that is preempted queues up behind its equals. It takes `--const TN=3` to show.
model "osek.env"
expect fail assertion
around : call("make_ready") && allStmnt(call("schedule")) {# make_ready(current, 0) #}
