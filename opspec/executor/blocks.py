"""The NumPy executor: calls a formula on blocks that stay in the cache."""

from typing import Any

import numpy as np

from opspec.executor.casts import narrow, widen
from opspec.executor.job import BLOCK, WIDE, Array, Formula, Job, span

# More than this only queue for the GIL, and each holds a block's temporaries.
MOST_THREADS = 4


@np.errstate(all="ignore")
def run(job: Job, start: int, stop: int) -> None:
    """Fills elements start..stop of the job's outputs."""
    blocks = -((start - stop) // BLOCK)
    even_share = -((start - stop) // blocks)
    while start < stop:
        start = _run_block(job, start, min(even_share, stop - start))


def _run_block(job: Job, start: int, most: int) -> int:
    """Fills up to `most` elements, and gives the place where it stopped."""
    rows, width, cycles = _lined_up(job, start, most) if job.cycles else (1, most, [])
    stop = start + rows * width
    arrays = [widen(span(array, start, stop)).reshape(rows, width) for array in job.arrays]
    results = job.formula(*arrays, *cycles, *job.constants)
    for output, result in zip(job.outputs, results, strict=True):
        output[start:stop] = narrow(result.ravel(), output.dtype)
    return stop


@np.errstate(all="ignore")
def at_once(formula: Formula, arrays: tuple[Array, ...], constants: tuple[Any, ...]) -> list[Array]:
    """The results for arrays so small that making a job of them would take longer than the work."""
    shape, dtype = arrays[0].shape, arrays[0].dtype
    results = formula(*[widen(array.ravel()) for array in arrays], *constants)
    return [narrow(result, dtype).reshape(shape) for result in results]


def _lined_up(job: Job, start: int, most: int) -> tuple[int, int, list[Array]]:
    """The rows and width of the block at `start`, and cycles' values that broadcast to it."""
    hold, period = job.hold, job.cycles[0].size
    step, used = divmod(start, hold)
    at = step % period
    if hold >= WIDE:  # a value for each row
        width = min(hold - used, most)
        rows = 1 if used else min(most // width, period - at)
        return rows, width, [widen(cycle[at : at + rows, None]) for cycle in job.cycles]
    # A value for each column
    width = min((period - at) * hold - used, most)
    rows = 1 if at or used else most // width
    values = [widen(cycle[at : at - (-(used + width) // hold)]) for cycle in job.cycles]
    if hold > 1:
        values = [value.repeat(hold)[used : used + width] for value in values]
    return rows, width, values
