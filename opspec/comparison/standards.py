"""The vendor's accuracy standards: which one a dtype gets, its numbers, and its verdict."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from opspec.errors import UsageError
from opspec.phrases import counted, listed

# Each standard, and the settings that it reads.
STANDARDS = {
    "mixed": ("rtol", "atol", "ptol", "max_error"),
    "relative": ("rtol",),
    "close": ("rtol", "atol", "ptol"),
    "exact": (),
}
_VENDOR_NAMES = {
    "mix_tolerance": "mixed",
    "stat_rel_err": "relative",
    "isclose": "close",
    "binary": "exact",
    "binary_equal": "exact",
}
RELATIVE_FLOOR = 1e-7
_RELATIVE_PEAK_RATIO = 10


class _Row(NamedTuple):
    mixed_rtol: float
    mixed_atol: float
    mixed_cap: float
    relative: float
    close: float


_ROWS = {
    "float32": _Row(2**-10, 2**-16, 0.01, 2**-13, 1e-4),
    "float16": _Row(2**-9, 2**-9, 0.1, 2**-10, 1e-3),
    "bfloat16": _Row(2**-6, 2**-6, 1, 2**-7, 1e-3),
    # The caps are 32 ulp of 1.0, which only here is more than the standard's fixed cap.
    "float8_e4m3fn": _Row(2**-2, 2**-4, 4, 2**-3, 1e-4),
    "float8_e5m2": _Row(2**-1, 2**-3, 8, 2**-2, 1e-4),
}


class Tolerance(NamedTuple):
    standard: str
    rtol: float = 0.0
    atol: float = 0.0
    ptol: float = 0.0  # the share of elements that may lie outside rtol and atol
    max_error: float = math.inf


class Totals(NamedTuple):
    """All that a verdict needs to know of two tensors."""

    size: int
    outside: int  # elements outside the tolerance, `stray` among them
    stray: int  # pairs with an inf or NaN that the other side does not share
    max_error: float  # over finite pairs; relative under the relative rule, else absolute
    mean_error: float | None  # only the relative rule needs it


class Choice(NamedTuple):
    """What the user asked for, before any dtype is known."""

    standard: str
    overrides: dict[str, float]

    def tolerance(self, dtype: str, for_close: Mapping[str, float | None] = {}) -> Tolerance:
        """`for_close` holds a case's own numbers, which the vendor gives to that rule alone."""
        standard, overrides = self
        if standard == "exact" or not dtype.startswith(("complex", "double", *_ROWS)):
            return Tolerance("exact")
        if dtype.startswith("complex"):
            standard = "close"
        row = _ROWS.get(dtype, _ROWS["float32"])
        if standard == "mixed":
            # A cap below the atol that was asked for would undo it.
            cap = max(row.mixed_cap, overrides.get("atol", 0))
            usual = Tolerance(standard, row.mixed_rtol, row.mixed_atol, 0.01, cap)
        elif standard == "close":
            usual = Tolerance(standard, row.close, 1e-8, row.close)
            stated = {name: value for name, value in for_close.items() if value is not None}
            overrides = stated | overrides
        else:
            usual = Tolerance(standard, row.relative)
        settings = (overrides.get(name, getattr(usual, name)) for name in STANDARDS[standard])
        return Tolerance(standard, *settings)


def choose(standard: str, **settings: float | None) -> Choice:
    name = _VENDOR_NAMES.get(standard, standard)
    if name not in STANDARDS:
        raise UsageError(f"`{standard}` is not a standard", f"choose {listed(STANDARDS, 'or')}")
    overrides = {key: float(value) for key, value in settings.items() if value is not None}
    for key, value in overrides.items():
        if key not in STANDARDS[name]:
            users = [other for other, keys in STANDARDS.items() if key in keys]
            raise UsageError(
                f"the {name} standard has no {key}",
                f"leave it out, or choose {listed(users, 'or')}",
            )
        if key == "ptol" and not 0 <= value <= 1:
            raise UsageError(f"ptol is {value:g}", "it is a share from 0 to 1: 0.01 allows 1%")
        if not value >= 0 or (math.isinf(value) and key != "max_error"):
            raise UsageError(f"{key} is {value:g}", "give a finite number, 0 or more")
    return Choice(name, overrides)


def faults(tolerance: Tolerance, totals: Totals) -> list[str]:
    """Each condition of the standard that the tensor breaks. A pass breaks none."""
    if tolerance.standard == "exact":
        verb = "differs" if totals.outside == 1 else "differ"
        return [f"{counted(totals.outside, 'element')} {verb}"] if totals.outside else []

    found = []
    if totals.stray and tolerance.standard != "close":
        found.append(f"inf or NaN does not match in {counted(totals.stray, 'element')}")
    if totals.mean_error is not None:
        for word, error, limit in (
            ("mean", totals.mean_error, tolerance.rtol),
            ("largest", totals.max_error, tolerance.rtol * _RELATIVE_PEAK_RATIO),
        ):
            if error and error >= limit:
                found.append(f"the {word} relative error is {error:.4g}; the limit is {limit:.4g}")
        return found
    if totals.outside and (share := totals.outside / totals.size) > tolerance.ptol:
        found.append(
            f"{percent(share)} of the elements are outside the tolerance; "
            f"the limit is {percent(tolerance.ptol)}"
        )
    if totals.max_error > tolerance.max_error:
        found.append(
            f"the largest error is {totals.max_error:.4g}; the limit is {tolerance.max_error:g}"
        )
    return found


def percent(share: float) -> str:
    return "under 0.0001%" if 0 < share < 1e-6 else f"{share * 100:.4g}%"
