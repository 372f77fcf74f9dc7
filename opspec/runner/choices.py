"""What a caller says about a call's tensors, short of their values."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from opspec.errors import UsageError
from opspec.runner.literals import shown
from opspec.runner.names import dtype_from, split_member
from opspec.runner.rows import Rows, Slot
from opspec.tensors.shapes import MAX_RANK, Shape, is_shape

ShapeChoice = Sequence[int] | Mapping[str, Sequence[int]]


class Choices(NamedTuple):
    dtype: str | None = None  # of the main input; the rows decide the rest
    dtypes: Mapping[str, str] = {}  # by the name of an input or output
    shape: Shape | None = None  # of the main input, and of those shaped like it
    shapes: Mapping[str, Shape] = {}  # by the name of an input, or `x[0]` for one of a list
    sizes: Mapping[str, int] = {}
    seed: int = 0

    def wanted(self, rows: Rows) -> dict[Slot, str]:
        return {rows.slot(split_member(name)[0]): dtype for name, dtype in self.dtypes.items()}


def choices_from(
    dtype: Any, shape: ShapeChoice | None, sizes: Mapping[str, int] | None, seed: int
) -> Choices:
    """Check the arguments. `dtype` and `shape` are one value, or a mapping in which "" is that."""
    dtypes = {name: dtype_from(given) for name, given in _by_name(dtype).items()}
    shapes = {name: _shape(given) for name, given in _by_name(shape).items()}
    counts = {name: _count(size, f"size `{name}`") for name, size in (sizes or {}).items()}
    return Choices(
        dtypes.pop("", None), dtypes, shapes.pop("", None), shapes, counts, _count(seed, "the seed")
    )


def _by_name(given: Any) -> Mapping[str, Any]:
    return given if isinstance(given, Mapping) else {} if given is None else {"": given}


def _shape(given: Any) -> Shape:
    sizes = given if isinstance(given, list | tuple) else [given]
    return checked_shape([_count(size, "a size") for size in sizes])


def checked_shape(sizes: Sequence[int]) -> Shape:
    if not is_shape(sizes):
        raise UsageError(
            f"no tensor can have the shape {shown(list(sizes))}",
            f"a shape has at most {MAX_RANK} sizes, and must fit in memory",
        )
    return tuple(sizes)


def _count(given: Any, what: str) -> int:
    if isinstance(given, bool) or not isinstance(given, int | np.integer) or given < 0:
        raise UsageError(f"{what} cannot be {shown(given)}", "give a whole number from 0 up")
    return int(given)
