"""Checks on brackets, which place a fault better than the parser does, and shield it."""

import re
from collections.abc import Iterator
from itertools import accumulate

from opspec.cpp.source import SourceFile
from opspec.cpp.syntax.nodes import Node

# The parser recurses in C, so far deeper nesting could crash the process.
MAX_BRACKET_DEPTH = 256

_OTHER_BYTES = bytes(set(range(256)) - set(b"([{}])"))
_STEPS = bytes.maketrans(b"([{}])", b"\x01\x01\x01\xff\xff\xff")
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}


def too_deep(text: bytes) -> Node | None:
    if _depth(text) <= MAX_BRACKET_DEPTH:
        return None
    depth = 0  # again, with no brackets from literals
    for bracket in _brackets(text):
        depth = depth + 1 if bracket[0] in _CLOSERS else max(depth - 1, 0)
        if depth > MAX_BRACKET_DEPTH:
            return Node("too deep", *bracket.span())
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
