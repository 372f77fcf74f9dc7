"""The NumPy executor: calls a formula on blocks that stay in the cache."""

import numpy as np

from opspec.executor.casts import narrow, widen
from opspec.executor.job import Array, Job, span

BLOCK = 2**16


@np.errstate(all="ignore")
def run(job: Job, start: int, stop: int) -> None:
    for first in range(start, stop, BLOCK):
        last = min(first + BLOCK, stop)
        arrays = [widen(span(array, first, last)) for array in job.arrays]
        cycles = [_cycle_span(cycle, job.hold, first, last) for cycle in job.cycles]
        results = job.formula(*arrays, *cycles, *job.constants)
        for output, result in zip(job.outputs, results, strict=True):
            output[first:last] = narrow(result, output.dtype)


def _cycle_span(cycle: Array, hold: int, start: int, stop: int) -> Array:
    first, skipped = divmod(start, hold)
    count = -(-stop // hold) - first
    rounds = np.broadcast_to(cycle, (count // cycle.size + 2, cycle.size))
    first %= cycle.size
    values = widen(span(rounds, first, first + count))
    return span(np.broadcast_to(values[:, None], (count, hold)), skipped, skipped + stop - start)
