"""Findings for a person: the source line, the word at fault, and the repair."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from opspec.findings import Finding, Span
from opspec.report.concise import STYLES, heading, location
from opspec.terminal import one_line, paint, printable, width
from opspec.tree import Tree, UnreadableFile

_LONGEST_EXCERPT = 160  # characters; a minified JSON file is one line


def render(findings: Sequence[Finding], colour: bool, tree: Tree) -> str:
    writer = _Writer(colour, tree)
    return "".join("\n".join(writer.lines(finding)) + "\n\n" for finding in findings)


class _Writer:
    def __init__(self, colour: bool, tree: Tree) -> None:
        self.colour = colour
        self.margin = 1

        @lru_cache(maxsize=16)
        def source_lines(path: str) -> list[str]:
            try:
                return tree.text(path).split("\n")
            except UnreadableFile:
                return []

        self.source_lines = source_lines

    def lines(self, finding: Finding) -> Iterator[str]:
        spans = [finding.span, *(related.span for related in finding.related)]
        self.margin = len(str(max(span.line for span in spans)))
        label = finding.label
        if label.startswith("in ") and finding.op and finding.op not in label:
            label += f" of {finding.op}"
        yield heading(finding, self.colour)
        yield self._pointer("-->", finding.span)
        yield from self._excerpt(finding.span, "^", label, STYLES[finding.severity])
        for span, label in finding.related:
            excerpt = list(self._excerpt(span, "-", label, "blue"))
            yield self._pointer(":::", span) + ("" if excerpt else f": {one_line(label)}")
            yield from excerpt
        if finding.help:
            yield f"{paint('help', 'green', self.colour)}: {printable(finding.help)}"
        if finding.replacement is not None:
            yield from self._excerpt(finding.span, "~", "", "green", finding.replacement)

    def _pointer(self, arrow: str, span: Span) -> str:
        return f"{' ' * self.margin}{paint(arrow, 'blue', self.colour)} {location(span)}"

    def _gutter(self, number: object = "") -> str:
        return paint(f"{number:>{self.margin}} |", "blue", self.colour)

    def _excerpt(
        self, span: Span, mark: str, label: str, style: str, replacement: str | None = None
    ) -> Iterator[str]:
        lines = self.source_lines(span.path) if span.line else []
        if not 0 < span.line <= len(lines):
            return
        line, start = lines[span.line - 1].rstrip(), max(span.column - 1, 0)
        before, word = line[:start], line[start : start + span.length][:_LONGEST_EXCERPT]
        after = line[start + len(word) :]
        if len(line) > _LONGEST_EXCERPT:
            before = before if len(before) <= 80 else "..." + before[-60:]
            after = after if len(after) <= 80 else after[:60] + "..."
        before, word, after = map(one_line, (before, replacement or word, after))
        marks = paint(
            f"{mark * max(width(word), 1)} {one_line(label)}".rstrip(), style, self.colour
        )
        yield self._gutter()
        yield f"{self._gutter(span.line)} {before}{word}{after}".rstrip()
        yield f"{self._gutter()} {' ' * width(before)}{marks}"
