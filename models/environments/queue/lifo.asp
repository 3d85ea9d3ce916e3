// The description states the order of the messages, so it catches a kernel that returns the newest.
model "queue.env"
expect fail assertion

around : assign("received") && allStmnt(call("Receive")) && !allStmnt(option(expr())) {# received = queue[1].slots[queue[1].count - 1] #}
