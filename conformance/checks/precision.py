"""Errors and warnings drawn at random from both repositories, against model-labelled verdicts.

This check cannot judge a finding. It looks each one up in precision_labels.tsv, where a model
wrote down what it saw in the files, and fails on any that has no line there.
"""

import csv
import os
import random
from collections.abc import Iterator
from pathlib import Path

from conformance import REPOSITORIES, Outcome, Places
from opspec.findings import Finding
from opspec.validation.api import validate

DRAWN, LEAST_REAL = 60, 57
LABELS = Path(__file__).parent.parent / "precision_labels.tsv"


def check(places: Places) -> Iterator[Outcome]:
    findings = [
        finding
        for repository in REPOSITORIES
        for finding in validate(places.checkouts / repository).findings
        if finding.severity != "note"
    ]
    with LABELS.open(encoding="utf-8", newline="") as file:
        rows = csv.reader((line for line in file if line[0] != "#"), delimiter="\t")
        verdicts = {(rule, place): verdict for verdict, rule, place, _evidence in rows}

    def key(finding: Finding) -> tuple[str, str]:
        path = os.path.relpath(finding.span.path, places.checkouts)
        return finding.rule, f"{path}:{finding.span.line}"

    # Each finding draws its own lot, so that one more or fewer does not reshuffle the rest.
    drawn = sorted(findings, key=lambda f: random.Random(f"{places.seed} {key(f)}").random())
    del drawn[DRAWN:]
    keys = list(map(key, drawn))
    judged = [verdicts.get(key, "unlabelled") for key in keys]
    real, unlabelled = judged.count("real"), judged.count("unlabelled")
    figure = f"{real} of {DRAWN}, drawn from {len(findings)} with seed {places.seed}"
    yield Outcome(
        "errors and warnings that are model-labelled real",
        figure + (f"; {unlabelled} have no label in {LABELS.name}" if unlabelled else ""),
        real >= LEAST_REAL and not unlabelled,
        tuple(
            f"{verdict:10} {rule} {place}" + ("" if verdict == "real" else f": {finding.message}")
            for verdict, (rule, place), finding in zip(judged, keys, drawn, strict=True)
        ),
    )
