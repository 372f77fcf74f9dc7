"""Tensors as a spec states them: variables for what varies, and for each SoC only what differs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opspec.emit.spec_types import Types, types_of
from opspec.emit.yaml_text import float32_data
from opspec.facts.formats import format_named
from opspec.model import Fill, Target, Tensor

Fields = dict[str, object]
_Column = tuple[str, ...]

_BUILT_IN: Fields = {
    "dtype": None,
    "format": "ND",
    "unknown_format": None,  # stands for the tensor's own format
    "bin_dtype": None,
    "bin_format": None,
    "optional": False,
    "dynamic": False,
    "virtual": False,
    "contiguous": None,
    "value_depend": None,
    "depend_scope": "all",
    "scalar": None,
    "to": None,
    "follow": None,
    "init_value": None,
    "shape_depends_on_compute": False,
    "version": 0,
    "comment": "",
}
_OFTEN_SHARED = ("format", "unknown_format", "contiguous")


class Entry:
    """One item of `inputs` or `outputs`."""

    def __init__(self, direction: str, name: str) -> None:
        self.direction = direction
        self.name = name
        self.socs: list[str] = []
        self.fields: Fields | None = None  # settled by the first SoC that has it


class Signature(NamedTuple):
    """One SoC's tensors, and the entry that each belongs to."""

    entries: list[Entry]
    tensors: tuple[Tensor, ...]


class Wording(NamedTuple):
    """A signature in a spec's terms."""

    types: Types
    fields: list[Fields]  # every field of every tensor
    variables: dict[tuple[Entry, str], str]  # by tensor and field


def merge_entries(entries: list[Entry], target: Target, socs: Sequence[str]) -> Signature:
    """Find a target's tensors among `entries`, inserting those that are new or out of order."""
    own = []
    for direction, tensors in (("inputs", target.inputs), ("outputs", target.outputs)):
        position = 0
        for tensor in tensors:
            later = (
                index
                for index in range(position, len(entries))
                if (entries[index].direction, entries[index].name) == (direction, tensor.name)
            )
            if (found := next(later, None)) is None:
                entries.insert(found := position, Entry(direction, tensor.name))
            entries[found].socs += socs
            own.append(entries[found])
            position = found + 1
    return Signature(own, target.tensors)


def word(signature: Signature, base: Wording | None) -> Wording:
    """Name the columns that vary, keeping the names of `base` wherever they still fit."""
    places: dict[_Column, list[tuple[Entry, str]]] = {}
    optional: set[tuple[Entry, str]] = set()  # a poor source of names
    for entry, tensor in zip(*signature, strict=True):
        for field, column in _columns(tensor):
            places.setdefault(column, []).append((entry, field))
            if tensor.optional:
                optional.add((entry, field))
    inherited = base.variables if base else {}
    varying = [column for column in places if len(set(column)) > 1]
    if not varying and places and len(first := next(iter(places))) > 1:
        varying = [first]  # every row is the same, and only a variable can repeat it

    variables: dict[tuple[Entry, str], str] = {}
    columns: dict[str, _Column] = {}
    for column in varying:
        known = Counter(inherited[place] for place in places[column] if place in inherited)
        free = (name for name, _ in known.most_common() if name not in columns)
        taken = {*columns, *inherited.values()}
        name = next(free, None) or _new_name(
            min(places[column], key=optional.__contains__), column, varying, taken
        )
        columns[name] = column
        variables.update(dict.fromkeys(places[column], name))
    # Narrowing a variable to one value is shorter than restating the tensors that use it.
    for column in (column for column in places if column not in varying):
        for place in (place for place in places[column] if place in inherited):
            if columns.setdefault(inherited[place], column) == column:
                variables[place] = inherited[place]

    fields = [_fields(entry, tensor, variables) for entry, tensor in zip(*signature, strict=True)]
    first_used = (
        variables[entry, field]
        for entry, tensor in zip(*signature, strict=True)
        for field, _ in _columns(tensor)
        if (entry, field) in variables
    )
    return Wording(types_of({name: columns[name] for name in first_used}), fields, variables)


def differences(
    signature: Signature, wording: Wording, inherited: Fields
) -> tuple[Fields, list[Fields]]:
    """The `tensor_defaults` to lay over `inherited`, and the fields that each tensor must add."""
    pairs = list(zip(signature.entries, wording.fields, strict=True))

    def needs(key: str, defaults: Fields) -> list[bool]:
        return [
            wanted[key] != _in_effect(key, entry.fields or {}, defaults, wanted)
            for entry, wanted in pairs
        ]

    defaults: Fields = {}
    for key in _OFTEN_SHARED if pairs else ():
        values = [wanted[key] for _, wanted in pairs]
        common = max(values, key=values.count)
        # Outputs mostly lack what all inputs have, and `null` on each would read badly.
        after = sum(needs(key, inherited | {key: common}))
        if after * 3 + 2 <= sum(needs(key, inherited)):
            defaults[key] = common
    needed = {key: needs(key, inherited | defaults) for key in _BUILT_IN}
    return defaults, [
        {key: value for key, value in wanted.items() if needed[key][index]}
        for index, wanted in enumerate(wording.fields)
    ]


def _in_effect(key: str, own: Fields, defaults: Fields, wanted: Fields) -> object:
    if key in own or key in defaults:
        return own[key] if key in own else defaults[key]
    return wanted["format"] if key == "unknown_format" else _BUILT_IN[key]


def _columns(tensor: Tensor) -> Iterator[tuple[str, _Column]]:
    yield "dtype", tensor.dtypes
    yield "format", tensor.formats
    if tensor.unknown_formats and len(tensor.unknown_formats) == len(tensor.dtypes):
        yield "unknown_format", tensor.unknown_formats
    if tensor.bin_dtypes:
        yield "bin_dtype", tensor.bin_dtypes
    if tensor.bin_formats:
        yield "bin_format", tensor.bin_formats


def _new_name(
    place: tuple[Entry, str], column: _Column, varying: list[_Column], taken: set[str]
) -> str:
    """T and F where there is one of each; otherwise named for a tensor that uses it."""
    entry, field = place
    is_dtype = column[0].islower()
    is_only = sum(other[0].islower() == is_dtype for other in varying) == 1
    name = "T" if is_dtype else "F"
    if not is_only or name in taken:
        name = entry.name.upper() + ("" if field == "dtype" else f"_{field.upper()}")
    if not name[0].isalpha() or format_named(name):
        name = f"T_{name}"
    if name in taken and entry.direction == "outputs":
        name += "_OUT"
    while name in taken:
        name += "_"
    return name


def _fields(entry: Entry, tensor: Tensor, variables: dict[tuple[Entry, str], str]) -> Fields:
    fields = _BUILT_IN | {
        "unknown_format": tensor.unknown_formats and list(tensor.unknown_formats),
        "contiguous": tensor.contiguous,
        "value_depend": tensor.value_depend,
        "depend_scope": tensor.depend_scope,
        "scalar": tensor.scalar,
        "to": tensor.to,
        "init_value": _init_value(tensor.init_value),
        "shape_depends_on_compute": tensor.shape_depends_on_compute,
        "version": tensor.version,
        "comment": tensor.comment,
    }
    for field, column in _columns(tensor):
        fields[field] = variables.get((entry, field), column[0])
    if tensor.presence != "required":
        fields[tensor.presence] = True
    if follow := tensor.follow:
        fields["follow"] = follow.input if follow.kind == "all" else follow._asdict()
    return fields


def _init_value(fills: tuple[Fill, ...]) -> object:
    if not fills or fills[0].type is None:
        return 0 if fills else None
    typed = [{"type": fill.type, "value": float32_data(fill.value)} for fill in fills]
    if fills[0].dtype is None:
        return typed[0]
    return [{"dtype": fill.dtype} | value for fill, value in zip(fills, typed, strict=True)]
