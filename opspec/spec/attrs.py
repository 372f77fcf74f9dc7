"""From a spec's attributes, and values for them, to the model."""

import math

from opspec.facts.dtypes import DTYPES, dtype_named
from opspec.model import BLANK_VALUES, Attr, AttrValue, float32
from opspec.rules.definitions import INVALID_DEFAULT
from opspec.spec.document import ABSENT, Node
from opspec.spec.names import described, first_of_each, suggest

_WANTED = {
    "bool": "true or false",
    "int": "a whole number or a dtype's name",
    "float": "a number",
    "str": "text, in quotes if it looks like a number, a boolean or null",
}


def read_attrs(attrs: Node) -> tuple[Attr, ...]:
    names = first_of_each((attr["name"] for attr in attrs), "attribute")
    entries = (name.parent or ABSENT for name in names.values())
    return tuple(_attr(entry) for entry in entries if entry["type"])


def _attr(entry: Node) -> Attr:
    kind, default = entry["type"].value, entry["default"]
    optional = entry["optional"].value if entry["optional"] else bool(default)
    blank = BLANK_VALUES[kind] if optional else None
    return Attr(
        name=entry["name"].value,
        type=kind,
        optional=optional,
        default=attr_value(default, kind) if default else blank,
        version=int(entry["version"].value or 0),
        comment=entry["comment"].value or "",
        default_names_dtype=kind == "int" and isinstance(default.value, str),
        span=entry["name"].span,
    )


def attr_value(node: Node, kind: str) -> AttrValue:
    """A node's value as an attribute type. A value that does not fit is reported."""
    value = node.value
    if kind.startswith("list_"):
        if isinstance(value, list):
            return tuple(attr_value(item, kind.removeprefix("list_")) for item in node)
        likely = f"[{node.text}]" if value is not None and node.text else None
        suggest(node, INVALID_DEFAULT, f"{described(node)} is not a list", likely, "write `[...]`")
    elif (kind, type(value)) in (("bool", bool), ("str", str)):
        return value  # type: ignore[no-any-return]
    elif kind == "int" and isinstance(value, str) and value in DTYPES:
        return DTYPES[value].number
    elif kind == "int" and type(value) is int:
        if -(2**63) <= value < 2**63:
            return value
        help = f"an int lies between {-(2**63)} and {2**63 - 1}"
        node.report(INVALID_DEFAULT, f"{described(node)} does not fit in 64 bits", help)
    elif kind == "float" and type(value) in (int, float):
        return _float(node)
    else:
        likely = dtype_named(node.text) if kind == "int" else None
        if kind == "str" and node.text:
            likely = f'"{node.text}"'
        message = f"{described(node)} is not {'an' if kind == 'int' else 'a'} {kind}"
        suggest(node, INVALID_DEFAULT, message, likely, f"write {_WANTED[kind]}")
    return 0


def _float(node: Node) -> float:
    rounded = float32(node.value)
    if math.isinf(rounded) and "inf" not in node.text.lower():
        help = "the largest float32 is 3.4028235e38; write `.inf` for infinity"
        node.report(INVALID_DEFAULT, f"{described(node)} is too large for a float32", help)
    elif rounded == 0 and node.value != 0:
        help = "the smallest float32 above 0 is 1e-45"
        node.report(INVALID_DEFAULT, f"{described(node)} is 0 as a float32", help)
    return rounded
