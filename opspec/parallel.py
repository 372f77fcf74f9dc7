"""Spreading pure Python work over the cores.

A process pool takes 25 ms to import and start, leaves this process idle, and pickles every
result. That is a tenth of the time for 1,000 specs, so workers are forked directly.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""Told how many items are done, and of how many."""

_LEAST_ITEMS_PER_WORKER = 24
_MOST_WORKERS = 16
_cores_in_use = threading.Lock()  # so that nested calls do not multiply the workers


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_items(
    function: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None = None
) -> list[Result]:
    """`function` of each item, in order. It may run in another process, so it must be pure."""
    shares = min(core_count(), _MOST_WORKERS, len(items) // _LEAST_ITEMS_PER_WORKER)
    # Forking is safe only on Linux, and only while no other thread may hold a lock.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    results: list[Any] = [None] * len(items)
    with ExitStack() as stack:
        if shares > 1 and can_fork and not _cores_in_use.locked():
            stack.enter_context(_cores_in_use)
        else:
            shares = 1
        workers = [
            stack.enter_context(_worker(function, items[share::shares]))
            for share in range(1, shares)
        ]
        for index in range(0, len(items), shares):
            results[index] = function(items[index])
            if progress:
                progress(index + 1, len(items))
        for share, collect in enumerate(workers, 1):
            results[share::shares] = collect()
    return results


@contextmanager
def _worker(
    function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Callable[[], list[Result]]]:
    """Start on `items` in a child process, and give the call that waits for its results."""
    import pickle
    import signal

    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(reader)
            with open(writer, "wb") as outlet:
                pickle.dump(list(map(function, items)), outlet)
        finally:
            os._exit(0)
    os.close(writer)

    def collect() -> list[Result]:
        try:
            results: list[Result] = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            # The child failed or was killed. Doing its share here raises the same error properly.
            return list(map(function, items))
        return results

    try:
        with open(reader, "rb") as pipe:
            yield collect
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
