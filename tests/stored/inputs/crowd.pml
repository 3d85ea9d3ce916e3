proctype Waiter() { end: false }
init { do :: run Waiter() od }
