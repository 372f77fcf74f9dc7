"""A GitLab Code Quality report."""

import json
from collections.abc import Sequence

from opspec.findings import Finding
from opspec.paths import relative_path
from opspec.report.places import checkout_root, fingerprints, full_text
from opspec.tree import Tree

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def render(findings: Sequence[Finding], colour: bool, tree: Tree) -> str:
    root = checkout_root(findings)
    issues = [
        {
            "check_name": finding.rule,
            "description": full_text(finding, root),
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {
                "path": relative_path(finding.span.path, root),
                "lines": {"begin": finding.span.line or 1},
            },
        }
        for finding, fingerprint in zip(findings, fingerprints(findings, root), strict=True)
    ]
    return json.dumps(issues, indent=2) + "\n"
