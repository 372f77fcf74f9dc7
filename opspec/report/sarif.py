"""A SARIF 2.1.0 log, as GitHub code scanning and editors read it."""

import json
import os
from collections.abc import Sequence
from importlib.metadata import version
from urllib.parse import quote

from opspec.findings import Finding, Rule, Span
from opspec.paths import relative_path
from opspec.report.places import checkout_root, fingerprints
from opspec.rules import all_rules
from opspec.terminal import printable
from opspec.tree import Tree

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def render(findings: Sequence[Finding], colour: bool, tree: Tree) -> str:
    root = checkout_root(findings)
    names = sorted({finding.rule for finding in findings})
    rules = all_rules()
    driver = {
        "name": "opspec",
        "version": version("opspec"),
        "rules": [_descriptor(rules[name]) for name in names],
    }
    results = [
        _result(finding, names.index(finding.rule), fingerprint, root)
        for finding, fingerprint in zip(findings, fingerprints(findings, root), strict=True)
    ]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _descriptor(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.name,
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(f"{rule.summary} {rule.why}"),
        "help": _message(f"{rule.why}\n\n{rule.example}"),
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, rule_index: int, fingerprint: str, root: str) -> dict[str, object]:
    text = f"{finding.message}\nhelp: {finding.help}" if finding.help else finding.message
    # A file of an old revision has no URI.
    related = [other for other in finding.related if os.path.exists(other.span.path)]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(text),
        "locations": [_location(finding.span, root)],
        "relatedLocations": [
            {"id": number, **_location(other.span, root), "message": _message(other.label)}
            for number, other in enumerate(related, 1)
        ],
        "partialFingerprints": {"opspec/v1": fingerprint},
    }


def _location(span: Span, root: str) -> dict[str, object]:
    region = {"startLine": span.line or 1}
    if span.line and span.column:
        region |= {"startColumn": span.column, "endColumn": span.column + span.length}
    uri = quote(os.fsencode(relative_path(span.path, root)))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _message(text: str) -> dict[str, str]:
    """SARIF reads `{0}` as a placeholder and `[a](b)` as a link, even in plain text."""
    return {"text": printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}
