"""One C++ file: its comments, directives and positions."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from opspec.cpp.refusal import Refusal, over_limit
from opspec.findings import Span

MAX_UNIT_BYTES = 4 * 2**20

_BOM = b"\xef\xbb\xbf"
# Each branch starts with a literal byte, which lets the search skip ahead quickly.
_NOT_CODE = re.compile(
    rb"//(?:[^\\\n]++|\\[ \t]*\r?\n|\\)*+"
    rb"|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
    rb'|"(?:(?<=R")([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)|(?:[^"\\\n]++|\\\r\n|\\.)*+"?)'
    rb"|'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.){1,12}'"
    rb"|\\[ \t]*\r?\n",
    re.DOTALL,
)
_TRAILING_BACKSLASH = re.compile(rb"\\(?<=[\x80-\xff]\\)[ \t]*\r?\n[ \t]*([^\s/])")
_DIRECTIVE = re.compile(rb"#[ \t]*(\w*)[^\n]*")


class Directive(NamedTuple):
    name: bytes
    start: int
    rest: int  # just after the name
    end: int


class SourceFile:
    """`code` and `mask` are as long as `data`, so one offset serves all three."""

    def __init__(self, path: str, data: bytes) -> None:
        if len(data) > MAX_UNIT_BYTES:
            raise too_large(Span(path, 1, 1))
        self.path = path
        self.data = data
        self._lines = re.sub(rb"\r(?!\n)", b"\n", data) if b"\r" in data else data
        code = bytearray(self._lines)
        if data.startswith(_BOM):
            code[:3] = b"   "
        mask = code[:]
        self.comments: list[tuple[int, int]] = []
        for match in _NOT_CODE.finditer(self._lines):
            start, end = match.span()
            if data[start] in b"\"'":
                mask[start + 1 : end - 1] = b" " * (end - start - 2)
                continue
            code[start:end] = mask[start:end] = b" " * (end - start)
            if data[start] == ord("/"):
                self.comments.append((start, end - (data[end - 1] == ord("\r"))))
        self.code = bytes(code)  # comments and line splices are blank
        self.mask = bytes(mask)  # and so are the insides of literals

    @cached_property
    def directives(self) -> list[Directive]:
        mask = self.mask
        return [
            Directive(match[1], match.start(), match.end(1), match.end())
            for match in _DIRECTIVE.finditer(mask)
            if not mask[mask.rfind(b"\n", 0, match.start()) + 1 : match.start()].strip()
        ]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", decoded(self.mask)))

    @cached_property
    def hidden_lines(self) -> list[Span]:
        """Code that a comment runs on into, since its last character ends in the byte of `\\`."""
        spans = []
        for start, end in self.comments:
            match = _TRAILING_BACKSLASH.search(self._lines, start, end)
            if match and self.data.startswith(b"//", start):
                last = decoded(self.data[start : match.start()])[-1]
                if not last.isprintable():  # half a character, and not UTF-8 before a real `\\`
                    spans.append(self.span(*match.span(1)))
        return spans

    def arguments_of(self, macro: bytes) -> list[str]:
        """The first argument of each use of a macro, active or not, outside any directive."""
        uses = re.finditer(rb"(?m)^[ \t]*#.*|\b%s\s*\(\s*(\w*)" % macro, self.mask)
        return [decoded(use[1]) for use in uses if use[1] is not None]

    @cached_property
    def _line_starts(self) -> list[int]:
        lengths = [len(line) + 1 for line in self._lines.split(b"\n")]
        starts = list(accumulate(lengths, initial=0))
        starts[0] = len(_BOM) if self.data.startswith(_BOM) else 0
        return starts

    def span(self, start: int, end: int) -> Span:
        """Cut at the end of its first line."""
        starts = self._line_starts
        line = max(bisect_right(starts, start), 1)
        column = len(decoded(self.data[starts[line - 1] : start])) + 1
        text = self.code[start : min(end, starts[line] - 1)].rstrip()
        return Span(self.path, line, column, len(decoded(text)) or 1)


def too_large(span: Span | None = None) -> Refusal:
    message = f"this file and its headers are larger than the limit of {MAX_UNIT_BYTES >> 20} MiB"
    return over_limit(message, "move the definition to a file of its own", span)


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def excerpt(code: bytes, most: int = 60) -> str:
    """Code on one short line, for a message."""
    text = " ".join(decoded(code[: most * 20]).split())
    return text if len(text) <= most else text[: most - 3] + "..."
