"""What `diff` found, to paste into a pull request."""

import re
from collections.abc import Sequence

from opspec.emit.markdown import MARKUP
from opspec.findings import Finding, Severity
from opspec.report.changes import change_counts, is_change
from opspec.report.places import checkout_root, place
from opspec.terminal import one_line
from opspec.tree import Tree

_HEADINGS: dict[Severity | None, str] = {
    None: "Not compared",
    "error": "Breaking",
    "warning": "Breaking for some callers",
    "note": "Compatible",
}
# A code span shows as it is, and an @ would notify someone.
_CODE_OR_MARKUP = re.compile(rf"(?<!`)(`[^`]+`)(?!`)|@|{MARKUP.pattern}")


def render(findings: Sequence[Finding], colour: bool, tree: Tree) -> str:
    root = checkout_root(findings)
    blocks = [f"### Operators: {change_counts(findings)}"]
    for severity, heading in _HEADINGS.items():
        if items := [_item(found, root) for found in findings if _section(found) == severity]:
            blocks += [f"#### {heading}", "\n".join(items)]
    return "\n\n".join(blocks) + "\n"


def _section(finding: Finding) -> Severity | None:
    return finding.severity if is_change(finding) else None


def _item(finding: Finding, root: str) -> str:
    where = _text(f"`{place(finding.span, root)}`")
    lines = [f"- **{finding.rule}**: {_text(finding.message)} ({where})"]
    if finding.help:
        lines.append(f"  - help: {_text(finding.help)}")
    return "\n".join(lines)


def _text(text: str) -> str:
    return _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", one_line(text))
