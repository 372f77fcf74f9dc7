"""Reads `<op>_simplified_key.ini`, which sets how an op's kernels are looked up."""

import re
from typing import NamedTuple

from opspec.companions.source import Extent, Source, Word

# The build reads it with a line-by-line search, so any other line is as good as a comment.
_SECTION_OR_KEY = re.compile(r"^[ \t]*+(?:\[([^\]\n]*+)\]|([\w.-]++)[ \t]*+=)", re.MULTILINE)


class Section(NamedTuple):
    name: Word
    keys: list[Word]


class SimplifiedKey(NamedTuple):
    source: Source
    sections: tuple[Section, ...]


def parse_simplified_key(source: Source) -> SimplifiedKey:
    """Raises Malformed."""
    source.require_short()
    sections: list[Section] = []
    for line in _SECTION_OR_KEY.finditer(source.text):
        if line[1] is not None:
            sections.append(Section(Word(line[1], Extent(*line.span(1))), []))
        elif sections:
            sections[-1].keys.append(Word(line[2], Extent(*line.span(2))))
    return SimplifiedKey(source, tuple(sections))
