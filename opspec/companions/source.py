"""A companion's text, and places in it."""

from typing import NamedTuple

from opspec.findings import Finding, Span, span_at
from opspec.rules.companions import MALFORMED_COMPANION
from opspec.tree import Tree

MAX_SHORT_FILE_CHARACTERS = 2**20  # a prototype or a simplified_key.ini


class Extent(NamedTuple):
    """Character offsets into `Source.text`, as in a slice."""

    start: int
    end: int


class Word(NamedTuple):
    text: str
    extent: Extent


class Source(NamedTuple):
    path: str
    text: str  # from `Tree.text`: no BOM, and line ends as saved

    def at(self, extent: Extent) -> str:
        return self.text[extent.start : extent.end]

    def span(self, extent: Extent) -> Span:
        """The first line of an extent."""
        first_line = self.at(extent).partition("\n")[0].rstrip()
        return span_at(self.path, self.text, extent.start, len(first_line) or 1)

    def require_short(self) -> None:
        if len(self.text) > MAX_SHORT_FILE_CHARACTERS:
            raise self.malformed(
                Extent(0, 1),
                f"this file is longer than the limit of {MAX_SHORT_FILE_CHARACTERS:,} characters",
                "give each op a file of its own",
            )

    def malformed(self, extent: Extent, message: str, help: str) -> "Malformed":
        return Malformed(MALFORMED_COMPANION.at(self.span(extent), message, help))


class Malformed(Exception):
    """A reader could not make sense of its file."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding


def read_source(path: str, tree: Tree) -> Source:
    """Raises UnreadableFile or Malformed."""
    source = Source(path, tree.text(path))
    lines = source.text.rstrip()
    if "\0" in lines:
        raise source.malformed(
            Extent(0, 1), "this file holds NUL bytes, as UTF-16 does", "save it as UTF-8"
        )
    if "\r" in lines and "\n" not in lines:
        raise source.malformed(
            Extent(0, 1),
            "the lines of this file end in a bare CR, so it reads as one long line",
            "save it with LF line ends",
        )
    return source


def trimmed(text: str, start: int, end: int) -> Word:
    """Part of a text, less the white space around it."""
    start = end - len(text[start:end].lstrip())
    word = text[start:end].rstrip()
    return Word(word, Extent(start, start + len(word)))
