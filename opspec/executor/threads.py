"""Spreading work that releases the GIL over the cores."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from opspec.parallel import core_count

Task = TypeVar("Task")

# Past this, threads only queue for memory and the GIL, and each holds a block's temporaries.
MOST_THREADS = 8


def for_each(work: Callable[[Task], None], tasks: Iterable[Task]) -> None:
    """Does every task, on this thread and some others.

    The others live for this call only. With no pool, there is nothing for a fork to break or for
    concurrent callers to share. After a failure or Ctrl-C, no further task is started.
    """
    waiting = deque(tasks)
    failures: list[BaseException] = []

    def drain() -> None:
        try:
            while True:
                try:
                    task = waiting.popleft()
                except IndexError:
                    return
                work(task)
        except BaseException as failure:
            failures.append(failure)
            waiting.clear()

    others = []
    try:
        with suppress(RuntimeError):  # the system allows no more threads
            for _ in range(min(core_count(), MOST_THREADS, len(waiting)) - 1):
                thread = threading.Thread(target=drain, name="opspec")
                thread.start()
                others.append(thread)
        drain()
    finally:
        waiting.clear()
        for thread in others:
            thread.join()
    if failures:
        raise failures[0]
