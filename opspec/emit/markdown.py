"""The tables that an op's README needs: tensors, attributes, and dtypes per SoC."""

import json
import re
from collections.abc import Iterable, Sequence

from opspec.facts.dtypes import BY_NUMBER
from opspec.model import Attr, AttrValue, Op, Target, Tensor, shortest_float32
from opspec.terminal import printable

# An underscore inside a word starts no emphasis, so names such as `y_out` stay readable.
MARKUP = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)([-+.)=])")


def markdown_text(op: Op, socs: Sequence[str] = ()) -> str:
    """The op on the given SoCs, each of which it must have; by default on all."""
    targets = [op.targets[soc] for soc in socs or op.targets]
    parts = [f"# {_text(op.name)}"]
    if op.summary:
        parts.append(_BLOCK_START.sub(r"\1\\\2", _text(op.summary)))
    parts += ["## Tensors", _tensor_table(targets)]
    if op.attrs:
        parts += ["## Attributes", _attr_table(op.attrs)]
    parts.append("## Dtypes by SoC")
    groups: dict[str, list[str]] = {}
    for target in targets:
        groups.setdefault(_row_table(target), []).append(target.soc)
    for table, names in groups.items():
        parts += [f"### {', '.join(map(_text, names))}", table]
    return "\n\n".join(parts) + "\n"


def _tensor_table(targets: Sequence[Target]) -> str:
    versions: dict[tuple[str, str], list[Tensor]] = {}
    for target in targets:
        for tensor in target.inputs:
            versions.setdefault((tensor.name, "input"), []).append(tensor)
    for target in targets:
        for tensor in target.outputs:
            versions.setdefault((tensor.name, "output"), []).append(tensor)
    rows = [
        (
            name,
            direction,
            _distinct(tensor.presence for tensor in tensors),
            _distinct(dtype for tensor in tensors for dtype in tensor.dtypes),
            _distinct(format for tensor in tensors for format in tensor.formats),
            next((tensor.comment for tensor in tensors if tensor.comment), ""),
        )
        for (name, direction), tensors in versions.items()
    ]
    return _described_table(("Name", "Direction", "Presence", "Dtypes", "Formats"), rows)


def _attr_table(attrs: Sequence[Attr]) -> str:
    rows = [
        (a.name, a.type, "optional" if a.optional else "required", _default(a), a.comment)
        for a in attrs
    ]
    return _described_table(("Name", "Type", "Presence", "Default"), rows)


def _default(attr: Attr) -> str:
    def spelt(value: AttrValue) -> str:
        if isinstance(value, tuple):
            return f"[{', '.join(map(spelt, value))}]"
        if isinstance(value, float):
            return repr(shortest_float32(value))
        if attr.default_names_dtype and value in BY_NUMBER:
            return f"{value} ({BY_NUMBER[int(value)].name})"
        return json.dumps(value, ensure_ascii=False)

    return "" if attr.default is None else spelt(attr.default)


def _row_table(target: Target) -> str:
    input_names = {tensor.name for tensor in target.inputs}
    header = [tensor.name for tensor in target.inputs] + [
        f"{tensor.name} (output)" if tensor.name in input_names else tensor.name
        for tensor in target.outputs
    ]
    rows = (
        [dtype if format == "ND" else f"{dtype} ({format})" for dtype, format in row]
        for row in dict.fromkeys(target.rows)
    )
    return _table(header, rows)


def _described_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Each row ends in a description. That column is left out if all are empty."""
    if any(row[-1] for row in rows):
        return _table([*header, "Description"], rows)
    return _table(header, (row[:-1] for row in rows))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    if not header:
        return "This op has no tensors."
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(_text, line))} |" for line in lines)


def _distinct(words: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(words))


def _text(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
