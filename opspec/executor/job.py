"""A formula's operands and outputs, and reading any range of them in row-major order."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Formula = Callable[..., tuple[Any, ...]]

# Smaller blocks suit the cache better, but then threads spend their time handing over the GIL.
BLOCK = 2**18
# NumPy broadcasts quickly only along rows of about this length.
WIDE = 256
# A cycle's value that lasts this long fills a processor's vector.
LONG_HOLD = 16


class Job(NamedTuple):
    """`outputs[k][j] = formula(*arrays at j, *cycles at j, *constants)[k]`, for every j."""

    formula: Formula
    outputs: tuple[Array, ...]  # flat and contiguous
    arrays: tuple[Array, ...]  # as many elements as an output, with any shape and strides
    constants: tuple[Any, ...] = ()  # NumPy scalars, bools or None
    cycles: tuple[Array, ...] = ()  # flat, contiguous and alike; they start over when they run out
    hold: int = 1  # for how many elements each value of a cycle lasts

    @property
    def kind(self) -> Hashable:
        """Equal for jobs that one compiled loop can do."""
        dtypes = [array.dtype for array in (*self.outputs, *self.arrays, *self.cycles)]
        hold = min(self.hold, LONG_HOLD)
        return (self.formula, len(self.arrays), hold, *dtypes, *map(type, self.constants))

    def with_long_cycles(self) -> "Job":
        """The same job, with short cycles written out so that few steps of a loop start over."""
        size, period = self.outputs[0].size, self.cycles[0].size * self.hold if self.cycles else 0
        if not 0 < period < size:
            return self
        cycles, hold = self.cycles, self.hold
        if 1 < hold < WIDE and period <= BLOCK:
            cycles, hold = tuple(cycle.repeat(hold) for cycle in cycles), 1
        length = min(size, 16 * WIDE if hold == 1 else BLOCK)
        if period < length:
            cycles = tuple(np.tile(cycle, -(-length // period)) for cycle in cycles)
        return self._replace(cycles=cycles, hold=hold)


Executor = Callable[[Job, int, int], None]
"""Fills elements start..stop of a job's outputs."""


def span(array: Array, start: int, stop: int) -> Array:
    """Elements start..stop, contiguous. Only that range is copied, and only if it must be."""
    if array.flags.c_contiguous and array.flags.aligned:
        return array.ravel()[start:stop]
    out = np.empty(stop - start, array.dtype)
    _copy_span(np.atleast_1d(array), start, out)
    return out


def _copy_span(array: Array, start: int, out: Array) -> None:
    """Copies the end of one row, the whole rows after it, and the start of the next."""
    width = array.size // len(array)
    row, skipped = divmod(start, width)
    if skipped:
        _copy_span(array[row], skipped, out[: width - skipped])
        row, out = row + 1, out[width - skipped :]
    rows, rest = divmod(out.size, width)
    whole = array[row : row + rows]
    if abs(array.strides[-1]) > abs(array.strides[0]) > 0:
        whole = whole.copy(order="K")  # read memory in its own order, and transpose in the cache
    out[: rows * width].reshape(whole.shape)[...] = whole
    if rest:
        _copy_span(array[row + rows], 0, out[-rest:])
