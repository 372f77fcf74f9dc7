"""Which executor does a piece of work. numba is loaded only once that is likely to pay."""

import os
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Hashable

from opspec.errors import UsageError
from opspec.executor import blocks
from opspec.executor.job import Executor, Job

VARIABLE = "OPSPEC_JIT"

# Below this many seconds of NumPy's time, there is nothing worth saving.
LEAST_SECONDS = 1e-4
# What it takes to import numba and compile a loop.
LOAD_SECONDS = 0.8
# A long call that looks like one of many stands for this many.
LONG_SECONDS = 1e-3
EXPECTED_CALLS = 200


class Ledger:
    """The time that NumPy has been asked for, for one kind of work.

    It is reckoned from the sizes rather than a clock, so the same calls get the same choice.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        self.recent: deque[float] = deque(maxlen=16)

    def repays(self, seconds: float) -> bool:
        """Enters a call, and says whether compiling is now cheaper than going on without.

        A repeat at the very same size suggests a loop. A process that has imported numba is no
        one-off either, and has paid most of the price.
        """
        one_of_many = seconds in self.recent or sys.modules.get("numba") is not None
        self.seconds += seconds * (EXPECTED_CALLS if one_of_many and seconds >= LONG_SECONDS else 1)
        self.recent.append(seconds)
        return self.seconds >= LOAD_SECONDS


_ledgers: defaultdict[Hashable, Ledger] = defaultdict(Ledger)
_loops: dict[Hashable, Executor] = {}
_numba_works = True

# The threads of one call all want their loop at once. A fork waits too, or its child would inherit
# a half-imported numba whose locks nobody releases.
_compiling = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


def executor_for(kind: Hashable, seconds: float) -> Executor:
    """The executor for work of this kind, which NumPy would take about `seconds` over."""
    setting = os.environ.get(VARIABLE)
    if not setting:
        repays = seconds >= LEAST_SECONDS and _ledgers[kind].repays(seconds)
        return _jit_if_it_works if repays and _numba_works else blocks.run
    if setting not in ("0", "1"):
        raise UsageError(
            f"{VARIABLE} is `{setting}`, but must be 0 or 1",
            "use 0 for NumPy alone or 1 for numba always, or unset it to let opspec choose",
        )
    return _jit if setting == "1" else blocks.run


def _jit(job: Job, start: int, stop: int) -> None:
    _compiled(job)(job, start, stop)


def _jit_if_it_works(job: Job, start: int, stop: int) -> None:
    global _numba_works
    run: Executor = blocks.run
    if _numba_works:
        try:
            run = _compiled(job)
        except UsageError:
            _numba_works = False
    run(job, start, stop)


def _compiled(job: Job) -> Executor:
    kind = job.kind
    if kind in _loops:
        return _loops[kind]
    try:
        with _compiling:
            from opspec.executor import jit

            if kind not in _loops:
                _loops[kind] = jit.compiled(job) if jit.can_compile(job) else blocks.run
    except Exception as error:  # a broken installation can fail in any way
        raise UsageError(
            f"{VARIABLE} is 1, but numba cannot be used: {error}",
            f"install opspec's `jit` extra, or unset {VARIABLE}",
        ) from error
    return _loops[kind]
