/* A railway interlocking. A route leads over two sections of track, and its signal shows green only
 * while both are locked for it. Each section is freed as the train leaves it. Ids start at 1. */
#define IDS 6

byte locked_for[IDS];
bit occupied[IDS], green[IDS];

inline Request(route, first, second) {
  if
  :: !locked_for[first] && !locked_for[second] -> locked_for[first] = route; locked_for[second] = route; green[route] = 1
  :: else
  fi
}

/* Once the train has passed the signal, it is too late. */
inline Cancel(route, first, second) {
  if
  :: green[route] -> green[route] = 0; locked_for[first] = 0; locked_for[second] = 0
  :: else
  fi
}

inline Enter(route, first) { occupied[first] = 1; green[route] = 0 }
inline Advance(first, second) { occupied[second] = 1; Leave(first) }
inline Leave(section) { occupied[section] = 0; locked_for[section] = 0 }
