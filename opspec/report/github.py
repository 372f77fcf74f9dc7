"""Workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Sequence

from opspec.findings import Finding
from opspec.paths import relative_path
from opspec.report.places import checkout_root, full_text, place
from opspec.terminal import printable
from opspec.tree import Tree

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(findings: Sequence[Finding], colour: bool, tree: Tree) -> str:
    root = checkout_root(findings)
    return "".join(_command(finding, root) for finding in findings)


def _command(finding: Finding, root: str) -> str:
    span = finding.span
    properties: dict[str, object] = {"file": relative_path(span.path, root)}
    if span.line:
        properties["line"] = span.line
    if span.line and span.column:
        properties |= {"col": span.column, "endColumn": span.column + span.length}
    properties["title"] = f"opspec ({finding.rule})"
    pairs = (f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    # The job's log shows only the message, so that gives the place again.
    message = f"{place(span, root)}: {full_text(finding, root)}".translate(_IN_MESSAGE)
    return printable(f"::{_COMMANDS[finding.severity]} {','.join(pairs)}::{message}\n")
