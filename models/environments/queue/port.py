"""A Python port of queue.pml. The variable BUG of the environment plants a bug in it."""

import os
from collections import deque
from dataclasses import dataclass, field
from enum import Enum

BUG = os.environ.get("BUG")
QUEUES = 2


class Result(Enum):
    OK = 0
    FULL = 1
    EMPTY = 2


E_OK, E_FULL, E_EMPTY = Result


@dataclass
class Queue:
    capacity: int = 0
    messages: deque[int] = field(default_factory=deque)

    @property
    def count(self) -> int:
        return len(self.messages)


queue: list[Queue] = []
status = E_OK
received = 0


def finish(result: Result, message: int = 0) -> None:
    global status, received
    status, received = result, message


def reset() -> None:
    queue[:] = [Queue() for _ in range(QUEUES + 1)]
    finish(E_OK)


def Create(q: int, room: int) -> None:
    queue[q].capacity = room
    finish(E_OK)


def Send(q: int, message: int) -> None:
    if queue[q].count == queue[q].capacity + (BUG == "overfull"):
        finish(E_OK if BUG == "silent-drop" else E_FULL)
    else:
        queue[q].messages.append(message)
        finish(E_OK)


def Receive(q: int) -> None:
    messages = queue[q].messages
    if messages:
        finish(E_OK, messages.pop() if BUG == "lifo" else messages.popleft())
    else:
        finish(E_EMPTY, received if BUG == "stale-message" else 0)


def Flush(q: int) -> None:
    if BUG != "full-flush" or queue[q].count < queue[q].capacity:
        queue[q].messages.clear()
    finish(E_OK)
