"""A formula's operands and outputs, and reading any range of them in row-major order."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Formula = Callable[..., tuple[Any, ...]]


class Job(NamedTuple):
    """`outputs[k][j] = formula(*arrays at j, *cycles at j, *constants)[k]`, for every j."""

    formula: Formula
    outputs: tuple[Array, ...]  # flat and contiguous
    arrays: tuple[Array, ...]  # as many elements as an output, with any shape and strides
    constants: tuple[Any, ...] = ()  # NumPy scalars, bools or None
    cycles: tuple[Array, ...] = ()  # flat, contiguous and alike; they start over when they run out
    hold: int = 1  # for how many elements each value of a cycle lasts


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
    out[: rows * width].reshape(rows, *array.shape[1:])[...] = array[row : row + rows]
    if rest:
        _copy_span(array[row + rows], 0, out[-rest:])
