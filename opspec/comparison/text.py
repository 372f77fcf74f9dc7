"""The report for a person."""

import itertools
import math
from collections.abc import Iterator, Sequence

from opspec.comparison.results import LAST_POWER, BadElements, Bin, Element, Number, Output
from opspec.comparison.standards import STANDARDS, Tolerance, Totals, percent
from opspec.phrases import counted
from opspec.tensors.shapes import shape_text
from opspec.terminal import one_line, paint, table

_HISTOGRAM_ROWS = 8
_BAR = 24
_INDENT = " " * 6
# Enough to tell any two values of the dtype apart.
_DIGITS = {"float32": 9, "complex64": 9, "double": 17, "complex128": 17}


def render(outputs: Sequence[Output], colour: bool = False) -> str:
    lines: list[str] = []
    for output in outputs:
        heading, *rest = describe(output, colour)
        if lines and lines[-1] and not output.passed:
            lines.append("")
        lines += [heading, *(_INDENT + line if line else "" for line in rest)]
        if not output.passed:
            lines.append("")
    if lines and lines[-1]:
        lines.append("")
    return "\n".join([*lines, paint(summary(outputs), "bold", colour), ""])


def summary(outputs: Sequence[Output]) -> str:
    failed = [output for output in outputs if not output.passed]
    cases = len({output.case for output in outputs})
    if not failed:
        within = f" in {cases:,} cases" if cases > 1 else ""
        return f"{counted(len(outputs), 'output')} passed{within}."
    within = f", in {len({out.case for out in failed}):,} of {cases:,} cases" if cases > 1 else ""
    return f"{len(failed):,} of {counted(len(outputs), 'output')} failed{within}."


def title(output: Output) -> str:
    return one_line(f"{output.case}: {output.name}" if output.case else output.name)


def describe(output: Output, colour: bool = False) -> Iterator[str]:
    """A heading, then the lines that go below it."""
    verdict = paint("ok  ", "green", colour) if output.passed else paint("FAIL", "red", colour)
    parts = [verdict, paint(title(output), "bold", colour)]
    if output.dtype and output.shape is not None:
        parts.append(f"{output.dtype} {shape_text(output.shape)}")
    if output.passed and output.tolerance and output.totals:
        parts.append(_margin(output.tolerance, output.totals))
    yield "  ".join(parts)

    yield from map(one_line, output.faults)
    if not output.passed:
        facts = (
            ("expected", output.expected_file),
            ("actual", output.actual_file),
            ("standard", output.tolerance and _settings(output.tolerance)),
        )
        yield from table([(f"{key}:", value) for key, value in facts if value]).splitlines()
    if output.bad and output.totals and (output.hints or not output.passed):
        yield from _details(output, output.bad, output.totals, colour)
    for hint in output.hints:
        label = paint("note" if output.passed else "help", "yellow", colour)
        yield f"{label}: {one_line(hint)}"


def _margin(tolerance: Tolerance, totals: Totals) -> str:
    if not totals.size:
        return "empty"
    if not totals.outside and not totals.max_error:
        return "equal"
    if totals.mean_error is not None:
        return f"relative error: mean {totals.mean_error:.3g}, largest {totals.max_error:.3g}"
    outside = f", {totals.outside:,} outside the tolerance" if totals.outside else ""
    return f"largest error {totals.max_error:.3g}{outside}"


def _settings(tolerance: Tolerance) -> str:
    names = STANDARDS[tolerance.standard]
    settings = (f"{name.replace('_', ' ')} {getattr(tolerance, name):.3g}" for name in names)
    return ", ".join([tolerance.standard, *settings])


def _details(output: Output, bad: BadElements, totals: Totals, colour: bool) -> Iterator[str]:
    if output.passed:
        yield from _location(bad, totals, colour)
        return
    digits = _DIGITS.get(output.dtype or "", 5)
    rows = [_row(element, digits) for element in bad.worst]
    worst = table([("worst at", "expected", "actual", "error", "ulp"), *rows]).splitlines()
    if totals.size == 1:
        yield from ("", *worst)
    else:
        yield from ("", *_location(bad, totals, colour), "", *worst)
        yield from ("", *_histogram(bad, totals).splitlines())
    if output.hints:
        yield ""


def _location(bad: BadElements, totals: Totals, colour: bool) -> Iterator[str]:
    place = f"offset {bad.first:,}" if bad.total == 1 else f"offsets {bad.first:,} to {bad.last:,}"
    yield (
        f"{bad.total:,} of {totals.size:,} bad ({percent(bad.total / totals.size)}): "
        f"{paint(bad.where, 'bold', colour)}, {place}"
    )
    cells = ("." if not share else "#" if share >= 0.5 else "+" for share in bad.strip)
    runs = ("".join(run) for _, run in itertools.groupby(cells))
    yield f"|{''.join(paint(run, 'dim' if '.' in run else 'red', colour) for run in runs)}|"


def _row(element: Element, digits: int) -> tuple[str, ...]:
    if element.expected != element.actual:  # a golden that is more precise needs more
        while _number(element.expected, digits) == _number(element.actual, digits) and digits < 17:
            digits += 1
    return (
        shape_text(element.position),
        _number(element.expected, digits),
        _number(element.actual, digits),
        _number(element.error, 3),
        f"{element.ulp:,.0f}" if 10 <= element.ulp < 1e6 else f"{element.ulp:.3g}",
    )


def _number(value: Number, digits: int) -> str:
    return str(value) if isinstance(value, int) else f"{value:.{digits}g}"


def _histogram(bad: BadElements, totals: Totals) -> str:
    about = "~" if bad.estimated else ""
    rows = [("in tolerance", "", totals.size - bad.total)]
    rows += [(label, about, count) for label, count in _merged(bad.histogram)]
    rows += [("inf or NaN", "", totals.stray)]
    most = max(count for _, _, count in rows)
    room = max(len("elements"), len(f"{about}{most:,}"))
    cells = [
        (label, f"{mark}{count:,}".rjust(room), "#" * math.ceil(_BAR * count / most))
        for label, mark, count in rows
        if count
    ]
    return table([("error in ulp", "elements".rjust(room), ""), *cells])


def _merged(bins: Sequence[Bin]) -> Iterator[tuple[str, int]]:
    """The bins, joined until they fit in a few rows."""
    finite = [(round(math.log2(most)), count) for most, count in bins if most < math.inf]
    step = next(
        step
        for step in itertools.count(1)
        if len({-(-power // step) for power, _ in finite}) <= _HISTOGRAM_ROWS
    )
    for _, group in itertools.groupby(finite, key=lambda item: -(-item[0] // step)):
        powers, counts = zip(*group, strict=True)
        low = f"{_power(powers[0] - 1)} to " if powers[0] else "up to "
        yield low + _power(powers[-1]), sum(counts)
    yield from ((f"above 2^{LAST_POWER}", count) for most, count in bins if most == math.inf)


def _power(power: int) -> str:
    return str(2**power) if power <= 16 else f"2^{power}"
