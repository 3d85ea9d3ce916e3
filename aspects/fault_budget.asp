// Counts faults, for the other fault aspects and for your own.
//
// A fault is an option of the form `:: atomic { faults_left != 0 -> spend_fault(); ... }`.

param budget = 1 // -1 for no limit

declare {#
int faults_left = $budget;

inline spend_fault() {
	faults_left = (faults_left > 0 -> faults_left - 1 : faults_left)
}
#}
