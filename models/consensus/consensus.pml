/* Consensus by compare-and-swap: the first proposal to arrive wins, and nobody waits for anybody. */
#define VOTERS 3
#define UNDECIDED 0

byte decision = UNDECIDED;

active [VOTERS] proctype Voter()
{
	byte proposal = _pid + 1, agreed;
	atomic {
		if
		:: decision == UNDECIDED -> decision = proposal
		:: else
		fi
	};
	agreed = decision
}
