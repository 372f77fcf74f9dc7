"""Shapes, as messages show them and as files state them."""

import math
from collections.abc import Sequence
from typing import TypeGuard

from opspec.facts.dtypes import DTYPES

Shape = tuple[int, ...]
MAX_RANK = 32
MAX_ELEMENTS = 2**48


def shape_text(shape: Sequence[int]) -> str:
    return f"[{', '.join(map(str, shape))}]"


def is_shape(value: object) -> TypeGuard[Sequence[int]]:
    """Whether a value from a user's file is a list of sizes that NumPy can take."""
    return (
        isinstance(value, list | tuple)
        and len(value) <= MAX_RANK
        and all(type(size) is int and size >= 0 for size in value)
        and math.prod(size or 1 for size in value) <= MAX_ELEMENTS
    )


def byte_count(dtype: str, shape: Sequence[int]) -> int:
    return math.prod(shape) * (DTYPES[dtype].bits or 0) // 8
