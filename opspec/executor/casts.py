"""Widening to float32 and narrowing from it, on NumPy arrays."""

from typing import Any

import numpy as np

from opspec.executor.job import Array


def widen(values: Array) -> Array:
    """16-bit floats as float32. Anything wider is left as it is."""
    return values.astype(np.float32) if values.itemsize == 2 else values


def narrow(values: Array, dtype: np.dtype[Any]) -> Array:
    """Flat float32 values, rounded to nearest even.

    Which operand's sign and payload a NaN inherits depends on the processor and on the order that
    a compiler picks, so every NaN becomes the positive quiet one.
    """
    largest = values.item(values.argmax())  # argmax stops at a NaN, and is the cheapest scan
    if largest != largest:
        values = np.where(np.isnan(values), np.float32(np.nan), values)
    return values.astype(dtype, copy=False)
