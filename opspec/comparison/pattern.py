"""A word for where in a tensor its bad elements lie."""

import math
from collections.abc import Sequence

TAIL, ROW_TAILS, START, BLOCK = "the tail", "the tail of each row", "the start", "one block"
# Rounding never keeps to one place, so these point at a fault even when few elements are bad.
LOCAL = (TAIL, ROW_TAILS, START, BLOCK)


def describe(
    shape: tuple[int, ...], bad: int, first: int, last: int, column: int, strip: Sequence[float]
) -> str:
    """`first` and `last` are flat offsets, and `column` the least index on the last axis."""
    size = math.prod(shape)
    span = last - first + 1
    if bad == size:
        return "everywhere"
    if bad == 1 and last < size - 1:
        return "one element"
    if column and 1 < (rows := size // shape[-1]) <= bad:
        tails = rows * (shape[-1] - column)
        if 2 * column >= shape[-1] and 2 * bad > tails:
            return ROW_TAILS
    # Stale memory matches here and there by chance, so a region need not be solid.
    dense = 2 * bad > span
    slack = 2 * (span - bad) // bad
    if (dense and first + size - 1 - last > 2 * slack + size // 50) or (
        bad >= 8 and 4 * span <= size
    ):
        if size - 1 - last <= 2 * slack:
            return TAIL
        return START if first <= 2 * slack else BLOCK
    return "everywhere" if dense or 4 * sum(map(bool, strip)) >= 3 * len(strip) else "scattered"
