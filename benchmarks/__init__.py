"""opspec beside its peers, in one run. See docs/benchmarks.md."""

import math
import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent


class Setup(NamedTuple):
    scratch: Path  # an empty folder for this suite alone
    checkouts: Path | None  # holds ops-nn and ops-math, if the user has them
    vendor_seconds: float  # CPU seconds that the vendor's route takes for one definition


class Comparison(NamedTuple):
    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None  # the least peer_seconds / seconds that we aim for
    peak_bytes: int | None = None


class Finished(NamedTuple):
    seconds: float
    peak_bytes: int


def best_seconds(*calls: Callable[[], object], rounds: int = 7) -> list[float]:
    """The best time of each call. They take turns, so that a busy moment hits all alike."""
    best = [math.inf] * len(calls)
    for _ in range(rounds):
        for index, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def peak_allocated(call: Callable[[], object]) -> int:
    """The most that a call holds at once in Python objects and NumPy arrays."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def tool(name: str) -> str:
    """A program installed beside this Python."""
    return str(Path(sys.executable).with_name(name))


# A child's peak memory starts at its parent's, so a small process stands between us.
_STOPWATCH = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


def run_process(
    command: Sequence[object], cwd: Path = ROOT, rounds: int = 5, statuses: Sequence[int] = (0,)
) -> Finished:
    """The best wall time of a whole process, and the peak resident memory of its largest part."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    runs = []
    for _ in range(rounds):
        watch = [sys.executable, "-S", "-c", _STOPWATCH, *map(str, command)]
        done = subprocess.run(watch, cwd=cwd, env=environment, capture_output=True, text=True)
        seconds, kibibytes, status = done.stdout.split()
        if int(status) not in statuses:
            raise RuntimeError(f"{command} exited with {status}: {done.stderr}")
        runs.append(Finished(float(seconds), int(kibibytes) * 1024))
    return min(runs)
