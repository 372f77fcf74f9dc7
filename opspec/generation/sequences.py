"""Changing a comma-separated list in source text, in the layout that it already has."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from opspec.emit.cpp_text import LINE_WIDTH
from opspec.generation.edits import Edit, line_end, line_start, margin_at, newline_at

Offsets = tuple[int, int]
Item = int | bytes
"""The index of an item that stays, or the text of a new one."""

_COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
_PLAIN_BREAK = re.compile(rb",[ \t]*\r?\n[ \t]*")
_PLAIN_GAP = re.compile(rb"[ \t]*,[ \t]*")


def alignment(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[int | None]:
    """For each new value, the index of the old one that it continues. Indices only rise."""
    unmatched, to_come = Counter(old), Counter(new)
    indices: list[int | None] = []
    index = 0
    for value in new:
        # Pass over old values that the rest of the new list has no use for.
        while index < len(old) and old[index] != value and unmatched[value]:
            if to_come[old[index]] >= unmatched[old[index]]:
                break
            unmatched[old[index]] -= 1
            index += 1
        to_come[value] -= 1
        if index < len(old) and old[index] == value:
            indices.append(index)
            unmatched[value] -= 1
            index += 1
        else:
            indices.append(None)
    return indices


@dataclass
class _Piece:
    text: bytes
    gap: bytes  # what follows it, up to the next item or the closing brace
    new: bool = False


class _Layout:
    """How a list is set out."""

    def __init__(self, data: bytes, items: Sequence[Offsets], gaps: Sequence[bytes]) -> None:
        first = items[0][0]
        self.newline = newline_at(data, first)
        self.head = data[line_start(data, first) : first]
        is_continued = data.endswith(b"\\" + self.newline, 0, line_start(data, first))
        if is_continued or self.head.lstrip().startswith(b"#"):
            self.newline = b" \\" + self.newline  # in a macro
        inner = gaps[:-1]
        plain = Counter(gap for gap in inner if _PLAIN_GAP.fullmatch(gap))
        self.separator = min(plain, key=len, default=b", ")  # longer ones are padding

        lines = [0]
        for gap in inner:
            lines.append(lines[-1] + (b"\n" in gap))
        counts = Counter(lines)
        self.on_line = [counts[line] for line in lines]
        self.wraps = len(counts) > 1 or (b"\n" in gaps[-1] and not self.head.strip())
        self.per_line = max(counts.values())

        # Where lines of this list are overlong already, its author does not wrap at our width.
        starts = {line: start for line, (start, _) in zip(lines, items, strict=True)}.values()
        longest = max(line_end(data, start) - line_start(data, start) for start in starts)
        self.width = max(longest, LINE_WIDTH) if self.wraps or longest <= LINE_WIDTH else None
        if len(counts) > 1:
            self.margin = margin_at(data, items[-1][0])
        else:
            self.margin = re.sub(rb"[^\t]", b" ", self.head)

    def fills_lines(self, run: Sequence[bytes]) -> bool:
        return self.wraps and len(run) % self.per_line == 0

    @property
    def line_break(self) -> bytes:
        return b"," + self.newline + self.margin


def relisted(data: bytes, items: Sequence[Offsets], closing: int, wanted: Sequence[Item]) -> Edit:
    """Makes the list of `items`, whose brace closes at `closing`, into `wanted`."""
    gaps = [data[end:start] for (_, end), (start, _) in pairwise([*items, (closing, closing)])]
    layout = _Layout(data, items, gaps)
    runs: dict[int, list[bytes]] = {}  # new items, by the index of the old one before them
    before = -1
    for item in wanted:
        if isinstance(item, int):
            before = item
        else:
            runs.setdefault(before, []).append(item)

    kept = {item for item in wanted if isinstance(item, int)}
    pieces = _run(runs.get(-1, []), layout, layout.fills_lines(runs.get(-1, [])))
    for index, ((start, end), gap) in enumerate(zip(items, gaps, strict=True)):
        is_last = index == len(items) - 1
        if index not in kept:
            if pieces:
                _drop(pieces[-1], gap, is_last)
            continue
        pieces.append(_Piece(data[start:end], gap))
        if texts := runs.get(index):
            # Several short runs widen a grid by a column; a lone one leaves it as wide as it is.
            spills = len(runs) == 1 and layout.on_line[index] + len(texts) > layout.per_line
            own_line = (is_last or b"\n" in gap) and (
                layout.fills_lines(texts) or (layout.wraps and is_last and spills)
            )
            run = _run(texts, layout, own_line)
            _attach(pieces[-1], run, layout, is_last, own_line)
            pieces += run
    _punctuate(pieces)
    _wrap(pieces, layout, line_end(data, closing) - closing)
    return Edit(items[0][0], closing, b"".join(piece.text + piece.gap for piece in pieces))


def _run(texts: Sequence[bytes], layout: _Layout, own_lines: bool) -> list[_Piece]:
    pieces = [_Piece(text, layout.separator, new=True) for text in texts]
    for piece in pieces[layout.per_line - 1 :: layout.per_line] if own_lines else ():
        piece.gap = layout.line_break
    return pieces


def _attach(
    old: _Piece, run: Sequence[_Piece], layout: _Layout, is_last: bool, own_line: bool
) -> None:
    """Puts a run of new items after an old one, which keeps any comment on its line."""
    rest_of_line, below = _split(old.gap)
    commented = b"/" in rest_of_line
    if below is not None and (own_line or commented):
        comma = b"," if b"," in _masked(rest_of_line) else b""
        run[-1].gap = comma + layout.newline + below
        old.gap = rest_of_line + b"\n" + layout.margin
    elif commented and not is_last:
        run[-1].gap = layout.separator
    else:
        run[-1].gap = old.gap
        old.gap = layout.line_break if own_line and is_last else layout.separator


def _drop(before: _Piece, gap: bytes, is_last: bool) -> None:
    """Of the gaps on either side of a removed item, the one that ends a line or the list stays."""
    rest_of_line, below = _split(before.gap)
    if is_last and below is not None and b"/" in rest_of_line:
        before.gap = rest_of_line + b"\n" + (_split(gap)[1] or b"")
    elif is_last or below is None:
        before.gap = gap


def _masked(gap: bytes) -> bytes:
    return _COMMENT.sub(lambda comment: b"/" * len(comment[0]), gap)


def _split(gap: bytes) -> tuple[bytes, bytes | None]:
    """A gap up to the end of its first line, and what follows if it goes on."""
    end = _masked(gap).find(b"\n")
    return (gap, None) if end < 0 else (gap[:end], gap[end + 1 :])


def _punctuate(pieces: Sequence[_Piece]) -> None:
    """Gaps have been cut and joined, so see that one comma parts each item from the next."""
    for piece in pieces:
        while (masked := _masked(piece.gap)).count(b",") > 1:
            extra = masked.index(b",")
            piece.gap = piece.gap[:extra] + piece.gap[extra + 1 :]
        if b"," not in masked and piece is not pieces[-1]:
            piece.gap = b"," + piece.gap


def _wrap(pieces: Sequence[_Piece], layout: _Layout, tail: int) -> None:
    """Breaks the lines that new items have made too long. A short remainder joins the next line."""
    if layout.width is None:
        return
    column, grown, spilt = len(layout.head), False, False
    for piece, following in pairwise(pieces):
        column += len(piece.text)
        grown = grown or piece.new
        if spilt and _PLAIN_BREAK.fullmatch(piece.gap):
            if column - len(layout.margin) < (layout.width - len(layout.margin)) / 2:
                piece.gap = layout.separator
            spilt = False
        if b"\n" in piece.gap:
            column, grown, spilt = len(piece.gap.rpartition(b"\n")[2]), False, False
            continue
        column += len(piece.gap)
        ends_list = following is pieces[-1] and b"\n" not in following.gap
        after = len(following.gap) + tail if ends_list else 1
        overlong = column + len(following.text) + after > layout.width
        if (grown or following.new) and overlong and _PLAIN_GAP.fullmatch(piece.gap):
            piece.gap, column, spilt = layout.line_break, len(layout.margin), True
