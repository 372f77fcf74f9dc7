"""Spreading work that releases the GIL over the cores."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeVar

import numpy as np

from opspec.parallel import core_count

Task = TypeVar("Task")

# More than this only queue for memory.
MOST_THREADS = 8


def for_each(work: Callable[[Task], None], tasks: Sequence[Task], most: int = MOST_THREADS) -> None:
    """Does every task, on this thread and some others.

    The others live for this call only. With no pool, there is nothing for a fork to break or for
    concurrent callers to share. After a failure or Ctrl-C, no further task is started.
    """
    _keep_freed_blocks()
    if len(tasks) == 1:
        return work(tasks[0])
    count = min(core_count(), most, len(tasks))
    # Tasks that run together lie far apart, or two threads would fault in the same huge page.
    stride = -(-len(tasks) // max(count, 1))
    waiting = deque(task for first in range(stride) for task in tasks[first::stride])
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
            for _ in range(count - 1):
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
    return None


@cache
def _keep_freed_blocks() -> None:
    """Stops glibc from returning each block's temporaries to the system, to fault them in again.

    It keeps up to twice the largest allocation freed so far (see M_MMAP_THRESHOLD in mallopt(3)).
    """
    np.empty(2**24, np.uint8)
