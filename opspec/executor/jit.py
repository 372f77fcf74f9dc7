"""The numba executor: compiles a formula into one loop that loads, computes and stores."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from opspec.executor.casts import FLOAT16
from opspec.executor.formulas import FORMULAS, IMPORTED_AT
from opspec.executor.intrinsics import converts_halves, load, machine, store
from opspec.executor.job import BLOCK, LONG_HOLD, Array, Executor, Formula, Job, span

STRIP = 2048  # elements for which a cycle's values are laid out at a time, in the first-level cache

_OPTIONS = {"error_model": "numpy", "fastmath": False, "_nrt": False}
_registered: set[Callable[..., Any]] = set()


def can_compile(job: Job) -> bool:
    return converts_halves() or all(array.dtype != FLOAT16 for array in job.outputs + job.arrays)


def compiled(job: Job) -> Executor:
    """An executor for every job of this one's kind."""
    return partial(_run, _compile(job))


def _run(loop: Callable[..., None], job: Job, start: int, stop: int) -> None:
    # A strided array is copied, a block at a time.
    step = stop - start if all(array.flags.c_contiguous for array in job.arrays) else BLOCK
    for first in range(start, stop, step):
        loop(*_arguments(job, first, min(first + step, stop)))


def _arguments(job: Job, start: int, stop: int) -> tuple[Any, ...]:
    outputs = tuple([_as_bits(output[start:stop]) for output in job.outputs])
    arrays = tuple([_read_only(span(array, start, stop)) for array in job.arrays])
    cycles = tuple([_read_only(cycle) for cycle in job.cycles])
    strips = tuple([np.empty(STRIP + LONG_HOLD, np.float32) for _ in cycles])
    return outputs, arrays, job.constants, cycles, strips, job.hold, start


def _as_bits(array: Array) -> Array:
    if array.itemsize != 2:
        return array
    return array.view(np.uint16 if array.dtype == FLOAT16 else np.int16)


def _read_only(array: Array) -> Array:
    """numba would compile once for writable arrays and again for read-only ones."""
    view = _as_bits(array).view()
    view.flags.writeable = False
    return view


def _lay_out(strip: Array, cycle: Array, hold: int, at: int, used: int, count: int) -> None:
    """Writes out `count` elements of a cycle, from the one that is `used` into the value `at`."""
    if hold < LONG_HOLD and not used:
        for step in range(-(-count // hold)):
            (value,) = load((cycle,), at + step)
            for i in range(hold):
                strip[np.uintp(step * hold + i)] = value
        return
    done = 0
    while done < count:
        (value,) = load((cycle,), at)
        for i in range(min(hold - used, count - done)):
            strip[np.uintp(done + i)] = value
        done, at, used = done + hold - used, at + 1, 0


def _compile(job: Job) -> Any:
    if numba.config.DISABLE_JIT:
        raise RuntimeError("NUMBA_DISABLE_JIT is set")
    for function in {*FORMULAS, _lay_out} - _registered:
        register_jitable(forceinline=True, **_OPTIONS)(function)
        _registered.add(function)
    # These are constants to the compiler, which drops the branches that they rule out.
    formula, has_cycles, known_hold = job.formula, bool(job.cycles), min(job.hold, LONG_HOLD)

    def loop(
        outputs: Any, arrays: Any, constants: Any, cycles: Any, strips: Any, hold: int, start: int
    ) -> None:
        hold = hold if known_hold == LONG_HOLD else known_hold
        done = 0
        while done < outputs[0].size:
            count, at = outputs[0].size - done, 0
            if has_cycles:
                at, used = (start + done) // hold % cycles[0].size, (start + done) % hold
                count = min(count, (cycles[0].size - at) * hold - used)
                if known_hold > 1:
                    # Strips end with a short hold's value, so that the next one starts afresh.
                    count = min(count, STRIP - (used + STRIP) % known_hold)
                    for k in range(len(cycles)):
                        _lay_out(strips[k], cycles[k], hold, at, used, count)
            for i in range(count):
                cycled = load(strips, i) if known_hold > 1 else load(cycles, at + i)
                store(outputs, done + i, formula(*(load(arrays, done + i) + cycled + constants)))
            done += count

    signature = tuple(map(numba.typeof, _arguments(job, 0, 1)))
    njit = partial(numba.njit, signature, nogil=True, boundscheck=False, **_OPTIONS)
    # No folder can be written, the disk is full or an entry is damaged: compile without the cache.
    with suppress(Exception):
        if name := _cache_name(formula, str(signature), known_hold):
            loop.__qualname__ = name
            return njit(cache=True)(loop)
    return njit()(loop)


def _cache_name(formula: Formula, *variant: object) -> str | None:
    """A name that stands for one loop, on one kind of machine, from one state of the source.

    Left to itself, numba's disk cache notices changes to this file only, and processes that add to
    one entry at once can mix up their code.
    """
    folders = (Path(inspect.getfile(formula)).parent, Path(__file__).parent)
    files = [file for folder in folders for file in sorted(folder.glob("*.py"))]
    identity = (formula.__module__, variant, machine(), [file.read_bytes() for file in files])
    if any(file.stat().st_ctime > IMPORTED_AT for file in files):
        return None  # upgraded or edited under this process, whose formulas are the old ones
    return f"{formula.__name__}_{hashlib.sha256(repr(identity).encode()).hexdigest()[:20]}"
