"""`generate` into empty folders, and over the folders that the specs were imported from."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import opspec
from conformance import REPOSITORIES, Outcome, Places
from conformance.op_folders import imported_copy, tally
from opspec.model import snake_case
from opspec.paths import bundled
from opspec.project.loading import load
from opspec.project.sources import op_folder
from opspec.rules import companions

COMPANION_RULES = {getattr(rule, "name", None) for rule in vars(companions).values()}


def check(places: Places) -> Iterator[Outcome]:
    yield _five_ops(places)
    for repository in REPOSITORIES:
        yield from _into_empty_folders(places, repository)
        yield _in_place(places, repository)


def _five_ops(places: Places) -> Outcome:
    opspec.generate(bundled("specs"), output=(output := places.scratch / "five"))
    expected = sorted((places.shared / "expected" / "five").glob("*/*/*_binary.json"))
    differing = []
    for path in expected:
        ours = output / snake_case(path.parts[-3]) / "op_host" / "config" / Path(*path.parts[-2:])
        if not ours.is_file() or ours.read_bytes() != path.read_bytes():
            differing.append(str(ours))
    return tally("binary.json files of the five ops equal the vendor's", len(expected), differing)


def _into_empty_folders(places: Places, repository: str) -> Iterator[Outcome]:
    """Each spec gets a folder of its own, since a repository may define an op twice."""
    checkout = places.checkouts / repository
    lines = (places.shared / "expected" / f"{repository}.jsonl").read_text().splitlines()
    vendor = {
        (op_folder(entry["path"]), name, soc): sorted(table["bin_filenames"])
        for entry in map(json.loads, lines)
        for name, tables in entry["ops"].items()
        for soc, table in tables.items()
    }
    specs = places.scratch / "specs" / repository
    opspec.import_specs(checkout, specs).write(keep_going=True)
    definitions = load([str(specs)]).definitions
    unequal, noisy, ours = [], [], {}
    for number, definition in enumerate(definitions):
        op, where = definition.op, os.path.relpath(definition.folder, specs)
        output = places.scratch / "generated" / repository / str(number)
        result = opspec.generate(op.span.path, output=output)
        if not result.ok or [d.op for d in load([str(output)]).definitions] != [op]:
            unequal.append(f"{where}: {[finding.message for finding in result.findings]}")
            continue
        findings = opspec.validate(output).findings
        noisy += [f"{where}: {f.rule}" for f in findings if f.rule in COMPANION_RULES][:1]
        for path in output.glob("*/op_host/config/*/*_binary.json"):
            entries = json.loads(path.read_text())["op_list"]
            ours[where, op.name, path.parent.name] = sorted(e["bin_filename"] for e in entries)
    misnamed = [" ".join(key) for key, names in vendor.items() if ours.get(key) != names]
    total = len(definitions)
    yield tally(f"{repository}: generated C++ reads back as its spec", total, unequal)
    yield tally(f"{repository}: validate is silent about the new companions", total, noisy)
    yield tally(f"{repository}: sections with the vendor's bin_filenames", len(vendor), misnamed)


def _in_place(places: Places, repository: str) -> Outcome:
    copy, folders = imported_copy(places, repository)
    findings = [f for f in opspec.validate(copy).findings if f.severity != "note"]
    faulty = {parent for finding in findings for parent in Path(finding.span.path).parents}
    clean = [folder for folder in folders if folder not in faulty]
    result = opspec.generate(clean, check=True)
    touched = [change.path for change in result.changes] + [f.message for f in result.findings]
    claim = f"{repository}: clean folders that import and then generate leave as they are"
    return tally(claim, len(clean), touched)
