"""Edits to a file's bytes. Nothing is decoded, so any encoding and BOM stay as they are."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_BLANKS = re.compile(rb"[ \t]*")
_ONLY_COMMENT = re.compile(rb"\s*(//.*|/\*((?!\*/).)*\*/\s*)?")


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


def applied(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Insertions at one place keep their order."""
    pieces, done = [], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [data[done:start], text]
        done = max(done, end)
    return b"".join([*pieces, data[done:]])


def line_start(data: bytes, offset: int) -> int:
    return data.rfind(b"\n", 0, offset) + 1


def line_end(data: bytes, offset: int) -> int:
    """Where the line's text stops, before any CR or LF."""
    end = data.find(b"\n", offset)
    if end < 0:
        return len(data)
    return end - 1 if end > offset and data[end - 1 : end] == b"\r" else end


def newline_at(data: bytes, offset: int) -> bytes:
    """The line ending in use there: a file may mix them."""
    end = data.find(b"\n", offset)
    if end < 0:
        end = data.rfind(b"\n")
    return b"\r\n" if end > 0 and data[end - 1 : end] == b"\r" else b"\n"


def margin_at(data: bytes, offset: int) -> bytes:
    """The indentation of the line."""
    blanks = _BLANKS.match(data, line_start(data, offset))
    return blanks[0] if blanks else b""


def starts_line(data: bytes, offset: int) -> bool:
    return not data[line_start(data, offset) : offset].strip()


def encoded(text: str, newline: bytes = b"\n") -> bytes:
    return text.encode("utf-8", "surrogateescape").replace(b"\n", newline)


def lines_after(data: bytes, offset: int, lines: Sequence[str]) -> Edit:
    """New lines after the code that ends at `offset`, which keeps any comment beside it."""
    end = line_end(data, offset)
    where = end if _ONLY_COMMENT.fullmatch(data, offset, end) else offset
    text = "".join(f"\n{line}" for line in lines)
    return Edit(where, where, encoded(text, newline_at(data, offset)))


def removal(data: bytes, start: int, end: int) -> Edit:
    """Takes out some code, and its lines if it has them to itself."""
    stop = line_end(data, end)
    if not (starts_line(data, start) and _ONLY_COMMENT.fullmatch(data, end, stop)):
        return Edit(start, end, b"")
    return Edit(line_start(data, start), data.find(b"\n", stop) + 1 or stop, b"")


def lines_before(data: bytes, offset: int, lines: Sequence[str]) -> Edit:
    """New lines above the one that holds `offset`."""
    start = line_start(data, offset)
    text = "".join(f"{line}\n" for line in lines)
    return Edit(start, start, encoded(text, newline_at(data, offset)))


def common_length(old: Sequence[object], new: Sequence[object]) -> int:
    """How far the two are alike from their start."""
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))
