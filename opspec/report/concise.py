"""One line for each finding, as compilers print them."""

from collections.abc import Sequence

from opspec.findings import Finding, Span
from opspec.terminal import one_line, paint
from opspec.tree import Tree

STYLES = {"error": "red", "warning": "yellow", "note": "blue"}


def render(findings: Sequence[Finding], colour: bool, tree: Tree) -> str:
    return "".join(_line(finding, colour) for finding in findings)


def location(span: Span) -> str:
    return one_line(f"{span.path}:{span.line}:{span.column}" if span.line else span.path)


def heading(finding: Finding, colour: bool) -> str:
    kind = paint(f"{finding.severity}[{finding.rule}]", STYLES[finding.severity], colour)
    return f"{kind}: {paint(one_line(finding.message), 'bold', colour)}"


def _line(finding: Finding, colour: bool) -> str:
    others = "".join(f" ({one_line(r.label)}: {location(r.span)})" for r in finding.related)
    help = f"; {one_line(finding.help)}" if finding.replacement else ""
    return f"{location(finding.span)}: {heading(finding, colour)}{others}{help}\n"
