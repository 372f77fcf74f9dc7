"""Pieces of C++ source: literals that keep their value, and comments that stay comments."""

import math
import re
from collections.abc import Iterable, Sequence

from opspec.facts.dtypes import BY_NUMBER, DTYPES
from opspec.model import Attr, AttrValue, shortest_float32
from opspec.terminal import printable

LINE_WIDTH = 120
INDENT = "    "
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_COMMENT_MARK = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)")


def dtype_text(dtype: str, prefix: str = "ge::") -> str:
    return prefix + DTYPES[dtype].cpp


def format_text(format: str, prefix: str = "ge::") -> str:
    return f"{prefix}FORMAT_{format}"


def string_text(text: str) -> str:
    def escaped(character: str) -> str:
        if character in _ESCAPES or character.isprintable():
            return _ESCAPES.get(character, character)
        # Octal, since a hex escape would swallow any digit that follows.
        return "".join(f"\\{byte:03o}" for byte in character.encode("utf-8", "surrogateescape"))

    return '"' + re.sub(r"(?<=\?)\?", r"\\?", "".join(map(escaped, text))) + '"'  # no trigraphs


def value_text(value: AttrValue) -> str:
    if isinstance(value, tuple):
        return "{" + ", ".join(map(value_text, value)) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return string_text(value)
    if isinstance(value, float):
        return _float_text(value)
    if value == -(2**63):
        return "INT64_MIN"  # its digits alone fit no signed type
    return f"{value}UL" if value >= 2**63 else str(value)


def default_text(attr: Attr, prefix: str = "ge::") -> str:
    """An attribute's default, or nothing if it has none."""
    if attr.default_names_dtype and isinstance(attr.default, int) and attr.default in BY_NUMBER:
        return prefix + BY_NUMBER[attr.default].cpp
    return "" if attr.default is None else value_text(attr.default)


def _float_text(value: float) -> str:
    if math.isnan(value):
        return "std::numeric_limits<float>::quiet_NaN()"
    if math.isinf(value):
        return f"{'-' * (value < 0)}std::numeric_limits<float>::infinity()"
    return f"{shortest_float32(value)!r}f"


def standard_includes(code: str) -> list[str]:
    """The include lines for what this module's literals and the named lists use."""
    needs = {"<cstdint>": "INT64_MIN", "<limits>": "std::numeric_limits", "<vector>": "std::vector"}
    return [f"#include {header}" for header, name in needs.items() if name in code]


def block_comment(text: str) -> list[str]:
    if not text.strip():
        return []
    lines = (_COMMENT_MARK.sub(" ", printable(line)) for line in text.strip().splitlines())
    return ["/**", *(f" * {line}".rstrip() for line in lines), " */"]


def wrapped(opening: str, items: Sequence[str], closing: str) -> list[str]:
    """A list between `opening` and `closing`, in as few lines as fit."""
    whole = opening + ", ".join(items) + closing
    if len(whole) <= LINE_WIDTH or not items:
        return [whole]
    margin = opening[: len(opening) - len(opening.lstrip())] + INDENT
    lines = [opening, margin]
    for item in [*(f"{item}," for item in items[:-1]), items[-1] + closing]:
        if lines[-1] == margin:
            lines[-1] += item
        elif len(lines[-1]) + 1 + len(item) <= LINE_WIDTH:
            lines[-1] += f" {item}"
        else:
            lines.append(margin + item)
    return lines


def paragraphs(*blocks: Iterable[str]) -> list[str]:
    """The blocks of lines that are not empty, with a blank line between them."""
    return [line for block in map(list, blocks) if block for line in ("", *block)][1:]
