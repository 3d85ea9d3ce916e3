// Fails when some run never has an event.
//
//     import eventually(event = assign("leader"))

param event

declare {#
bit has_happened;

ltl event_happens { <> has_happened }
#}

atomic before : $event {# has_happened = 1 #}
