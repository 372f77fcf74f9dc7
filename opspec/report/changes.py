"""Counting what `diff` found, in words."""

from collections import Counter
from collections.abc import Sequence

from opspec.findings import SEVERITIES, Finding, Severity
from opspec.phrases import counted, listed
from opspec.rules.changes import UNCOMPARED
from opspec.rules.files import NO_DEFINITIONS

_CHANGE_WORDS: dict[Severity, tuple[str, str]] = {
    "error": ("breaking change", "breaking changes"),
    "warning": ("change that breaks some callers", "changes that break some callers"),
    "note": ("compatible change", "compatible changes"),
}


def is_change(finding: Finding) -> bool:
    """False for what kept `diff` from comparing."""
    return finding.rule not in (UNCOMPARED.name, NO_DEFINITIONS.name)


def change_counts(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings if is_change(finding))
    unread = len(findings) - counts.total()
    totals = [
        counted(counts[level], *_CHANGE_WORDS[level]) for level in SEVERITIES if counts[level]
    ]
    if unread:
        totals.insert(0, f"{counted(unread, 'fault')} in the way of comparing")
    return listed(totals) or "no change for callers"
