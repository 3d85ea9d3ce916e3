/* A C port of queue.pml, as a ring. The variable BUG of the environment plants a bug in it. */
#include <stdlib.h>
#include <string.h>

enum result { E_OK, E_FULL, E_EMPTY };
enum { QUEUES = 2, ROOM = 3 };

static struct ring {
    int capacity, count, first, slots[ROOM];
} queue[QUEUES + 1];
static enum result status;
static int received;

static inline int has_bug(const char *name) {
    const char *bug = getenv("BUG");
    return bug != NULL && strcmp(bug, name) == 0;
}

static inline void reset(void) {
    memset(queue, 0, sizeof queue);
    received = 0;
}

static inline void Create(int q, int room) {
    queue[q].capacity = room;
    status = E_OK;
}

static inline void Send(int q, int message) {
    struct ring *ring = &queue[q];
    received = 0;
    if (ring->count == ring->capacity + has_bug("overfull")) {
        status = has_bug("silent-drop") ? E_OK : E_FULL;
        return;
    }
    ring->slots[(ring->first + ring->count++) % ROOM] = message;
    status = E_OK;
}

static inline void Receive(int q) {
    struct ring *ring = &queue[q];
    if (ring->count == 0) {
        if (!has_bug("stale-message")) received = 0;
        status = E_EMPTY;
        return;
    }
    ring->count--;
    if (has_bug("lifo")) {
        received = ring->slots[(ring->first + ring->count) % ROOM];
    } else {
        received = ring->slots[ring->first];
        ring->first = (ring->first + 1) % ROOM;
    }
    status = E_OK;
}

static inline void Flush(int q) {
    if (!has_bug("full-flush") || queue[q].count < queue[q].capacity) queue[q].count = 0;
    received = 0;
    status = E_OK;
}
