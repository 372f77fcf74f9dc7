"""Likely causes of a failure. Each is offered only where the data bears it out."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np

from opspec.comparison.pairs import Wanted, load_pair
from opspec.comparison.pattern import LOCAL
from opspec.comparison.results import Output
from opspec.comparison.scan import scan
from opspec.comparison.sources import Source
from opspec.comparison.standards import Choice, Tolerance, faults
from opspec.errors import OpspecError
from opspec.executor.job import span
from opspec.facts.dtypes import DTYPES
from opspec.tensors.dtypes import Array, kind_of, numpy_dtype
from opspec.tensors.reading import read_raw

_WINDOW = 1024  # elements looked at before a guess earns a whole pass
_MISTAKEN_DTYPES = (
    *("float16", "bfloat16", "float32", "double", "float8_e4m3fn", "float8_e5m2"),
    *("int8", "int16", "int32", "int64"),
)


def from_values(output: Output) -> Iterator[str]:
    """What the bad elements say by themselves."""
    bad, totals, tolerance = output.bad, output.totals, output.tolerance
    if totals is None or tolerance is None:
        return
    if bad is None:
        names = {
            os.path.basename(file or "") for file in (output.expected_file, output.actual_file)
        }
        if output.case and len(names) == 1 and not totals.max_error:
            yield f"{output.actual_file} has the golden's name and values: is it only a copy?"
    elif output.passed:
        if bad.where in LOCAL:
            yield (
                f"the standard allows this, but every bad element lies in {bad.where}, "
                "and rounding seldom keeps to one place"
            )
    elif not totals.outside and tolerance.standard == "mixed":
        yield (
            "every element is within rtol and atol, but the vendor's limit on the largest error "
            "does not grow with the values; --max-error moves it"
        )
    elif len(bad.worst) > 1 and not any(element.actual for element in bad.worst):
        yield "the worst are all 0, as in memory that was never written"


def from_other_tensors(
    output: Output,
    wanted: Wanted,
    source: Source,
    others: Mapping[str, Wanted],
    inputs: Mapping[str, str],
    choice: Choice,
) -> Iterator[str]:
    """For an output that is mostly wrong: what it holds instead."""
    if output.bad and 2 * output.bad.total <= wanted.values.size:
        return
    start = output.bad.first if output.bad else 0
    for name, other in others.items():
        with suppress(OpspecError):
            if _agree(*load_pair(other, source), choice.tolerance(other.dtype), start):
                yield f"it matches the golden of `{name}`: are the outputs swapped?"
                return
    if not source.file or not source.raw:
        return
    for name, file in inputs.items():
        with suppress(OpspecError):
            held, given = read_raw(source.file, "uint8"), read_raw(file, "uint8")
            if held.size == given.size and _agree(given, held, Tolerance("exact"), start):
                yield f"it is the input `{name}`, unchanged"
                return
    with suppress(OpspecError, OSError):
        if dtype := _true_dtype(wanted, source.file, start):
            yield f"wrong dtype: read as {dtype} rather than {wanted.dtype}, the values are right"


def _agree(expected: Array, actual: Array, tolerance: Tolerance, start: int) -> bool:
    if start >= expected.size:
        return False
    windows = _window(expected, start), _window(actual, start)
    return not any(
        faults(tolerance, scan(golden, device, tolerance).totals)
        for golden, device in (windows, (expected, actual))
    )


@np.errstate(all="ignore")
def _true_dtype(wanted: Wanted, file: str, start: int) -> str | None:
    """Another dtype under which the raw file's values begin as the golden's do."""
    size = wanted.values.size
    if not size or kind_of(wanted.dtype) == "complex":
        return None
    golden = _window(wanted.values, start).astype(np.float64)
    if not (scale := np.abs(golden).max(where=np.isfinite(golden), initial=0)):
        return None  # zeros are the same bytes in every dtype
    for dtype in _MISTAKEN_DTYPES:
        bits = DTYPES[dtype].bits or 0
        if dtype == wanted.dtype or size * bits != os.path.getsize(file) * 8:
            continue
        rtol = 2**-2 if numpy_dtype(dtype).itemsize == 1 else 2**-6
        if kind_of(dtype) == kind_of(wanted.dtype) == "int":
            rtol = 0
        device = _window(read_raw(file, dtype), start).astype(np.float64)
        if np.allclose(device, golden, rtol, rtol * scale / 16, equal_nan=True):
            return dtype
    return None


def _window(array: Array, start: int) -> Array:
    return span(array, start, min(start + _WINDOW, array.size))
