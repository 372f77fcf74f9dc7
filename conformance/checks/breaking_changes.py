"""`diff` on real commits, against the model-labelled verdicts of history.json."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from conformance import Outcome, Places
from opspec.changes.api import diff_against
from opspec.findings import Finding
from opspec.rules.changes import UNCOMPARED

CLAIMS = {
    "breaking": "breaking commits that get an error or a warning",
    "compatible": "compatible commits that get neither, and whose change is noted",
}


def check(places: Places) -> Iterator[Outcome]:
    history = json.loads((places.shared / "expected" / "history.json").read_text("utf-8"))
    for kind, claim in CLAIMS.items():
        cases = [case for case in history if case["kind"] == kind]
        wrong = []
        for case in cases:
            findings = _findings(case, places)
            if _verdict(findings, case["op"]) != kind:
                said = "; ".join(finding.message for finding in findings) or "no change"
                wrong.append(f"{case['repo']} {case['commit'][:8]} {case['op']}: {said}")
        yield Outcome(claim, f"{len(cases) - len(wrong)} of {len(cases)}", not wrong, tuple(wrong))


def _verdict(findings: tuple[Finding, ...], op: str) -> str | None:
    if any(finding.rule == UNCOMPARED.name for finding in findings):
        return None
    severities = {finding.severity for finding in findings if finding.op == op}
    return "breaking" if severities - {"note"} else "compatible" if severities else None


def _findings(case: dict[str, str], places: Places) -> tuple[Finding, ...]:
    clone = places.scratch / case["repo"]
    if not clone.exists():
        source = str(places.checkouts / case["repo"])
        _git(places.scratch, "clone", "--shared", "--no-checkout", source, str(clone))
    # Whole trees take seconds each to check out. Definitions include from common/ folders only.
    _git(clone, "sparse-checkout", "set", "--no-cone", f"/{case['dir']}/", "common/")
    _git(clone, "checkout", "--detach", case["commit"])
    return diff_against(f"{case['commit']}^", clone / case["dir"]).findings


def _git(folder: Path, *arguments: str) -> None:
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)
