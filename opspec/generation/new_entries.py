"""Entries of a binary.json for the rows that none serves, each made from its nearest neighbour."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

from opspec.companions.binary_json import BinaryJson
from opspec.companions.coverage import coverage, key_positions
from opspec.emit.binary_json import Json
from opspec.facts.dtypes import DTYPES
from opspec.facts.formats import PLAIN_FORMATS
from opspec.generation.entry_names import EntryNames
from opspec.generation.entry_shapes import SIDES, dtype_of, tensors_of
from opspec.model import Op, Target

_MOST_COMPARED = 256
_Key = tuple[str | None, ...]
"""The dtypes of the tensors by which a kernel is looked up."""


class NewEntry(NamedTuple):
    value: Json
    neighbour: int  # the entry that it was made from
    after: int  # the entry that it follows; -1 for none


def new_entries(file: BinaryJson, op: Op, target: Target) -> Iterator[NewEntry]:
    """For a file that has entries, all of which fit the target."""
    old: list[Json] = file.document["op_list"]
    positions = key_positions(target)
    missing_rows, spare_entries = coverage(file.entries, target)
    by_key: dict[_Key, list[int]] = {}
    for number in sorted(set(range(len(old))) - set(spare_entries)) or range(len(old)):
        tensors = tensors_of(old[number])
        by_key.setdefault(tuple(dtype_of(tensors[at]) for at in positions), []).append(number)
    rows_by_key: dict[_Key, list[int]] = {}
    for row, cells in enumerate(target.rows):
        rows_by_key.setdefault(tuple(cells[at][0] for at in positions), []).append(row)

    names, tied = EntryNames(op.name, old), _attrs_naming_dtypes(old)
    neighbours = _Neighbours(list(by_key))
    missing, served, after = set(missing_rows), set(), -1
    for key, rows in rows_by_key.items():
        after = by_key[key][-1] if key in by_key else after
        if rows[0] not in missing:
            continue
        # A neighbour may come in variants, for each format or value of an attribute.
        for number in by_key[neighbours.nearest(key)]:
            entry = _for_row(old[number], target, _nearest_row(old[number], target, rows), tied)
            if (identity := _identity(entry)) not in served:
                served.add(identity)
                entry["bin_filename"] = names.claim(entry, old[number])
                yield NewEntry(entry, number, after)


class _Neighbours:
    """Finds the key most like a new one, without comparing it with each of thousands."""

    def __init__(self, keys: Sequence[_Key]) -> None:
        self._keys = keys
        self._known = [set(column) for column in zip(*keys, strict=True)]
        self._groups: dict[tuple[bool, ...], dict[_Key, list[_Key]]] = {}

    def nearest(self, key: _Key) -> _Key:
        """It should differ only where `key` has a dtype that is new to its tensor."""
        familiar = tuple(dtype in known for dtype, known in zip(key, self._known, strict=True))
        if familiar not in self._groups:
            groups = self._groups[familiar] = {}
            for other in self._keys:
                groups.setdefault(tuple(compress(other, familiar)), []).append(other)
        group = self._groups[familiar].get(tuple(compress(key, familiar)), self._keys)
        return max(group[:_MOST_COMPARED], key=lambda other: sum(map(_dtype_likeness, key, other)))


@cache
def _dtype_likeness(dtype: str | None, other: str | None) -> int:
    if dtype == other or dtype not in DTYPES or other not in DTYPES:
        return 8 * (dtype == other)
    same_family = ("float" in dtype) == ("float" in other)
    same_width = DTYPES[dtype].bits == DTYPES[other].bits
    return 2 * same_family + same_width


def _nearest_row(neighbour: Json, target: Target, rows: Sequence[int]) -> int:
    """Of rows with equal key dtypes, the one with the neighbour's formats and optional dtypes."""
    pairs = [
        (own, given)
        for own, given in zip(target.tensors, tensors_of(neighbour), strict=True)
        if given
    ]

    def likeness(row: int) -> tuple[int, int]:
        return (
            sum(own.formats[row] == given["format"] for own, given in pairs),
            sum(_dtype_likeness(own.dtypes[row], dtype_of(given)) for own, given in pairs),
        )

    return max(rows, key=likeness)


def _for_row(neighbour: Json, target: Target, row: int, tied: dict[str, int]) -> Json:
    entry: Json = json.loads(json.dumps(neighbour))
    items = [item for side in SIDES for item in entry.get(side) or ()]
    for own, item in zip(target.tensors, items, strict=True):
        for tensor in item if isinstance(item, list) else [item]:
            if isinstance(tensor, dict):
                _set_cell(tensor, "dtype", own.dtypes[row], own.bin_dtypes and own.bin_dtypes[row])
                _set_cell(
                    tensor, "format", own.formats[row], own.bin_formats and own.bin_formats[row]
                )
    for attr in entry.get("attrs") or ():
        if attr["name"] in tied:
            attr["value"] = DTYPES[target.tensors[tied[attr["name"]]].dtypes[row]].number
    return entry


def _set_cell(tensor: Json, key: str, value: str, for_query: Any) -> None:
    old = tensor.get(key)
    # A plain format in a file, such as NCHW, may stand for a row's ND.
    if old == value or (key == "format" and value == "ND" and old in PLAIN_FORMATS):
        return
    tensor[key] = value
    if tensor.get(f"ori_{key}") == old:
        tensor[f"ori_{key}"] = value
    if tensor.get(f"{key}ForBinQuery"):
        tensor[f"{key}ForBinQuery"] = [value, for_query or value]


def _attrs_naming_dtypes(old: Sequence[Json]) -> dict[str, int]:
    """Attributes such as `dst_type`, whose value is always the number of one tensor's dtype."""
    subjects: dict[str, set[int]] = {}
    values: dict[str, set[Any]] = {}
    for entry in old:
        numbers = [
            DTYPES[d].number if d in DTYPES else -1 for d in map(dtype_of, tensors_of(entry))
        ]
        for attr in entry.get("attrs") or ():
            value = attr["value"] if type(attr.get("value")) is int else None
            fitting = {position for position, number in enumerate(numbers) if number == value}
            subjects.setdefault(attr["name"], fitting).intersection_update(fitting)
            values.setdefault(attr["name"], set()).add(value)
    return {
        name: max(positions)
        for name, positions in subjects.items()
        if positions
        and (len(values[name]) > 1 or ("type" in name.lower() and 0 not in values[name]))
    }


def _identity(entry: Json) -> str:
    """Equal for entries that the runtime could not tell apart."""
    tensors = [
        tensor | {"dtype": DTYPES[tensor["dtype"]].bits}
        if tensor and tensor.get("dtype_match_mode") == "DtypeByte" and tensor["dtype"] in DTYPES
        else tensor
        for tensor in tensors_of(entry)
    ]
    return json.dumps([tensors, entry.get("attrs")])
