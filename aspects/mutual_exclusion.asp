// Fails when too many processes are between two points at once.
//
//     import mutual_exclusion(enter = label("enter"), leave = label("leave"))
//
// A process is inside once `enter` has executed, and until `leave` has.

param enter
param leave
param limit = 1

error : $enter && $leave "no process is ever inside a section that `$text` both enters and leaves; `enter` is the step that leads into it"

declare {# byte processes_inside; #}

atomic after : $enter {# processes_inside++; assert(processes_inside <= ($limit)) #}
atomic after : $leave {# assert(processes_inside > 0); processes_inside-- #}
