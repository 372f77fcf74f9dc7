"""Widening to float32 and narrowing from it, on NumPy arrays."""

from functools import cache
from typing import Any

import numpy as np

from opspec.executor.job import Array

FLOAT32, FLOAT16 = np.dtype(np.float32), np.dtype(np.float16)

# NumPy converts float16 one value at a time, and takes 40 times as long over a result that
# underflows. From this size on, a few whole-array steps are faster.
_MANY = 4096


def widen(values: Array) -> Array:
    """16-bit floats as float32. Anything wider is left as it is."""
    if values.itemsize != 2:
        return values
    if values.size >= _MANY and values.dtype == FLOAT16:
        return _every_half().take(values.view(np.uint16), mode="wrap")
    return values.astype(FLOAT32)


def narrow(values: Array, dtype: np.dtype[Any]) -> Array:
    """Float32 values, at least one, rounded to nearest even.

    Which operand's sign and payload a NaN inherits depends on the processor and on the order that
    a compiler picks, so every NaN becomes the positive quiet one.
    """
    largest = values.item(values.argmax())  # argmax stops at a NaN, and is the cheapest scan
    if largest != largest:
        values = np.where(np.isnan(values), np.float32(np.nan), values)
    elif values.size >= _MANY and dtype == FLOAT16:
        return _half_bits(values).view(FLOAT16)
    return values if dtype is FLOAT32 else values.astype(dtype)


@cache
def _every_half() -> Array:
    return np.arange(2**16, dtype=np.uint16).view(FLOAT16).astype(FLOAT32)


def _half_bits(values: Array) -> Array:
    size = np.abs(values).clip(0, 2.0**16)  # 2^16 comes out as inf
    # Adding 2^13 times a value's power of two makes the processor round it to 11 bits, and leaves
    # them at the bottom of the sum. Subnormals share the power of the smallest normal.
    bits = size.clip(2.0**-14, 2.0**16).view(np.uint32)
    bits &= 0x7F800000
    bits += 13 << 23
    bits.view(FLOAT32)[...] += size
    # The leading bit, or a carry from rounding, completes the exponent.
    bits += (bits >> 13) - (126 << 10)
    bits |= (values.view(np.uint32) >> 16) & 0x8000
    return bits.astype(np.uint16)
