"""Plain data as YAML in the house style: a line for each thing, wrapped at 100 columns.

PyYAML's dumper cannot mix flow and block style by length, and follows YAML 1.1.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from opspec.model import shortest_float32

WIDTH = 100
_PLAIN = re.compile(r"[A-Za-z_][\w.]*(?:[ /-]\w[\w.]*)*", re.ASCII)
# Words that YAML 1.2, or the 1.1 of other tools, would not read as text.
_RESERVED = frozenset({"null", "true", "false", "yes", "no", "on", "off"})


def scalar(value: object) -> str:
    if isinstance(value, str):
        if _PLAIN.fullmatch(value) and value.lower() not in _RESERVED:
            return value
        return '"' + "".join(map(_escaped, value)) + '"'
    if isinstance(value, float):
        if not math.isfinite(value):
            return str(value).replace("inf", ".inf").replace("nan", ".nan")
        return re.sub(r"e\+?(-?)0*", r"e\1", repr(value))
    return "null" if value is None else str(value).lower()


def float32_data(value: object) -> object:
    """A float32, or nested tuples of them, with the fewest digits that keep it."""
    if isinstance(value, tuple):
        return list(map(float32_data, value))
    return shortest_float32(value) if isinstance(value, float) else value


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    if character.isprintable() and character != "\ufffd":
        return character
    code = ord(character)
    return {9: "\\t", 10: "\\n"}.get(code) or (
        f"\\u{code:04x}" if code < 65536 else f"\\U{code:08x}"
    )


def flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_flow_items(value)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_flow_items(value)) + "]"
    return scalar(value)


def _flow_items(value: Mapping[str, object] | Sequence[object]) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{scalar(key)}: {flow(item)}" for key, item in value.items()]
    return list(map(flow, value))


class Block(dict[str, object]):
    """A mapping that takes a line for each key even where one line would hold it."""


def block_lines(mapping: Mapping[str, object], indent: str = "") -> Iterator[str]:
    for key, value in mapping.items():
        lead = f"{indent}{scalar(key)}:"
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            yield lead
            for item in value:
                yield from _item_lines(item, indent + "  ")
        elif key == "rows" and isinstance(value, list):
            yield lead
            for row in value:
                yield from _wrapped(f"{indent}  - ", row, indent + "    ")
        elif isinstance(value, dict) and value and not _fits(lead, value):
            yield lead
            yield from block_lines(value, indent + "  ")
        else:
            yield from _wrapped(lead + " ", value, indent + "  ")


def _item_lines(item: Mapping[str, object], indent: str) -> Iterator[str]:
    is_flat = not isinstance(item, Block) and not any(isinstance(v, dict) for v in item.values())
    if _fits(indent + "-", item) or (
        is_flat and all(_fits(indent + k + ":    ", v) for k, v in item.items())
    ):
        yield from _wrapped(f"{indent}- ", item, indent + "  ")
    else:
        first, *rest = block_lines(item, indent + "  ")
        yield f"{indent}- {first.lstrip()}"
        yield from rest


def _fits(lead: str, value: object) -> bool:
    return not isinstance(value, Block) and len(lead) + 1 + len(flow(value)) <= WIDTH


def _wrapped(lead: str, value: object, indent: str) -> Iterator[str]:
    """A value in flow style, broken between its items."""
    text = flow(value)
    if len(lead + text) <= WIDTH or not isinstance(value, dict | list | tuple) or not value:
        yield lead + text
        return
    first, *items = _flow_items(value)
    line = lead + text[0] + first
    hanging = " " * (len(lead) + 1) if len(lead) < 20 else indent
    for item in items:
        if len(line) + len(item) + 3 > WIDTH:
            yield line + ","
            line = hanging + item
        else:
            line += ", " + item
    yield line + text[-1]
