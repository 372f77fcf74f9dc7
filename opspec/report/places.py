"""What the formats for CI services share: paths from the repository's root, and fingerprints."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Sequence

from opspec.findings import Finding, Span
from opspec.paths import relative_path, repository_root
from opspec.report.identity import identity
from opspec.terminal import printable


def checkout_root(findings: Sequence[Finding]) -> str:
    """The repository that we run in, or else the one that the findings are in."""
    first = os.path.dirname(findings[0].span.path) if findings else "."
    here = repository_root(".")
    if here and not relative_path(first or ".", here).startswith(".."):
        return here
    return repository_root(first) or os.getcwd()


def place(span: Span, root: str) -> str:
    path = relative_path(span.path, root)
    return f"{path}:{span.line}" if span.line else path


def full_text(finding: Finding, root: str) -> str:
    """All that a finding says, for a service that shows one text at one place."""
    lines = [finding.message]
    lines += (f"{place(other.span, root)}: {other.label}" for other in finding.related)
    if finding.help:
        lines.append(f"help: {finding.help}")
    return printable("\n".join(lines))


def fingerprints(findings: Sequence[Finding], root: str) -> list[str]:
    """One for each finding, all different, and the same after lines have moved."""
    seen: Counter[str] = Counter()
    prints = []
    for finding in findings:
        key = json.dumps(identity(finding, root).fault)
        seen[key] += 1
        prints.append(hashlib.sha256(f"{key}{seen[key]}".encode()).hexdigest()[:32])
    return prints
