"""C++ and msopgen definitions to specs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from opspec.config import Config
from opspec.emit.spec import spec_text
from opspec.errors import OpspecError
from opspec.findings import Finding, Related, Span, has_errors, in_reading_order
from opspec.model import Op, snake_case
from opspec.parallel import Progress, map_items
from opspec.paths import Paths, StrPath, as_list, is_within, join
from opspec.project.intake import take
from opspec.project.sources import kind_by_suffix, op_folder, source_kind
from opspec.rules.definitions import NOT_CARRIED, NOT_IMPORTED
from opspec.spec.read import read_spec, read_spec_text
from opspec.tree import DISK
from opspec.writing import write_files


class Imported(NamedTuple):
    files: Mapping[str, str]  # text by path: the specs that are new or replace a file
    unchanged: tuple[str, ...]  # specs that already say what the definition says
    findings: tuple[Finding, ...]
    cpu_only: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not has_errors(self.findings)

    def write(self, *, keep_going: bool = False) -> None:
        """Write every spec, or none."""
        if not self.ok and not keep_going:
            raise OpspecError(
                "the definitions have errors, so no spec was written",
                "see `findings`, or pass keep_going=True to leave those ops out",
            )
        write_files({path: text.encode() for path, text in self.files.items()})


def import_specs(
    paths: Paths,
    output: StrPath | None = None,
    *,
    socs: Sequence[str] = (),
    force: bool = False,
    config: Config | None = None,
    progress: Progress | None = None,
) -> Imported:
    """A spec for each definition, below `output` or in its op folder. Nothing is written."""
    names = as_list(paths)
    intake = take(names, socs, config, progress, one_set=False, importing=True)
    destinations: dict[str, Op] = {}
    specs_in = cache(lambda folder: _specs_in(folder, intake.config))
    for op in intake.ops:
        folder = _folder_for(op, names, output)
        path = join(folder, f"{snake_case(op.name)}.yaml")
        if not os.path.lexists(path):  # its spec may be there under another name
            there = specs_in(folder).get(op.name, ())
            path = next((p for p, socs in there if not socs or socs & op.targets.keys()), path)
        # Definitions for different SoCs, or names that differ only in case, would share a file.
        while path in destinations:
            path = f"{path.removesuffix('.yaml')}_{next(iter(op.targets))}.yaml"
        destinations[path] = op

    jobs = list(destinations.items())
    results = map_items(lambda job: _spec_for(*job, force), jobs, progress)
    files, unchanged, findings = {}, [], intake.findings
    for (path, op), result in zip(jobs, results, strict=True):
        if isinstance(result, Finding):
            findings.append(result)
            continue
        if result is None:
            unchanged.append(path)
        else:
            files[path] = result
        help = "keep this in the C++; the tables do not depend on it"
        findings += [
            NOT_CARRIED.at(span, f"the spec does not carry {what}", help, op=op.name)
            for span, what in op.uncarried
        ]
    found = tuple(in_reading_order(findings))
    return Imported(files, tuple(unchanged), found, intake.project.cpu_only)


def _folder_for(op: Op, paths: Sequence[str], output: StrPath | None) -> str:
    folder = op_folder(op.span.path)
    if output is None:
        return folder
    root = next((path for path in paths if is_within(folder, path)), folder)
    return join(os.fspath(output), os.path.relpath(folder, root))


def _specs_in(folder: str, config: Config) -> dict[str, list[tuple[str, set[str]]]]:
    """For each op, the path and SoCs of its specs in a folder. A broken one has no SoCs."""
    specs: dict[str, list[tuple[str, set[str]]]] = {}
    for path in (join(folder, name) for name in DISK.listing(folder)[1]):
        if kind_by_suffix(path) == "spec" and source_kind(path):
            reading = read_spec(path, config)
            socs = {soc for op in reading.ops for soc in op.targets}
            for name in reading.names:
                specs.setdefault(name, []).append((path, socs))
    return specs


def _spec_for(path: str, op: Op, force: bool) -> str | Finding | None:
    """The text to write, or why not, or None if the file there already says the same."""
    old_text = None
    if os.path.lexists(path):
        old_text = DISK.read(path).decode("utf-8-sig", "replace") if DISK.is_file(path) else ""
        present = next(iter(read_spec_text(path, old_text, op.targets).ops), None)
        if not force and present and present.without_spec_parts() == op:
            return None
        if not force:
            return NOT_IMPORTED.at(
                op.span,
                f"{path} exists, and differs from this definition",
                "pass --force to replace it, or `-o DIR` to write elsewhere",
                op=op.name,
                related=[Related(Span(path), "the file in the way")],
            )
        if present and present.name == op.name:
            op = _with_spec_parts(op, present)
    text = spec_text(op)
    back = read_spec_text(path, text, op.targets)
    if back.ops == (op,):
        return None if text == old_text else text
    cause = back.findings[0].message if back.findings else "it would not read back the same"
    message = f"a spec cannot hold {op.name}: {cause}"
    return NOT_IMPORTED.at(
        op.span, message, "keep it in C++, which every command reads", op=op.name
    )


def _with_spec_parts(op: Op, spec: Op) -> Op:
    """C++ has no summary, reference or example, so those of the replaced spec are kept."""
    kept = replace(op, summary=spec.summary, reference=spec.reference, example=spec.example)
    fits = read_spec_text("", spec_text(kept), op.targets).ops
    return kept if fits else replace(kept, example=None)
