"""Making a tensor: from typed values, or at random."""

import math
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from opspec.errors import OpspecError
from opspec.executor.casts import narrow
from opspec.executor.threads import for_each
from opspec.runner.literals import shown
from opspec.tensors.blocks import blocks
from opspec.tensors.dtypes import Array, finite_range, kind_of, numpy_dtype
from opspec.tensors.shapes import Shape

Number = int | float

# Each stretch has a random stream of its own, so the number of threads changes no value.
_ELEMENTS_PER_STREAM = 2**20
_NUMBERS: Any = (int, float, complex, np.number, np.bool_)


class Recipe(NamedTuple):
    """A tensor in all but its dtype."""

    shape: Shape
    range: tuple[Number, Number] | None = None  # both ends included
    values: Any = None  # repeated to fill the shape, in place of random ones
    planted: Sequence[Number] = ()  # each appears once among the random ones, as far as they fit


def from_values(values: Any, dtype: str, what: str) -> Array:
    """A number or nested lists as an array. Floats are rounded; nothing else is altered."""
    try:
        exact = np.array(values, dtype=object, ndmin=1)
        items = exact.reshape(-1).tolist()
    except ValueError:
        items = [None]
    kind, (least, greatest) = kind_of(dtype), finite_range(dtype)
    for item in items:
        if not isinstance(item, _NUMBERS):
            raise OpspecError(
                f"{what} is {shown(values)}, which is not a tensor",
                "give an array, a number, or lists of numbers that are equally long",
            )
        if isinstance(item, complex) and kind != "complex":
            raise _out_of_range(what, dtype, item)
        if kind in ("int", "bool") and not (least <= item <= greatest and item == int(item)):
            raise _out_of_range(what, dtype, item)
    if kind in ("int", "bool"):
        return exact.astype(numpy_dtype(dtype))
    try:
        wide = exact.astype(complex if kind == "complex" else float)
    except OverflowError:
        raise _out_of_range(what, dtype, max(items, key=abs)) from None
    with np.errstate(all="ignore"):
        array = wide.astype(numpy_dtype(dtype))
        if (overflowed := wide[np.isfinite(wide) & ~np.isfinite(array)]).size:
            raise _out_of_range(what, dtype, overflowed[0].item())
    return array


def _out_of_range(what: str, dtype: str, value: object) -> OpspecError:
    least, greatest = finite_range(dtype)
    whole = kind_of(dtype) in ("int", "bool")
    span = f"whole numbers from {least} to {greatest}" if whole else f"{least:g} to {greatest:g}"
    return OpspecError(f"{what} is {dtype}, which cannot hold {shown(value)}", f"it holds {span}")


def make(recipe: Recipe, dtype: str, name: str, seed: int, stream: str = "") -> Array:
    """The same arguments give the same bytes, whatever other tensors a call has."""
    array = np.empty(recipe.shape, numpy_dtype(dtype))
    if recipe.values is not None:
        _repeat(array.reshape(-1), from_values(recipe.values, dtype, f"input `{name}`").reshape(-1))
        return array
    random = np.random.default_rng([seed, zlib.crc32(f"{stream}/{name}".encode(errors="replace"))])
    low, high = recipe.range or (-1, 1)
    with np.errstate(all="ignore"):
        if kind_of(dtype) in ("int", "bool"):
            _fill_whole(array, dtype, low, high, random)
        elif kind_of(dtype) == "complex":
            _fill_floats(array.reshape(-1).view(array.real.dtype), dtype, low, high, random)
        else:
            _fill_floats(array, dtype, low, high, random)
        if planted := _fitting(recipe.planted, dtype)[: array.size]:
            array.reshape(-1)[random.choice(array.size, len(planted), replace=False)] = planted
    return array


def _repeat(flat: Array, values: Array) -> None:
    rounds, rest = divmod(flat.size, values.size or 1)
    flat[: flat.size - rest].reshape(rounds, values.size)[...] = values
    flat[flat.size - rest :] = values[:rest]


def _within(value: Number, dtype: str) -> Number:
    least, greatest = finite_range(dtype)
    return min(max(0 if value != value else value, least), greatest)


def _fitting(values: Sequence[Number], dtype: str) -> list[Any]:
    if kind_of(dtype) in ("int", "bool"):
        return [numpy_dtype(dtype).type(int(_within(value, dtype))) for value in values]
    return [float(value) for value in values]


def _fill_whole(array: Array, dtype: str, low: Number, high: Number, random: Any) -> None:
    low, high = sorted((_within(low, dtype), _within(high, dtype)))
    first, last = math.ceil(low), math.floor(high)
    if first > last:  # no whole number lies between them
        first = last = int(low)
    for block in blocks(array):
        block[...] = random.integers(first, last, block.size, array.dtype, endpoint=True)


def _fill_floats(array: Array, dtype: str, low: Number, high: Number, random: Any) -> None:
    if low == high or (low != low and high != high):
        array[...] = float(low)
        return
    low, high = sorted((_within(low, dtype), _within(high, dtype)))
    # Move each end inwards to a value of the dtype, so that rounding never leaves the range.
    ends = np.array([low, high], float).astype(array.dtype)
    outside = np.array([float(ends[0]) < low, float(ends[1]) > high])
    first, last = np.where(outside, np.nextafter(ends, ends[::-1]), ends).astype(float)
    flat = array.reshape(-1)
    starts = range(0, flat.size, _ELEMENTS_PER_STREAM)

    def fill(task: tuple[int, Any]) -> None:
        start, stream = task
        for block in blocks(flat[start : start + _ELEMENTS_PER_STREAM]):
            share = stream.random(block.size)
            share *= last / 2 - first / 2  # in halves, as the whole span may overflow
            share += first / 2
            share *= 2
            block[...] = narrow(share.astype("f4"), block.dtype) if block.itemsize == 2 else share

    streams = [random, *random.spawn(len(starts[1:]))]
    for_each(fill, list(zip(starts, streams, strict=False)))
