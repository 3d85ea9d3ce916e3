/* A kernel in the style of OSEK: fixed priorities, first come first served among equals, nested
 * resources with priority ceilings, one event for each extended task, and interrupt handlers.
 *
 * It is a process, so that a call costs an environment two statements. Ids start at 1. */
#define IDS 5
#define NOBODY 0

mtype:status = { suspended, ready, running, waiting };
mtype:service = { activate, terminate, get, release, wait, set, clear, enter, leave };

chan calls = [0] of { mtype:service, byte };
chan returns = [0] of { bit };

mtype:status state[IDS] = suspended;
byte base[IDS], level[IDS];   /* a task's own priority, and that with its resources */
bit event[IDS];
byte ceiling[IDS], holder[IDS], level_before[IDS];
byte current, nesting;
byte queue[IDS], queued;      /* the ready tasks; the last is the next to run */

/* With `ahead`, the task goes in front of those of its own level. */
inline make_ready(task, ahead) {
  state[task] = ready;
  place = queued;
  do
  :: place > 0 && level[queue[place - 1]] >= level[task] + ahead -> queue[place] = queue[place - 1]; place--
  :: else -> break
  od;
  queue[place] = task;
  queued++;
  place = 0
}

inline stop(how) { state[current] = how; current = NOBODY }

inline schedule() {
  if
  :: nesting == 0 && queued > 0 && level[queue[queued - 1]] > level[current] ->
     if
     :: current != NOBODY -> make_ready(current, 1)
     :: else
     fi;
     queued--;
     current = queue[queued];
     queue[queued] = NOBODY;
     state[current] = running
  :: else
  fi
}

active proctype Kernel() {
  mtype:service wanted;
  byte id, place;
end:
  do
  :: calls?wanted, id;
     d_step {
       if
       :: wanted == activate -> event[id] = 0; make_ready(id, 0)
       :: wanted == terminate -> stop(suspended)
       :: wanted == get ->
          holder[id] = current;
          level_before[id] = level[current];
          level[current] = (ceiling[id] > level[current] -> ceiling[id] : level[current])
       :: wanted == release -> holder[id] = NOBODY; level[current] = level_before[id]; level_before[id] = 0
       :: wanted == wait && !event[current] -> stop(waiting)
       :: wanted == set && state[id] == waiting -> event[id] = 1; make_ready(id, 0)
       :: wanted == set && state[id] != waiting -> event[id] = 1
       :: wanted == clear -> event[current] = 0
       :: wanted == enter -> nesting++
       :: wanted == leave -> nesting--
       :: else
       fi;
       schedule();
       wanted = 0;
       id = 0
     };
     returns!1
  od
}

inline trap(name, argument) { calls!name, argument; returns?_ }

inline DeclareTask(task, value)         { base[task] = value; level[task] = value }
inline DeclareResource(resource, value) { ceiling[resource] = value }
inline ActivateTask(task)               { trap(activate, task) }
inline TerminateTask()                  { trap(terminate, 0) }
inline GetResource(resource)            { trap(get, resource) }
inline ReleaseResource(resource)        { trap(release, resource) }
inline WaitEvent()                      { trap(wait, 0) }
inline SetEvent(task)                   { trap(set, task) }
inline ClearEvent()                     { trap(clear, 0) }
inline EnterHandler(handler)            { trap(enter, handler) }
inline LeaveHandler(handler)            { trap(leave, handler) }
