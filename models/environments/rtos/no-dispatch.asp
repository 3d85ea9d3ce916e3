// A planted bug, as with -DBUG_RELEASE: no task can take over when a resource is released.
model "rtos.env"
expect fail assertion
around : call("dispatch") && allStmnt(call("ReleaseResource")) {# skip #}
