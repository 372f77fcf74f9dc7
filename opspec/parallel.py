"""Spreading pure Python work over the cores."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]
"""Told how many items are done, and of how many."""

# Starting workers costs about 40 ms, so a short job stays in this process.
_LEAST_ITEMS_PER_WORKER = 48
_job: tuple[Callable[[Any], Any], Sequence[Any]]


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_items(
    function: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None = None
) -> list[Result]:
    """`function` of each item, in order. Workers are forked, so only results are pickled."""
    results = []
    for result in _results(function, items):
        results.append(result)
        if progress:
            progress(len(results), len(items))
    return results


def _results(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    import threading

    workers = min(core_count(), len(items) // _LEAST_ITEMS_PER_WORKER)
    # Forking is safe only on Linux, and only while no other thread may hold a lock.
    if workers < 2 or sys.platform != "linux" or threading.active_count() > 1:
        yield from map(function, items)
        return

    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (function, items))
    try:
        chunk = min(256, len(items) // (workers * 12))
        yield from pool.map(_run_item, range(len(items)), chunksize=chunk)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any], items: Sequence[Any]) -> None:
    import signal

    global _job
    _job = (function, items)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle


def _run_item(index: int) -> Any:
    function, items = _job
    return function(items[index])
