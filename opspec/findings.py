"""What a check reports, and where."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class Span(NamedTuple):
    """Part of one line. Lines and columns count characters from 1; line 0 is the whole file."""

    path: str
    line: int = 0
    column: int = 0
    length: int = 1


NOWHERE = Span("")


class Related(NamedTuple):
    """A second place that explains a finding."""

    span: Span
    label: str


class Finding(NamedTuple):
    rule: str
    severity: Severity
    message: str
    help: str
    span: Span
    op: str | None = None
    soc: str | None = None
    related: tuple[Related, ...] = ()
    label: str = ""  # printed beside the carets
    replacement: str | None = None  # text that would mend the span
    about: tuple[str, ...] = ()  # a baseline's key for it; by default, what the message quotes


class Rule(NamedTuple):
    """A kind of finding, with the text that `opspec explain` and docs/rules.md show."""

    name: str
    severity: Severity
    summary: str
    why: str
    example: str

    def at(
        self,
        span: Span,
        message: str,
        help: str,
        *,
        op: str | None = None,
        soc: str | None = None,
        related: Iterable[Related] = (),
        label: str = "",
        replacement: str | None = None,
        about: Iterable[str] = (),
    ) -> Finding:
        return Finding(
            self.name,
            self.severity,
            message,
            help,
            span,
            op,
            soc,
            tuple(related),
            label,
            replacement,
            tuple(about),
        )


def in_reading_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sort by file and position, and drop exact repeats."""
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.span[:3], finding.rule))


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def span_at(path: str, text: str, offset: int, length: int = 1) -> Span:
    """The span that starts at a character offset into a file's text."""
    line = text.count("\n", 0, offset) + 1
    return Span(path, line, offset - text.rfind("\n", 0, offset), length)
