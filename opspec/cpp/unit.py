"""A file with its headers and macros expanded, and the way back to where each part was written."""

from bisect import bisect_right
from typing import NamedTuple

from opspec.cpp.refusal import Refusal
from opspec.cpp.source import Directive, SourceFile
from opspec.findings import Span
from opspec.phrases import listed

# Every text starts and ends so, which lets the parser read any part of it as an initializer.
OPENING = b"int _=0;\n"
CLOSING = b"\n;"


class Extent(NamedTuple):
    file: SourceFile
    start: int
    end: int

    def span(self) -> Span:
        return self.file.span(self.start, self.end)


class Branch(NamedTuple):
    """One arm of an #if."""

    directive: Directive
    body: Extent
    active: bool

    def span(self) -> Span:
        return self.body.file.span(self.directive.start, self.directive.end)


class Conditional(NamedTuple):
    """The part of the text that an #if gave, or that a macro defined under it gave."""

    start: int
    end: int
    branches: list[Branch]
    doubts: list[Refusal]  # why no branch could be chosen


class MissingHeader(NamedTuple):
    name: str
    where: Extent
    candidates: tuple[str, ...]  # the files of that name, if there are several

    def choice_help(self) -> str:
        choices = listed(self.candidates, "or", 4)
        return f"{self.name} could be {choices}: pass -I with the folder of the right one"


class Unit:
    def __init__(self, main: SourceFile) -> None:
        self.main = main
        self.text = b""
        self.headers: dict[str, None] = {}
        self.missing: list[MissingHeader] = []
        self.conditionals: list[Conditional] = []
        self.hidden_lines: list[Span] = []
        self.tested_unknown_macro = False  # after a missing header, which might define it
        self.includes_math_h = False
        self.size = len(OPENING)
        self._pieces = [OPENING]
        self._starts = [0]
        # Per piece: where it was written, and the use of the macro that it came from, if any.
        self._origins: list[tuple[SourceFile, int, Extent | None]] = [(main, 0, Extent(main, 0, 0))]

    def append(self, code: bytes, file: SourceFile, offset: int, use: Extent | None = None) -> None:
        self._pieces.append(code)
        self._starts.append(self.size)
        self._origins.append((file, offset, use))
        self.size += len(code)

    def close(self) -> "Unit":
        self.text = b"".join([*self._pieces, CLOSING])
        return self

    def span(self, start: int, end: int) -> Span:
        """Text from a macro's body is shown where the macro is used."""
        index = bisect_right(self._starts, start) - 1
        file, offset, use = self._origins[index]
        if use:
            return use.span()
        offset = min(offset + start - self._starts[index], len(file.data))
        return file.span(offset, offset + min(end - start, len(self._pieces[index])))

    def extent(self, start: int, end: int, *, in_macros: bool = False) -> Extent | None:
        """Where some text was written, if both of its ends were written in one place."""
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, end - 1))
        file, offset, use = self._origins[first]
        last_file, last_offset, last_use = self._origins[last]
        if file is not last_file or use != last_use or (use and not in_macros):
            return None
        begins, ends = offset + start - self._starts[first], last_offset + end - self._starts[last]
        return Extent(file, begins, ends) if 0 <= begins < ends else None


def unit_of(code: bytes) -> Unit:
    """A unit for code that has no directives or macros."""
    unit = Unit(SourceFile("", code))
    unit.append(unit.main.code, unit.main, 0)
    return unit.close()
