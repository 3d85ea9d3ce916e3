// A worker that crashes with a ticket stops all the others.
import crash(process = "Worker")
