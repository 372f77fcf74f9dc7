"""Reads `<op>_binary.json`, the list of kernels to build for one SoC."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from opspec.companions.json_text import Key, children, extent_of, load_json, wrong_shape
from opspec.companions.source import Extent, Source
from opspec.findings import Span

Item = TypeVar("Item")

_FILE = '{"op_type": "Add", "op_list": [...]}'
_ENTRY = '{"bin_filename": "Add_float16", "inputs": [...], "outputs": [...]}'
_TENSOR = '{"name": "x", "index": 0, "dtype": "float16", "format": "ND", "paramType": "required"}'
_ATTR = '{"name": "axis", "dtype": "int", "value": null}'


class EntryTensor(NamedTuple):
    name: str
    number: str | None  # its `index`, which may be written as a number or a string
    dtypes: tuple[str, ...]  # its own, then those of `dtypeForBinQuery`
    formats: tuple[str, ...]  # likewise
    param_type: str | None
    in_list: bool  # wrapped in a list, as a dynamic tensor is
    any_format: bool  # FormatAgnostic
    by_width: bool  # DtypeByte


class EntryAttr(NamedTuple):
    name: str
    type: str  # as written


class Entry(NamedTuple):
    """One kernel. A tensor is None where the file has `null`."""

    bin_filename: str
    inputs: tuple[EntryTensor | None, ...]
    outputs: tuple[EntryTensor | None, ...]
    attrs: tuple[EntryAttr, ...]
    has_own_key: bool  # it gives a `simplified_key`


class BinaryJson(NamedTuple):
    source: Source
    document: dict[str, Any]  # as `json.loads` gives it
    op_type: str
    entries: tuple[Entry, ...]

    @property
    def has_own_keys(self) -> bool:
        """Whether the op finds its kernels by a lookup of its own, which rows do not describe."""
        return any(entry.has_own_key for entry in self.entries)

    def entry_extents(self) -> list[Extent]:
        text = self.source.text
        return list(children(text, extent_of(text, "op_list").start).values())

    def span(self, *keys: Key) -> Span:
        return self.source.span(extent_of(self.source.text, *keys))


class _WrongShape(Exception):
    """Raised at a bad value. Each level on the way out puts its own key in front."""

    def __init__(self, expected: str, example: str, *keys: Key) -> None:
        self.expected, self.example, self.keys = expected, example, keys


def parse_binary_json(source: Source) -> BinaryJson:
    """Raises Malformed."""
    document = load_json(source)
    try:
        op_type = _text(document, "op_type", _FILE)
        if "op_list" not in document:
            raise _WrongShape("a list", _FILE, "op_list")
        return BinaryJson(source, document, op_type, _each(_entry, document, "op_list", _FILE))
    except _WrongShape as wrong:
        raise wrong_shape(source, wrong.keys, wrong.expected, wrong.example) from None


def _entry(value: Any) -> Entry:
    return Entry(
        _text(value, "bin_filename", _ENTRY),
        _each(_tensor, value, "inputs", _ENTRY),
        _each(_tensor, value, "outputs", _ENTRY),
        _each(_attr, value, "attrs", f"[{_ATTR}]"),
        bool(value.get("simplified_key")),
    )


def _tensor(value: Any) -> EntryTensor | None:
    if in_list := type(value) is list:
        value = value[0] if value else None
    if value is None:
        return None
    return EntryTensor(
        _text(value, "name", _TENSOR),
        str(value["index"]) if "index" in value else None,
        _served(value, "dtype", "dtypeForBinQuery"),
        _served(value, "format", "formatForBinQuery"),
        _text(value, "paramType", _TENSOR) if "paramType" in value else None,
        in_list,
        value.get("format_match_mode") == "FormatAgnostic",
        value.get("dtype_match_mode") == "DtypeByte",
    )


def _served(tensor: dict[str, Any], key: str, further_key: str) -> tuple[str, ...]:
    own = _text(tensor, key, _TENSOR)
    if (further := tensor.get(further_key)) is None:
        return (own,)
    if type(further) is not list or not all(type(value) is str for value in further):
        raise _WrongShape("a list of strings", f'["{own}"]', further_key)
    return (own, *further)


def _attr(value: Any) -> EntryAttr:
    return EntryAttr(_text(value, "name", _ATTR), _text(value, "dtype", _ATTR))


def _text(holder: Any, key: str, example: str) -> str:
    if type(holder) is not dict:
        raise _WrongShape("an object", example)
    if type(value := holder.get(key)) is not str:
        raise _WrongShape("a string", example, key)
    return value


def _each(read: Callable[[Any], Item], holder: Any, key: str, example: str) -> tuple[Item, ...]:
    if (values := holder.get(key)) is None:
        return ()
    if type(values) is not list:
        raise _WrongShape("a list", example, key)
    items: list[Item] = []
    try:
        for value in values:
            items.append(read(value))
    except _WrongShape as wrong:
        wrong.keys = (key, len(items), *wrong.keys)
        raise
    return tuple(items)
