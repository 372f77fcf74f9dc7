"""One pass over two tensors, block by block and on all cores, that holds neither in memory."""

import mmap
from typing import NamedTuple

import numpy as np

from opspec.comparison.elements import judge_block, working_dtype
from opspec.comparison.results import BadElements
from opspec.comparison.standards import Tolerance, Totals
from opspec.comparison.tally import Tally
from opspec.executor.job import span
from opspec.executor.threads import for_each
from opspec.tensors.dtypes import Array

BLOCK_BYTES = 2**21
_BLOCKS_PER_TASK = 2


class Scan(NamedTuple):
    totals: Totals
    bad: BadElements | None


def scan(expected: Array, actual: Array, tolerance: Tolerance) -> Scan:
    """The tensors have one shape, and one dtype unless `expected` is of another float type."""
    size = expected.size
    step = BLOCK_BYTES // working_dtype(expected.dtype, actual.dtype).itemsize
    tally = Tally(expected, actual)

    def work(starts: range) -> None:
        with np.errstate(all="ignore"):
            for start in starts:
                golden, device = (
                    span(x, start, min(start + step, size)) for x in (expected, actual)
                )
                tally.add(start, judge_block(golden, device, tolerance), golden, device)
        _release(expected)
        _release(actual)

    starts = range(0, size, step)
    tasks = range(0, len(starts), _BLOCKS_PER_TASK)
    for_each(work, [starts[first : first + _BLOCKS_PER_TASK] for first in tasks])
    with np.errstate(all="ignore"):
        return Scan(tally.totals(tolerance), tally.bad_elements())


def _release(array: Array) -> None:
    """Drop the pages of a file that is mapped read-only: they count as our memory until then."""
    owner = array
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    if (
        isinstance(owner, np.memmap)
        and owner.mode == "r"
        and isinstance(owner.base, mmap.mmap)
        and hasattr(mmap, "MADV_DONTNEED")
    ):
        owner.base.madvise(mmap.MADV_DONTNEED)
