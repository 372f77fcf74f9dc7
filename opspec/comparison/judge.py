"""The verdicts on one case's outputs."""

import os
from collections.abc import Sequence

from opspec.comparison import hints
from opspec.comparison.expected import Case, Golden
from opspec.comparison.locate import Found
from opspec.comparison.pairs import Wanted, load_pair, load_wanted
from opspec.comparison.results import Output
from opspec.comparison.scan import scan
from opspec.comparison.sources import Source
from opspec.comparison.standards import Choice, faults
from opspec.errors import OpspecError, UsageError
from opspec.tensors.shapes import Shape

# Looking for swaps tries every pair, and an output list may be long.
_MOST_CROSS_CHECKED = 16


def judge_case(
    case: Case, found: Sequence[Found], choice: Choice, dtype: str | None, shape: Shape | None
) -> list[Output]:
    outputs = []
    suspects: dict[int, tuple[Wanted, Source]] = {}
    for index, (golden, source) in enumerate(zip(case.goldens, found, strict=True)):
        output = Output(
            case.name, golden.name, (), (), golden.dtype, golden.shape, golden.source.file
        )
        try:
            if isinstance(source, OpspecError):
                raise source
            output = output._replace(actual_file=source.file)
            wanted = load_wanted(golden, source, dtype, shape)
            suspects[index] = wanted, source
            output = _judge(output, golden, wanted, source, choice)
        except UsageError:
            raise
        except OpspecError as error:
            output = refused(output, error)
        if output.passed or len(suspects) > _MOST_CROSS_CHECKED:
            suspects.pop(index, None)
        outputs.append(output)

    inputs = {name: os.path.join(case.folder, file) for name, file in case.inputs.items()}
    for index, (wanted, source) in suspects.items():
        output = outputs[index]
        others = {outputs[at].name: other for at, (other, _) in suspects.items() if at != index}
        # Evidence from the other tensors is surer than the guesses that it replaces.
        if causes := tuple(
            hints.from_other_tensors(output, wanted, source, others, inputs, choice)
        ):
            outputs[index] = output._replace(hints=causes)
    return outputs


def refused(output: Output, error: OpspecError) -> Output:
    return output._replace(faults=(error.message,), hints=(error.help,) if error.help else ())


def _judge(
    output: Output, golden: Golden, wanted: Wanted, source: Source, choice: Choice
) -> Output:
    expected, actual = load_pair(wanted, source)
    stated = golden.entry.tolerance if golden.entry else None
    tolerance = choice.tolerance(wanted.dtype, stated._asdict() if stated else {})
    totals, bad = scan(expected, actual, tolerance)
    output = output._replace(
        faults=tuple(faults(tolerance, totals)),
        dtype=wanted.dtype,
        shape=expected.shape,
        tolerance=tolerance,
        totals=totals,
        bad=bad,
    )
    return output._replace(hints=tuple(hints.from_values(output)))
