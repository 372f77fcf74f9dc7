"""What `opspec run` prints: the row that matched, and a line for each output."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from opspec.phrases import counted, listed
from opspec.runner.attributes import as_typed
from opspec.runner.call import Call, Tensors
from opspec.runner.core import Runner
from opspec.runner.names import flattened, members
from opspec.runner.statistics import statistics
from opspec.tensors.dtypes import dtype_name
from opspec.tensors.shapes import shape_text
from opspec.terminal import one_line, paint, table


class Summary(NamedTuple):
    op: str
    soc: str
    row: int  # from 1
    rows: int
    inputs: list[dict[str, Any]]
    attrs: Mapping[str, Any]
    outputs: list[dict[str, Any]]
    nan_reason: str | None


def summarise(runner: Runner, call: Call, outputs: Tensors) -> Summary:
    def described(role: Mapping[str, Any], tensors: Tensors) -> list[dict[str, Any]]:
        return [
            {
                "name": own_name,
                "dtype": dtype_name(array.dtype),
                "format": role[name].formats[call.row],
                "shape": array.shape,
            }
            for name, own_name, array in members(tensors)
        ]

    results = described(runner.rows.outputs, outputs)
    for result, array in zip(results, flattened(outputs).values(), strict=True):
        result |= statistics(array)._asdict()
    return Summary(
        runner.op.name,
        runner.target.soc,
        call.row + 1,
        len(runner.rows.all),
        described(runner.rows.inputs, call.inputs),
        {name: as_typed(value) for name, value in call.attrs.items()},
        results,
        runner.reference().explain_nan(call) if any(each["nan"] for each in results) else None,
    )


def summary_text(summary: Summary, colour: bool) -> str:
    title = paint(one_line(f"{summary.op} on {summary.soc}"), "bold", colour)
    parts = [f"{title}, row {summary.row} of {summary.rows}"]
    if summary.inputs:
        lines = [(t["name"], shape_text(t["shape"]), _dtype_text(t)) for t in summary.inputs]
        parts.append(_table(("input", "shape", "dtype"), lines, colour))
    if summary.attrs:
        values = [(name, _attribute_text(value)) for name, value in summary.attrs.items()]
        parts.append(_table(("attribute", "value"), values, colour))
    figures = ("min", "max", "mean", "inf", "nan")
    results = [
        (t["name"], shape_text(t["shape"]), _dtype_text(t), *(_number(t[key]) for key in figures))
        for t in summary.outputs
    ]
    parts.append(_table(("output", "shape", "dtype", *figures[:-1], "NaN"), results, colour))
    if spoilt := [t for t in summary.outputs if t["nan"]]:
        where = listed(f"{counted(t['nan'], 'element')} of `{t['name']}`" for t in spoilt)
        warning = (
            f"{paint('warning', 'yellow', colour)}: the result holds NaN, in {one_line(where)}"
        )
        parts.append(warning + (f"\nnote: {one_line(why)}" if (why := summary.nan_reason) else ""))
    return "\n\n".join(parts)


def _table(heading: tuple[str, ...], lines: list[Any], colour: bool) -> str:
    first, _, rest = table([heading, *lines]).partition("\n")
    return f"{paint(first, 'dim', colour)}\n{rest}".rstrip()


def _dtype_text(tensor: Mapping[str, str]) -> str:
    return tensor["dtype"] + ("" if tensor["format"] == "ND" else f" {tensor['format']}")


def _attribute_text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_attribute_text, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value) or '""'


def _number(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.6g}"
