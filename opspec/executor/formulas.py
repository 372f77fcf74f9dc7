"""What formulas are made of.

A formula is a plain function from float32 values to a tuple of them. NumPy calls it on arrays, and
numba compiles it for single values. For both to give the same bits it keeps to operations that
IEEE 754 defines exactly (no `np.log`), and to typed constants: numba widens on a Python float.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

Values: TypeAlias = Any
"""A flat array under NumPy, and one number under numba."""

Function = TypeVar("Function", bound=Callable[..., Any])

FORMULAS: list[Callable[..., Any]] = []
ZERO, ONE, TWO = np.float32(0), np.float32(1), np.float32(2)


def formula(function: Function) -> Function:
    """Marks a formula, or a function that one calls, for numba to compile if it is ever loaded."""
    FORMULAS.append(function)
    return function


def to_half(x: Values) -> Values:
    """The nearest float16, as a float32."""
    return x.astype(np.float16).astype(np.float32)


_SMALLEST_NORMAL = np.float32(2.0**-126)


def fma(a: Values, b: Values, c: Values) -> Values:
    """a * b + c, rounded once.

    The product is exact in float64 but the sum may not be, and rounding it again goes wrong if it
    has landed halfway between two float32 values. Those few are worked out again.
    """
    total = a.astype(np.float64)
    total *= b
    total += c
    result = total.astype(np.float32)
    halfway = total.view(np.uint64).astype(np.uint32) << 3 == 2**31
    # A subnormal keeps fewer bits, so its halfway points lie elsewhere.
    doubtful = np.flatnonzero(halfway | (np.abs(result) <= _SMALLEST_NORMAL))
    if doubtful.size:
        result[doubtful] = _sum_to_odd(a[doubtful].astype(np.float64) * b[doubtful], c[doubtful])
    return result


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
