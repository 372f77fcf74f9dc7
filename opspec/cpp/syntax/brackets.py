"""Checks on brackets, which place a fault better than the parser does, and shield it."""

import re
from collections.abc import Iterator
from itertools import accumulate

from opspec.cpp.source import SourceFile
from opspec.cpp.syntax.nodes import Node

# The parser recurses in C, so far deeper nesting could crash the process.
MAX_BRACKET_DEPTH = 256
# It keeps every reading of a `<`, `(` or `*` open until the statement ends, at a cost in memory.
MAX_AMBIGUOUS_SIGNS = 10_000

_OTHER_BYTES = bytes(set(range(256)) - set(b"([{}])"))
_PLAIN_BYTES = bytes(set(range(256)) - set(b"<(*;"))
_STEPS = bytes.maketrans(b"([{}])", b"\x01\x01\x01\xff\xff\xff")
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}


def beyond_the_parser(text: bytes) -> Node | None:
    """A fault that is past one of the limits above."""
    return _too_deep(text) or _too_long(text)


def _too_long(text: bytes) -> Node | None:
    if max(map(len, text.translate(None, _PLAIN_BYTES).split(b";"))) <= MAX_AMBIGUOUS_SIGNS:
        return None
    count = 0  # again, with no signs from literals
    for sign in re.finditer(rb"[<(*;]", SourceFile("", text).mask):
        count = 0 if sign[0] == b";" else count + 1
        if count > MAX_AMBIGUOUS_SIGNS:
            message = (
                f"this statement has more than the limit of {MAX_AMBIGUOUS_SIGNS:,} "
                "`<`, `(` and `*` signs"
            )
            return Node("over limit", *sign.span(), (message, "split it into several"))
    return None


def _too_deep(text: bytes) -> Node | None:
    if _depth(text) <= MAX_BRACKET_DEPTH:
        return None
    depth = 0  # again, with no brackets from literals
    for bracket in _brackets(text):
        depth = depth + 1 if bracket[0] in _CLOSERS else max(depth - 1, 0)
        if depth > MAX_BRACKET_DEPTH:
            message = f"brackets nest deeper than the limit of {MAX_BRACKET_DEPTH}"
            return Node("over limit", *bracket.span(), (message, "close them, or name the parts"))
    return None


def _depth(text: bytes) -> int:
    depths = list(accumulate(memoryview(text.translate(_STEPS, _OTHER_BYTES)).cast("b"), initial=0))
    return max(depths) - min(depths)


def mismatch(text: bytes) -> Node | None:
    opened: list[re.Match[bytes]] = []
    for bracket in _brackets(text):
        if bracket[0] in _CLOSERS:
            opened.append(bracket)
        elif opened and _CLOSERS[opened[-1][0]] == bracket[0]:
            opened.pop()
        elif opened and (opened[-1][0] != b"{" or any(each[0] == b"(" for each in opened[-2:])):
            break
        else:
            return Node(
                "unbalanced", *bracket.span(), f"this `{bracket[0].decode()}` closes nothing"
            )
    if not opened:
        return None
    return Node(
        "unbalanced", *opened[-1].span(), f"this `{opened[-1][0].decode()}` is never closed"
    )


def _brackets(text: bytes) -> Iterator[re.Match[bytes]]:
    return re.finditer(rb"[][(){}]", SourceFile("", text).mask)
