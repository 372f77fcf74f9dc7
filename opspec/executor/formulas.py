"""What formulas are made of.

A formula is a plain function from float32 values to a tuple of them. NumPy calls it on arrays, and
numba compiles it for single values. For both to give the same bits it keeps to operations that
IEEE 754 defines exactly (no `np.log`), and to typed constants: numba widens on a Python float.
"""

import time
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

Values: TypeAlias = Any
"""An array under NumPy, and one number under numba."""

Function = TypeVar("Function", bound=Callable[..., Any])

FORMULAS: list[Callable[..., Any]] = []
IMPORTED_AT = time.time()
ZERO, ONE, TWO = np.float32(0), np.float32(1), np.float32(2)


def formula(function: Function) -> Function:
    """Marks a formula, or a function that one calls, for numba to compile if it is ever loaded."""
    FORMULAS.append(function)
    return function


@formula
def unchanged(x: Values) -> tuple[Values]:
    return (x,)


# The next three take arrays only. Under numba, `intrinsics` gives the processor's own instructions.


def to_half(x: Values) -> Values:
    """The nearest float16, as a float32."""
    bits = x.view(np.uint32)
    # Beside a number 2^13 times its size, x keeps only the 11 bits of a float16.
    large = (bits & 0x7F800000).view(np.float32).clip(2.0**-14, 2.0**15)
    large *= 1.5 * 2**13
    rounded = x + large
    rounded -= large
    rounded *= 2.0**112  # overflows exactly where float16 does
    rounded *= 2.0**-112
    rounded.view(np.uint32)[...] |= bits & 0x80000000  # zero keeps its sign
    return rounded


_SMALLEST_NORMAL = np.float32(2.0**-126)


def fma(a: Values, b: Values, c: Values) -> Values:
    """a * b + c, rounded once.

    The product is exact in float64 but the sum may not be, and rounding it again goes wrong if it
    has landed halfway between two float32 values. Those few are worked out again.
    """
    total = a.astype(np.float64)
    total *= b.astype(np.float64)
    total += c.astype(np.float64)
    result = total.astype(np.float32)
    dropped = total.view(np.uint64).astype(np.uint32)
    dropped <<= 3
    doubtful = dropped == 2**31
    # A subnormal keeps fewer bits, so its halfway points lie elsewhere.
    tiny = np.abs(result) <= _SMALLEST_NORMAL
    if tiny.any():
        doubtful |= tiny & (total != 0)
    if doubtful.any():
        at = np.unravel_index(np.flatnonzero(doubtful), result.shape)
        a, b, c = (x[at].astype(np.float64) for x in np.broadcast_arrays(a, b, c))
        result[at] = _sum_to_odd(a * b, c)
    return result


def short_fma(a: Values, b: Values, c: Values) -> Values:
    """`fma` of widened 16-bit floats, whose product is exact unless it leaves float32's range."""
    try:
        with np.errstate(over="raise", under="raise"):
            total = a * b
    except FloatingPointError:
        return fma(a, b, c)
    total += c
    return total


def _sum_to_odd(a: Values, b: Values) -> Values:
    """a + b, with an odd last bit if it is inexact, which a second rounding cannot get wrong."""
    total = a + b
    b_part = total - a
    error = (a - (total - b_part)) + (b - b_part)
    even = total.view(np.uint64) & 1 == 0
    return np.where(even & (error != 0), np.nextafter(total, error * np.inf), total)


_ROOT_HALF_BITS = np.float32(0.5**0.5).view(np.int32)
# ln 2 in two parts; the first is short enough that its product with an exponent is exact.
_LN2_HIGH = np.float32(355 / 512)
_LN2_LOW = np.float32(np.log(2) - 355 / 512)
_C3, _C5, _C7, _C9 = (np.float32(2 / n) for n in (3, 5, 7, 9))


@formula
def log(x: Values) -> Values:
    """ln x for a positive normal x, within one ulp, and with the same bits on every machine."""
    # x = 2^k * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
    bits = np.float32(x).view(np.int32)
    exponent = np.int32(bits - _ROOT_HALF_BITS) >> 23
    f = np.int32(bits - (exponent << 23)).view(np.float32) - ONE
    k = np.float32(np.int32(exponent))
    # ln(1 + f) = 2 atanh(s) = 2s + 2s^3/3 + 2s^5/5 + ..., and 2s = f - s*f.
    s = f / (TWO + f)
    z = s * s
    series = z * (_C3 + z * (_C5 + z * (_C7 + z * _C9)))
    return k * _LN2_HIGH + (f - (s * (f - series) - k * _LN2_LOW))
