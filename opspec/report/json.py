"""Findings for programs. The fields are a contract: docs/commands.md lists them."""

import json
from collections.abc import Sequence

from opspec.findings import Finding, Span
from opspec.tree import Tree


def render(findings: Sequence[Finding], colour: bool, tree: Tree) -> str:
    return json.dumps(list(map(_record, findings)), indent=2) + "\n"


def _record(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "help": finding.help or None,
        **_place(finding.span),
        "op": finding.op,
        "soc": finding.soc,
        "related": [_place(related.span) for related in finding.related],
    }


def _place(span: Span) -> dict[str, object]:
    return {"path": span.path or None, "line": span.line or None, "column": span.column or None}
