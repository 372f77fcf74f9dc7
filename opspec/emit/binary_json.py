"""<op>_binary.json: the kernels to prebuild for one SoC, by the vendor's recipe."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from opspec.model import BLANK_VALUES, Attr, Op, Target, Tensor

Json = dict[str, Any]


def binary_json_text(op: Op, target: Target) -> str:
    return _document(op.name, list(entries(op, target)))


def entries(op: Op, target: Target) -> Iterator[Json]:
    """One entry per row. Optional tensors are not in a kernel's key, so they tell none apart."""
    keyed = [index for index, tensor in enumerate(target.tensors) if not tensor.optional]
    first_rows: dict[tuple[tuple[str, str], ...], int] = {}
    for number, row in enumerate(target.rows or [()]):
        first_rows.setdefault(tuple(row[index] for index in keyed), number)
    for number in first_rows.values():
        entry = plain_entry(op, target, number)
        yield entry | {"bin_filename": f"{op.name}_{digest(op.name, entry)}"}


def plain_entry(op: Op, target: Target, row: int) -> Json:
    """The entry for one row, with no name yet."""
    entry = {
        "bin_filename": "",
        "inputs": _tensors(target.inputs, row),
        "outputs": _tensors(target.outputs, row),
    }
    return entry | {"attrs": list(map(attr_json, op.attrs))} if op.attrs else entry


def digest(op_name: str, entry: Json) -> str:
    """The hash in an entry's `bin_filename`."""
    text = _document(op_name, [entry | {"bin_filename": ""}])
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def attr_json(attr: Attr) -> Json:
    blank = ((),) if attr.type == "list_list_int" else BLANK_VALUES[attr.type]
    return {"name": attr.name, "dtype": attr.type, "value": blank}


def _tensors(tensors: Sequence[Tensor], row: int) -> list[Json | list[Json]]:
    items: list[Json | list[Json]] = []
    for index, tensor in enumerate(tensors):
        item = {
            "name": tensor.name,
            "index": index,
            "dtype": tensor.dtypes[row],
            "format": tensor.formats[row],
            "paramType": "optional" if tensor.optional else tensor.presence,
            "shape": [-2],
            "format_match_mode": "FormatAgnostic",
        }
        items.append([item] if tensor.presence == "dynamic" else item)
    return items


def _document(op_name: str, op_list: list[Json]) -> str:
    return json.dumps({"op_type": op_name, "op_list": op_list}, indent=2)
