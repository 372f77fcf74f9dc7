"""What `show` prints: the op by SoC matrix, and one op's signature and rows."""

from collections.abc import Sequence

from opspec.emit.yaml_text import float32_data, flow
from opspec.facts.dtypes import BY_NUMBER
from opspec.facts.socs import SOCS
from opspec.model import Attr, Op, Target, Tensor
from opspec.phrases import counted, listed
from opspec.terminal import one_line, table


def matrix_text(ops: Sequence[Op], socs: Sequence[str] = ()) -> str:
    """A line for each op, with its number of rows on each SoC."""
    in_use = {soc for op in ops for soc in (*op.targets, *op.conditional_socs)}
    columns = socs or [soc for soc in SOCS if soc in in_use] + sorted(in_use - SOCS.keys())

    def cell(op: Op, soc: str) -> str:
        if soc not in op.targets:
            return "#if" if soc in op.conditional_socs else "-"
        return counted(len(op.targets[soc].rows), "row") + " (#if)" * (soc in op.conditional_socs)

    lines = [[op.name, *(cell(op, soc) for soc in columns)] for op in ops]
    return table([["op", *columns], *lines]) + "\n"


def signature_text(op: Op, socs: Sequence[str] = ()) -> str:
    title = f"{op.name}: {op.summary}" if op.summary else op.name
    parts = [f"{one_line(title)}\n{one_line(op.span.path)}:{op.span.line}"]
    if op.attrs:
        parts.append(table([["attribute", "type", "", "default"], *map(_attr_cells, op.attrs)]))
    for group in op.alike_targets(socs):
        names = listed(t.soc + " (under #if)" * (t.soc in op.conditional_socs) for t in group)
        parts.append(f"On {one_line(names)}:\n{_rows_table(group[0])}")
    return "\n\n".join(parts) + "\n"


def op_data(op: Op, socs: Sequence[str] = ()) -> dict[str, object]:
    """The same for JSON. A default is text, as in the tables, since JSON has no inf."""

    def tensor(t: Tensor) -> dict[str, object]:
        return {"name": t.name, "presence": t.presence, "dtypes": t.dtypes, "formats": t.formats}

    return {
        "op": op.name,
        "summary": op.summary or None,
        "path": op.span.path,
        "attrs": [
            {"name": a.name, "type": a.type, "optional": a.optional, "default": _default(a)}
            for a in op.attrs
        ],
        "socs": {
            soc: {"inputs": list(map(tensor, t.inputs)), "outputs": list(map(tensor, t.outputs))}
            for soc, t in op.targets.items()
            if not socs or soc in socs
        },
    }


def _default(attr: Attr) -> str | None:
    return None if attr.default is None else flow(float32_data(attr.default))


def _attr_cells(attr: Attr) -> list[str]:
    default = _default(attr) or ""
    if attr.default_names_dtype and type(attr.default) is int and attr.default in BY_NUMBER:
        default += f" ({BY_NUMBER[attr.default].name})"
    return [attr.name, attr.type, "optional" if attr.optional else "required", default]


def _rows_table(target: Target) -> str:
    """The tensors, each with a letter for its column of the rows; equal columns share one."""
    columns = {(t.dtypes, t.formats): None for t in target.tensors}
    varying = [column for column in columns if len(set(zip(*column, strict=True))) > 1]
    labels = {column: f"T{i}" if varying[1:] else "T" for i, column in enumerate(varying, 1)}
    tensors = [
        [
            direction,
            t.name,
            labels.get((t.dtypes, t.formats)) or _cell(t.dtypes[0], t.formats[0]),
            "" if t.presence == "required" else t.presence,
        ]
        for direction, group in (("input", target.inputs), ("output", target.outputs))
        for t in group
    ]
    if not varying:
        return table(tensors, "  ")
    cells = zip(*(map(_cell, *column) for column in varying), strict=True)
    rows = [[str(number), *row] for number, row in enumerate(cells, 1)]
    return f"{table(tensors, '  ')}\n\n{table([['row', *labels.values()], *rows], '  ')}"


def _cell(dtype: str, layout: str) -> str:
    return dtype if layout == "ND" else f"{dtype}/{layout}"
