"""A header's code without its comments and directives, at unchanged offsets."""

import re
from functools import partial
from typing import NamedTuple

from opspec.companions.source import Extent, Source

LITERAL = r""""(?:[^"\\\n]|\\.)*+"?|(?<![0-9])'(?:[^'\\\n]|\\.)*+'?"""
_COMMENT_OR_LITERAL = re.compile(rf"//[^\n]*|/\*.*?(?:\*/|\Z)|{LITERAL}|\\\r?\n", re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*+#[ \t]*+(\w*)[ \t]*+(\w*)([^\n]*)", re.MULTILINE)


class Header(NamedTuple):
    uncommented: str  # directives are still there
    code: str  # directives are a bare `#`, and `#if 0` blocks are blank
    macros: dict[str, Extent]  # the body of each object-like macro


def parse_header(source: Source) -> Header:
    """Raises Malformed."""
    text = _COMMENT_OR_LITERAL.sub(partial(_blank_unless_literal, source), source.text)
    macros: dict[str, Extent] = {}
    pieces: list[str] = []
    done = 0
    disabled = 0  # how many conditionals deep, counted from an `#if 0`
    for directive in _DIRECTIVE.finditer(text):
        keyword, word, rest = directive.groups()
        before = text[done : directive.start()]
        pieces.append(" " * len(before) if disabled else before)
        certain = bool(disabled)
        if keyword.startswith("if") and (disabled or (word == "0" and not rest.strip())):
            disabled, certain = disabled + 1, True
        elif disabled and (keyword == "endif" or (disabled == 1 and keyword.startswith("el"))):
            disabled -= 1
        elif keyword == "define" and not disabled and not rest.startswith("("):
            macros[word] = Extent(*directive.span(3))
        pieces.append(("" if certain else "#").ljust(len(directive[0])))
        done = directive.end()
    return Header(text, "".join(pieces) + text[done:], macros)


def _blank_unless_literal(source: Source, found: re.Match[str]) -> str:
    if found[0].startswith("/*") and not found[0].endswith("*/", 2):
        raise source.malformed(
            Extent(found.start(), found.start() + 2),
            "this comment is never closed",
            "add the missing `*/`; the file may have been cut short",
        )
    return found[0] if found[0][0] in "\"'" else " " * len(found[0])
