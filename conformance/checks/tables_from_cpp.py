"""Each C++ definition, taken alone, gives the tables that the vendor's generator gives."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from conformance import REPOSITORIES, Outcome, Places
from opspec.emit.tables import ini_text, json_member, json_text, section
from opspec.findings import Finding
from opspec.project.loading import load

Sections = dict[tuple[str, str], tuple[list[str], Any]]
"""By op and SoC: the sorted lines of the ini, and the JSON."""


def check(places: Places) -> Iterator[Outcome]:
    expected = places.shared / "expected"
    equal, total, details = 0, 0, []
    for repository in REPOSITORIES:
        for record in records(expected / f"{repository}.jsonl"):
            wanted = vendor_sections(record)
            found, errors = our_sections(places.checkouts / repository / record["path"])
            same = sum(found.get(key) == value for key, value in wanted.items())
            equal, total = equal + same, total + len(wanted)
            if errors or found != wanted:
                why = errors[0].message if errors else "the tables differ"
                details.append(f"{repository}/{record['path']}: {why}")
    figure = f"{equal:,} of {total:,}"
    yield Outcome("sections equal to the vendor's", figure, not details, tuple(details[:20]))

    probes, wrong = records(expected / "probes.jsonl"), []
    for record in probes:
        found, errors = our_sections(expected / record["path"])
        is_table = not errors and found == vendor_sections(record)
        if not (is_table if record["verdict"] == "table" else errors):
            wrong.append(f"{record['path']}: expected the verdict `{record['verdict']}`")
    figure = f"{len(probes) - len(wrong)} of {len(probes)}"
    yield Outcome("probes with the right verdict", figure, not wrong, tuple(wrong))


def records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def vendor_sections(record: dict[str, Any]) -> Sections:
    return {
        (op, soc): (sorted(output["ini"].splitlines()), output.get("json"))
        for op, by_soc in record["ops"].items()
        for soc, output in by_soc.items()
    }


def our_sections(path: Path) -> tuple[Sections, list[Finding]]:
    project = load([str(path)])
    sections = {}
    for op in (definition.op for definition in project.definitions):
        for soc, target in op.targets.items():
            lines = section(op, target)
            table = json.loads(json_text([json_member(op.name, lines)]))
            sections[op.name, soc] = sorted(ini_text(op.name, lines).splitlines()), table[op.name]
    return sections, [finding for finding in project.findings if finding.severity == "error"]
