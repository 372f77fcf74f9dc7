"""What a person first wants to know of a tensor, gathered block by block."""

import math
from typing import NamedTuple

import numpy as np

from opspec.tensors.blocks import blocks
from opspec.tensors.dtypes import Array, dtype_name, kind_of


class Statistics(NamedTuple):
    """The first three are of the finite elements, if any; of their moduli, if complex."""

    min: int | float | None
    max: int | float | None
    mean: float | None
    inf: int
    nan: int


def statistics(array: Array) -> Statistics:
    kind = kind_of(dtype_name(array.dtype))
    least, greatest, mean_of_all, inf, nan = math.inf, -math.inf, 0.0, 0, 0
    with np.errstate(all="ignore"):
        for block in blocks(array):
            if kind == "complex":
                block = np.where(np.isnan(block), np.nan, np.abs(block.astype(complex)))
            elif kind != "int":
                block = block.astype(np.uint8 if kind == "bool" else float)
            low, high = block.min().item(), block.max().item()
            if not (math.isfinite(low) and math.isfinite(high)):
                nan += int(np.count_nonzero(np.isnan(block)))
                inf += int(np.count_nonzero(np.isinf(block)))
                block = block[np.isfinite(block)]
                low, high = block.min(initial=math.inf).item(), block.max(initial=-math.inf).item()
            least, greatest = min(least, low), max(greatest, high)
            part = block.sum(dtype=float) / array.size
            mean_of_all += float(part if math.isfinite(part) else (block / array.size).sum())
    if not (finite := array.size - inf - nan):
        return Statistics(None, None, None, inf, nan)
    return Statistics(least, greatest, mean_of_all * (array.size / finite), inf, nan)
