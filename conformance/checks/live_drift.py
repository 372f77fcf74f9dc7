"""`validate` on the model-labelled faults and clean folders of live-drift.json."""

import json
from collections.abc import Iterator
from pathlib import Path

from conformance import Outcome, Places
from conformance.drift_codes import reports
from opspec.validation.api import validate


def check(places: Places) -> Iterator[Outcome]:
    cases = json.loads((places.shared / "expected" / "live-drift.json").read_text("utf-8"))
    for kind, claim, judge in (
        ("faults", "faults reported in their file, at their level", _missed),
        ("clean", "clean folders with no error or warning", _noise),
    ):
        wrong = [
            f"{case['repo']} {case['op']}: {complaint}"
            for case in cases[kind]
            if (complaint := judge(case, places.checkouts / case["repo"]))
        ]
        total = len(cases[kind])
        yield Outcome(claim, f"{total - len(wrong)} of {total}", not wrong, tuple(wrong))


def _missed(case: dict[str, str], repository: Path) -> str | None:
    for finding in validate(repository / case["dir"]).findings:
        # One label blames the definition for a disagreement, which we give as the related place.
        paths = [finding.span.path, *(related.span.path for related in finding.related)]
        if reports(finding, case) and repository / case["file"] in map(Path, paths):
            return None
    return case["what"]


def _noise(case: dict[str, str], repository: Path) -> str | None:
    result = validate(repository / case["dir"])
    if not result.ops or result.files < 2:
        return "no definition or no companion was checked"
    return "; ".join(f.message for f in result.findings if f.severity != "note") or None
