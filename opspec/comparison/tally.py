"""Adding up judged blocks: the totals for the verdict, and where the bad elements lie."""

import itertools
import math
import threading
from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np

from opspec.comparison import pattern
from opspec.comparison.elements import Judged, distance, in_ulp, widened, working_dtype
from opspec.comparison.results import LAST_POWER, BadElements, Bin, Element
from opspec.comparison.standards import Tolerance, Totals
from opspec.executor.job import span
from opspec.tensors.dtypes import Array, dtype_name

STRIP_CELLS = 50
WORST = 5
# Above this size, a block with many bad elements gives the histogram only a sample of them.
SAMPLED_ABOVE = 2**22
_SAMPLE_STEP = 251  # a prime, so that it does not fall in step with rows or lanes


class _Notes(NamedTuple):
    """On the bad elements of one block."""

    first: int
    last: int
    column: int  # the least index on the last axis; 0 if only a sample was looked at
    cells: list[tuple[int, int]]  # a cell of the strip, and how many are in it
    powers: Array  # how many have an error of up to 2^k ulp, and above half that
    sampled: bool


class Tally:
    """Gathers blocks from any thread. What it gives does not depend on their order."""

    def __init__(self, expected: Array, actual: Array) -> None:
        self._expected, self._actual = expected, actual
        self._dtype = working_dtype(expected.dtype, actual.dtype)
        cells = min(STRIP_CELLS, expected.size) or 1
        self._edges = [-(-cell * expected.size // cells) for cell in range(cells + 1)]
        self._sums: list[Judged] = []
        self._notes: list[_Notes] = []
        self._worst: list[tuple[float, int]] = []  # minus the error, and the offset; sorted
        self._lock = threading.Lock()

    def add(self, start: int, judged: Judged, expected: Array, actual: Array) -> None:
        self._sums.append(judged._replace(bad=None, error=None))
        if judged.bad is not None and judged.error is not None:
            self._notes.append(self._note(start, judged.bad, expected, actual))
            self._rank(
                start, math.inf if judged.stray else judged.max_error, judged.bad, judged.error
            )

    def _note(self, start: int, bad: Array, expected: Array, actual: Array) -> _Notes:
        edges = self._edges
        cells = [
            (
                cell,
                int(np.count_nonzero(bad[max(0, edges[cell] - start) : edges[cell + 1] - start])),
            )
            for cell in range(bisect_right(edges, start) - 1, bisect_left(edges, start + bad.size))
        ]
        total = sum(count for _, count in cells)
        sampled = self._expected.size > SAMPLED_ABOVE and total > 8 * _SAMPLE_STEP
        if sampled:
            flags = bad.tobytes()
            first, last, column = flags.find(1), flags.rfind(1), 0
            chosen = np.flatnonzero(bad[first::_SAMPLE_STEP]) * _SAMPLE_STEP + first
        else:
            chosen = np.flatnonzero(bad)
            first, last = int(chosen[0]), int(chosen[-1])
            column = int(((chosen + start) % (self._expected.shape or (1,))[-1]).min())
        golden, device = (widened(side[chosen], self._dtype) for side in (expected, actual))
        ulp = in_ulp(distance(golden, device), golden, dtype_name(actual.dtype))
        ulp = ulp[np.isfinite(golden) & np.isfinite(device)]
        bins = np.ceil(np.log2(np.clip(ulp, 1, 2.0 ** (LAST_POWER + 1)))).astype(np.intp)
        powers = np.bincount(bins, minlength=LAST_POWER + 2) * (total / chosen.size)
        return _Notes(start + first, start + last, column, cells, powers, sampled)

    def _rank(self, start: int, peak: float, bad: Array, error: Array) -> None:
        """Move the block's worst into the list. This uses up `bad` and `error`."""

        def ranks(error: float, offset: int) -> bool:
            return len(self._worst) < WORST or (-error, offset) < self._worst[-1]

        if not ranks(peak, start):
            return
        np.putmask(error, ~bad, 0)
        while True:
            at = int(error.argmax())
            if not bad[at]:  # what is left has no error at all, as when 0 stands for -0
                at = int(bad.argmax())
            with self._lock:
                if not bad[at] or not ranks(error.item(at), start + at):
                    return
                self._worst = sorted([*self._worst, (-error.item(at), start + at)])[:WORST]
            bad[at] = error[at] = 0

    def totals(self, tolerance: Tolerance) -> Totals:
        sums = self._sums
        mean = None
        if tolerance.standard == "relative":
            finite = sum(block.finite for block in sums)
            mean = sum(sorted(block.error_sum for block in sums)) / max(finite, 1)
        return Totals(
            self._expected.size,
            sum(block.outside for block in sums),
            sum(block.stray for block in sums),
            max((block.max_error for block in sums), default=0),
            mean,
        )

    def bad_elements(self) -> BadElements | None:
        if not (notes := sorted(self._notes, key=lambda note: note.first)):
            return None
        counts = [0] * (len(self._edges) - 1)
        for cell, count in itertools.chain.from_iterable(note.cells for note in notes):
            counts[cell] += count
        sizes = (high - low for low, high in itertools.pairwise(self._edges))
        strip = tuple(count / size for count, size in zip(counts, sizes, strict=True))
        total, first, last = sum(counts), notes[0].first, notes[-1].last
        column = min(note.column for note in notes)
        powers = np.sum([note.powers for note in notes], axis=0).round().astype(int).tolist()
        return BadElements(
            total,
            first,
            last,
            pattern.describe(self._expected.shape, total, first, last, column, strip),
            strip,
            tuple(self._element(offset) for _, offset in self._worst),
            tuple(
                Bin(2.0**power if power <= LAST_POWER else math.inf, count)
                for power, count in enumerate(powers)
                if count
            ),
            any(note.sampled for note in notes),
        )

    def _element(self, offset: int) -> Element:
        golden, device = (
            widened(span(side, offset, offset + 1), self._dtype)
            for side in (self._expected, self._actual)
        )
        error = distance(golden, device)
        ulp = in_ulp(error, golden, dtype_name(self._actual.dtype))
        position = tuple(map(int, np.unravel_index(offset, self._expected.shape)))
        return Element(position, offset, golden.item(), device.item(), error.item(), ulp.item())
