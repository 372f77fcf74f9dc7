"""The one call that judges a device's outputs, for the command line and for pytest."""

import os
from collections.abc import Sequence
from typing import Any

from opspec.comparison import text
from opspec.comparison.expected import Case, case_folders, loose_case, read_case
from opspec.comparison.judge import judge_case, refused
from opspec.comparison.locate import locate
from opspec.comparison.pairs import can_stand_for
from opspec.comparison.results import Output
from opspec.comparison.sources import is_path
from opspec.comparison.standards import Choice, choose
from opspec.errors import OpspecError, UsageError
from opspec.parallel import Progress
from opspec.runner.names import dtype_from
from opspec.tensors.dtypes import require_held
from opspec.tensors.shapes import Shape, is_shape

_NOTHING = "there is no element, so nothing was compared"


class Comparison:
    """The verdict on every output. It is false if any failed, and prints as the full report."""

    def __init__(self, outputs: Sequence[Output]) -> None:
        self.outputs = tuple(outputs)

    @property
    def passed(self) -> bool:
        return bool(self.outputs) and all(self.outputs)

    @property
    def failures(self) -> tuple[Output, ...]:
        return tuple(output for output in self.outputs if not output.passed)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return text.render(self.outputs).rstrip("\n")

    def __repr__(self) -> str:
        """One line, since pytest cuts a longer one short."""
        first = "".join(f" {text.title(out)}: {out.faults[0]}" for out in self.failures[:1])
        return f"<Comparison: {text.summary(self.outputs)}{first}>"


def compare(
    expected: Any,
    actual: Any,
    *,
    standard: str = "mixed",
    rtol: float | None = None,
    atol: float | None = None,
    ptol: float | None = None,
    max_error: float | None = None,
    dtype: Any = None,
    shape: Sequence[int] | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Judge `actual` against `expected` by one of the vendor's accuracy standards.

    Each side is an array, a dict or list of arrays, or the path of a tensor file. `expected` may
    also be a case folder or a folder of them, and `actual` the folder that the device wrote.
    `standard` is "mixed", "relative", "close" or "exact", and the next four replace its numbers.
    `dtype` is the device's: it types raw files, and lets a float golden be more precise.

    A wrong or missing output makes the result false. OpspecError means that there was nothing to
    judge it by.
    """
    choice = choose(standard, rtol=rtol, atol=atol, ptol=ptol, max_error=max_error)
    if (folders := case_folders(expected)) is None:
        case = loose_case(expected)
        return Comparison(_judge_loose(case, actual, choice, _dtype(dtype), _shape(shape)))

    if dtype is not None or shape is not None:
        raise UsageError("a case states its own dtypes and shapes", "leave out the dtype and shape")
    if len(folders) > 1 and (not is_path(actual) or os.path.isfile(actual)):
        raise UsageError(
            f"{expected} holds {len(folders):,} cases, so their outputs must be in a folder",
            "give a folder with a subfolder for each case, or compare one case",
        )
    outputs = []
    for done, (name, folder) in enumerate(folders.items(), 1):
        try:
            case = read_case(name, folder)
        except OpspecError as error:
            outputs.append(refused(Output(name, "manifest", ()), error))
        else:
            found = locate(case, actual, alone=len(folders) == 1)
            outputs += judge_case(case, found, choice, None, None)
        if progress:
            progress(done, len(folders))
    return Comparison(outputs)


def assert_close(expected: Any, actual: Any, **settings: Any) -> None:
    """`compare`, with its keywords, but a failure raises AssertionError with the full report."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    if not (result := compare(expected, actual, **settings)):
        raise AssertionError(str(result))


def _judge_loose(
    case: Case, actual: Any, choice: Choice, dtype: str | None, shape: Shape | None
) -> list[Output]:
    if not case.goldens:
        return [Output(None, "expected", (_NOTHING,))]
    stated = [golden.dtype for golden in case.goldens]
    if dtype and not any(own is None or can_stand_for(own, dtype) for own in stated):
        raise UsageError(
            f"a golden of {stated[0]} cannot judge an output of {dtype}", "leave the dtype out"
        )
    outputs = judge_case(case, locate(case, actual, alone=True), choice, dtype, shape)
    # Only a manifest can vouch that an output is meant to be empty.
    if all(output.totals and not output.totals.size for output in outputs):
        return [output._replace(faults=(_NOTHING,)) for output in outputs]
    return outputs


def _dtype(given: Any) -> str | None:
    if given is None:
        return None
    try:
        name = dtype_from(given)
    except OpspecError as error:
        raise UsageError(error.message, error.help) from None
    require_held(name, "the output")
    return name


def _shape(given: Any) -> Shape | None:
    if given is not None and not is_shape(given):
        raise UsageError(f"{given!r} is not a shape", "give sizes from 0 up, such as (4, 8)")
    return None if given is None else tuple(given)
