"""`opspec.generate`."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from opspec.config import Config, load_config
from opspec.errors import OpspecError, UsageError
from opspec.findings import Finding, Related, has_errors, in_reading_order
from opspec.generation.companions import KINDS
from opspec.generation.plan import Options, Plan, plan_folder
from opspec.generation.workspace import Change, Workspace
from opspec.model import snake_case
from opspec.parallel import Progress, map_items
from opspec.paths import Paths, StrPath, as_list, join, require_existing
from opspec.phrases import listed
from opspec.project.loading import Definition, Project, load
from opspec.project.sources import kind_by_suffix, op_folder
from opspec.rules.definitions import DUPLICATE_OP
from opspec.rules.generation import CANNOT_GENERATE
from opspec.tree import DISK
from opspec.writing import write_files


class Generation(NamedTuple):
    changes: tuple[Change, ...]  # made or, with `check` or after an error, only worked out
    findings: tuple[Finding, ...]
    ops: int

    @property
    def ok(self) -> bool:
        """False if an error kept everything from being written."""
        return not has_errors(self.findings)


def generate(
    paths: Paths = ".",
    config: Config | None = None,
    *,
    output: StrPath | None = None,
    check: bool = False,
    force: bool = False,
    create: Collection[str] = (),
    progress: Progress | None = None,
) -> Generation:
    """Make the op folder of each spec agree with it; with `output`, a folder per op there.

    `check` writes nothing. `force` allows removals. `create` names the kinds of companion to
    create where they are absent: "proto", "binary" or "simplified-key".
    """
    named = as_list(paths)
    require_existing(named)
    kinds = [kind.name for kind in KINDS]
    create = {create} if isinstance(create, str) else set(create)
    if unknown := sorted(create - set(kinds)):
        raise UsageError(f"cannot create `{unknown[0]}`", f"choose from {listed(kinds)}")
    config = config or load_config(named)

    definitions, findings = _specs(named, config, output, progress)
    by_folder: dict[str, list[Definition]] = {}
    for definition in definitions if not has_errors(findings) else ():
        by_folder.setdefault(definition.folder, []).append(definition)
    options = Options(force, create)

    def plan(folder: str) -> Plan:
        space = Workspace(folder, config if output is None else _for_output(config))
        return plan_folder(by_folder[folder], space, options)

    plans = map_items(plan, list(by_folder), progress)
    result = Generation(
        tuple(change for each in plans for change in each.changes),
        tuple(in_reading_order([*findings, *(f for each in plans for f in each.findings)])),
        len(definitions),
    )
    if result.ok and not check:
        _apply(result.changes)
    return result


def _specs(
    paths: Sequence[str],
    config: Config,
    output: StrPath | None,
    progress: Progress | None,
) -> tuple[list[Definition], list[Finding]]:
    """Each spec with the folder that it governs, and the faults that stop generation."""
    project = load(paths, config, progress=progress)
    specs = [d for d in project.definitions if d.op.origin == "spec"]
    # Two folders may define one op: that troubles a table, but not either folder.
    findings = [
        f for f in project.findings if _is_error_in(f, "spec") and f.rule != DUPLICATE_OP.name
    ]
    if not specs and not findings:
        raise OpspecError(
            f"there is no spec in {listed(paths)}",
            "write one, or make one from an op's C++ with `opspec import`",
        )
    if output is None:
        specs = [d for d in specs if DISK.is_folder(join(d.folder, "op_host"))]
        if not specs and not findings:
            raise OpspecError(
                f"no spec in {listed(paths)} lies beside an op_host/ folder",
                "pass `-o DIR` to start a folder for each op there",
            )
    else:
        specs = list(_placed(specs, os.fspath(output)))
        project = load([d.folder for d in specs if DISK.is_folder(d.folder)], _for_output(config))
        specs = list(_paired(specs, project, findings))
    return specs, [*findings, *_rivals(specs), *_unread_cpp(specs, project)]


def _for_output(config: Config) -> Config:
    """A folder of generated files is often excluded from checks, but here it was asked for."""
    return config._replace(exclude=None)


def _is_error_in(finding: Finding, kind: str) -> bool:
    return finding.severity == "error" and kind_by_suffix(finding.span.path) == kind


def _placed(specs: Sequence[Definition], output: str) -> Iterator[Definition]:
    """An experimental op that shares its name with another keeps apart from it here too."""
    counts = Counter(snake_case(definition.op.name) for definition in specs)
    for definition in specs:
        name = snake_case(definition.op.name)
        apart = os.path.basename(definition.set_root) if counts[name] > 1 else ""
        yield definition._replace(folder=join(output, apart, name), cpp=None)


def _rivals(specs: Sequence[Definition]) -> Iterator[Finding]:
    owners: dict[tuple[str, str], Definition] = {}
    for definition in specs:
        cpp = definition.cpp
        claim = (definition.folder, str(cpp.span) if cpp else snake_case(definition.op.name))
        if (owner := owners.setdefault(claim, definition)) is not definition:
            yield CANNOT_GENERATE.at(
                definition.op.span,
                f"two specs would write the same definition in {definition.folder}",
                "merge them into one spec, or generate them into different folders",
                op=definition.op.name,
                related=[Related(owner.op.span, "this is the other")],
            )


def _paired(
    specs: Sequence[Definition], there: Project, findings: list[Finding]
) -> Iterator[Definition]:
    """Each spec with the C++ that its folder has from an earlier run."""
    existing = {(d.folder, d.op.name): d for d in there.definitions if d.op.origin != "msopgen"}
    for spec in specs:
        found = existing.get((spec.folder, spec.op.name))
        if found and found.op.origin == "spec" and found.op != spec.op:
            findings.append(
                CANNOT_GENERATE.at(
                    spec.op.span,
                    f"{spec.folder} follows a spec of its own, which differs from this one",
                    f"edit that spec, and run `opspec generate {spec.folder}`",
                    op=spec.op.name,
                    related=[Related(found.op.span, "its own spec")],
                )
            )
        yield spec._replace(cpp=found and (found.op if found.op.origin == "cpp" else found.cpp))


def _unread_cpp(specs: Sequence[Definition], project: Project) -> Iterator[Finding]:
    """C++ that could not be read may be the op's definition, which must not be doubled."""
    lacking: dict[str, set[str | None]] = {}
    for spec in specs:
        if spec.cpp is None:
            lacking.setdefault(os.path.abspath(spec.folder), {None}).add(spec.op.name)
    for finding in project.findings:
        names = lacking.get(os.path.abspath(op_folder(finding.span.path)), ())
        if _is_error_in(finding, "cpp") and finding.op in names:
            yield finding


def _apply(changes: Sequence[Change]) -> None:
    write_files({path: after for path, _, after in changes if after is not None})
    for path in (path for path, _, after in changes if after is None):
        os.unlink(path)
        with suppress(OSError):  # unless it holds something else
            os.rmdir(os.path.dirname(path))
