"""The model's dtype names in NumPy. ml_dtypes is imported only for a dtype that needs it."""

from functools import cache
from typing import Any, Literal

import numpy as np

from opspec.errors import OpspecError
from opspec.facts.dtypes import DTYPES

Array = np.ndarray[Any, np.dtype[Any]]
Kind = Literal["bool", "int", "float", "complex"]

_INTEGERS = tuple(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
_IN_NUMPY = {
    name: name for name in ("bool", *_INTEGERS, "float16", "float32", "complex64", "complex128")
} | {"double": "float64"}
_IN_ML_DTYPES = {
    "bfloat16": "bfloat16",
    "float8_e5m2": "float8_e5m2",
    "float8_e4m3fn": "float8_e4m3fn",
    "float8_e8m0": "float8_e8m0fnu",
}
_BY_NUMPY_NAME = {theirs: ours for ours, theirs in (_IN_NUMPY | _IN_ML_DTYPES).items()}


class CannotHold(OpspecError):
    """A dtype or layout that has no faithful form as a NumPy array."""


def can_hold(name: str) -> bool:
    return name in _IN_NUMPY or name in _IN_ML_DTYPES


def needs_ml_dtypes(name: str) -> bool:
    return name in _IN_ML_DTYPES


def require_held(name: str, what: str = "a tensor") -> None:
    """Refuse a dtype that we cannot hold. `what` names the tensor in the message."""
    if can_hold(name):
        return
    bits = DTYPES[name].bits if name in DTYPES else None
    why = "NumPy has no such type"
    if bits is not None and bits < 8:
        why = f"the device packs its {bits}-bit elements into bytes"
    raise CannotHold(
        f"{what} is {name}, which opspec cannot hold: {why}",
        "it holds bool, 8 to 64-bit integers, float16, bfloat16, float32, double, complex64, "
        "complex128, float8_e5m2, float8_e4m3fn and float8_e8m0",
    )


@cache
def numpy_dtype(name: str) -> np.dtype[Any]:
    require_held(name)
    if name in _IN_NUMPY:
        return np.dtype(_IN_NUMPY[name])
    import ml_dtypes

    element: type[np.generic] = getattr(ml_dtypes, _IN_ML_DTYPES[name])
    return np.dtype(element)


@cache  # NumPy works out `dtype.name` in Python, at several microseconds a time
def dtype_name(dtype: np.dtype[Any]) -> str:
    """The model's name for a dtype of either byte order; NumPy's own for one that we lack."""
    return _BY_NUMPY_NAME.get(dtype.name, dtype.name)


def kind_of(name: str) -> Kind:
    """For a dtype that we hold. NumPy's own tests do not count bfloat16 as a float."""
    if name == "bool":
        return "bool"
    if name.startswith("complex"):
        return "complex"
    return "int" if name in _INTEGERS else "float"


@cache
def finite_range(name: str) -> tuple[int | float, int | float]:
    """The least and greatest finite values; of each part, for a complex dtype."""
    if name == "bool":
        return 0, 1
    if name in _INTEGERS:
        return np.iinfo(name).min, np.iinfo(name).max
    limits = float_limits(name)
    return float(limits.min), float(limits.max)


def float_limits(name: str) -> Any:
    """`numpy.finfo`, for bfloat16 and float8 too."""
    finfo: Any = np.finfo
    if needs_ml_dtypes(name):
        from ml_dtypes import finfo
    return finfo(numpy_dtype(name))
