/* Dining philosophers. If each takes the left fork first, all starve. */
#define N 3
#define left _pid
#define right ((_pid + 1) % N)

bit taken[N];

inline take(fork) { d_step { !taken[fork] -> taken[fork] = 1 } }
inline put_down() { d_step { taken[left] = 0; taken[right] = 0 } }

active [N] proctype Phil()
{
think:	take(left);
hungry:	take(right);
eat:	put_down();
	goto think
}
