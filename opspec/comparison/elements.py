"""The rules for single elements, applied to a block of them at a time."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from opspec.comparison.standards import RELATIVE_FLOOR, Tolerance
from opspec.executor.casts import widen
from opspec.tensors.dtypes import Array, dtype_name, float_limits, kind_of


class Judged(NamedTuple):
    outside: int = 0
    stray: int = 0
    max_error: float = 0
    error_sum: float = 0  # with `finite`, for the relative rule's mean
    finite: int = 0
    bad: Array | None = None  # a mask; None where no element is bad
    error: Array | None = None  # what ranks the bad elements


@cache
def working_dtype(expected: np.dtype[Any], actual: np.dtype[Any]) -> np.dtype[Any]:
    """Floats are compared in float32 at least, as the vendor does; integers stay as they are."""
    kind = kind_of(dtype_name(actual))
    if kind in ("bool", "int"):
        return np.dtype(np.uint8 if kind == "bool" else dtype_name(actual))
    letter = "c" if kind == "complex" else "f"
    return np.dtype(f"{letter}{max(4, expected.itemsize, actual.itemsize)}")


def widened(values: Array, dtype: np.dtype[Any]) -> Array:
    if values.dtype == dtype or values.dtype == bool:
        return values.view(dtype)  # as a bool, a device may write any byte
    if values.itemsize == 1:
        return _float8_values(values.dtype, dtype).take(_bits(values), mode="wrap")
    return (widen(values) if dtype.kind == "f" else values).astype(dtype, copy=False)


@cache
def _float8_values(float8: np.dtype[Any], dtype: np.dtype[Any]) -> Array:
    return np.arange(256, dtype=np.uint8).view(float8).astype(dtype)


def _bits(values: Array) -> Array:
    return values.view(f"u{min(values.itemsize, 8)}")


def distance(expected: Array, actual: Array) -> Array:
    """The absolute error of widened values: exact for integers, and inf rather than NaN."""
    if expected.dtype.kind in "iu":
        return _bits(np.maximum(expected, actual) - np.minimum(expected, actual))
    error: Array = np.abs(actual - expected)
    return np.fmin(error, np.inf, out=error)


def in_ulp(error: Array, expected: Array, dtype: str) -> Array:
    """Errors in units of the gap between neighbouring `dtype` values at `expected`."""
    if expected.dtype.kind in "iu":
        return error.astype(np.float64)
    limits = float_limits(dtype)
    _, exponent = np.frexp(np.maximum(np.abs(expected), float(limits.smallest_normal)))
    steps: Array = np.ldexp(error.astype(np.float64), limits.nmant + 1 - exponent)
    return steps


def judge_block(expected: Array, actual: Array, tolerance: Tolerance) -> Judged:
    dtype = working_dtype(expected.dtype, actual.dtype)
    if tolerance.standard == "exact":
        return _exact(expected, actual, dtype)
    expected, actual = widened(expected, dtype), widened(actual, dtype)
    error = actual - expected
    error = np.abs(error, out=None if dtype.kind == "c" else error)
    peak, finite, stray = error.max(), error.size, None
    if not peak < np.inf:
        unusual = ~(np.isfinite(expected) & np.isfinite(actual))
        stray = unusual & (expected != actual) & ~(np.isnan(expected) & np.isnan(actual))
        np.putmask(error, unusual, 0)
        peak, finite = error.max(), finite - int(np.count_nonzero(unusual))

    if tolerance.standard == "relative":
        judged = _relative(expected, error, tolerance.rtol)._replace(finite=finite)
    else:
        judged = _within(expected, error, peak, tolerance)
    if stray is None or not (strays := int(np.count_nonzero(stray))):
        return judged
    np.putmask(error, stray, np.inf)
    bad = stray if judged.bad is None else stray | judged.bad
    return judged._replace(outside=judged.outside + strays, stray=strays, bad=bad, error=error)


def _within(expected: Array, error: Array, peak: np.floating[Any], tolerance: Tolerance) -> Judged:
    _, rtol, atol, _, cap = tolerance
    capped = float(peak) > cap
    if peak <= atol and not capped:
        return Judged(max_error=float(peak))
    allowed = np.abs(expected)
    allowed *= rtol
    allowed += atol
    bad = error > allowed
    outside = int(np.count_nonzero(bad))
    if capped and outside < bad.size:
        # In float32 the cap may round up to the largest error, which is above it all the same.
        bad |= error > cap if peak > cap else error == peak
    return Judged(outside, 0, float(peak), bad=bad if outside or capped else None, error=error)


def _relative(expected: Array, error: Array, threshold: float) -> Judged:
    """Turns `error` into the relative error, in place."""
    scale = np.abs(expected)
    scale += RELATIVE_FLOOR
    error /= scale
    if np.isnan(peak := error.max()):  # the error of 0 beside an expected NaN
        peak = np.fmax(error, 0, out=error).max()
    judged = Judged(max_error=float(peak), error_sum=float(error.sum()))
    if not peak or peak < threshold:
        return judged
    bad = error >= max(threshold, np.finfo(error.dtype).smallest_subnormal)
    return judged._replace(outside=int(np.count_nonzero(bad)), bad=bad, error=error)


def _exact(expected: Array, actual: Array, dtype: np.dtype[Any]) -> Judged:
    """The same bits, so 0 is not -0; but any NaN matches any other."""
    expected = expected.astype(actual.dtype, copy=False)  # a more precise golden is rounded first
    bad = _bits(expected) != _bits(actual)
    if not bad.any():
        return Judged()
    if actual.itemsize == 16:
        bad = bad[::2] | bad[1::2]
    expected, actual = widened(expected, dtype), widened(actual, dtype)
    error = distance(expected, actual)
    peak, stray = error.max(), 0
    if not peak < np.inf:
        bad &= ~(np.isnan(expected) & np.isnan(actual))
        finite = np.isfinite(expected) & np.isfinite(actual)
        stray = int(np.count_nonzero(bad & ~finite))
        peak = error.max(where=finite, initial=0)
    outside = int(np.count_nonzero(bad))
    return Judged(outside, stray, peak.item(), bad=bad if outside else None, error=error)
