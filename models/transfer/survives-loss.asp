// Any acknowledgement may be lost, and still every block is stored exactly once.
around : send("up") {#
	if
	:: up!ack,number
	:: skip
	fi
#}

after : proctype("Sender") {# assert(stored == BLOCKS) #}
