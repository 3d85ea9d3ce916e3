/* A C port of rtos.pml, for the programs of `weave tests`. -DBUG_RELEASE plants a bug. */
#include <string.h>

enum { SUS, RDY, RUN };
enum { SLOTS = 4 };

static int st[SLOTS], owner[SLOTS], running;
static int priority[SLOTS], rank[SLOTS], ceiling[SLOTS];

static inline void reset(void) {
    memset(st, 0, sizeof st);
    memset(owner, 0, sizeof owner);
    running = 0;
}

static inline void dispatch(void) {
    running = 0;
    for (int task = 1; task < SLOTS; task++) {
        if (st[task] == SUS) continue;
        st[task] = RDY;
        if (running == 0 || rank[task] > rank[running]) running = task;
    }
    if (running != 0) st[running] = RUN;
}

static inline void DeclareTask(int task, int level) {
    priority[task] = level;
    rank[task] = 2 * level;
}

static inline void DeclareResource(int resource, int level) { ceiling[resource] = level; }

static inline void ActivateTask(int task) {
    st[task] = RDY;
    dispatch();
}

static inline void TerminateTask(int task) {
    st[task] = SUS;
    dispatch();
}

static inline void GetResource(int task, int resource) {
    owner[resource] = task;
    rank[task] = 2 * ceiling[resource] + 1;
}

static inline void ReleaseResource(int task, int resource) {
    owner[resource] = 0;
    rank[task] = 2 * priority[task];
#ifndef BUG_RELEASE
    dispatch();
#endif
}
