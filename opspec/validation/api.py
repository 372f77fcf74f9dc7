"""`opspec.validate`."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from opspec.config import Config, load_config, nearest_file
from opspec.errors import UsageError
from opspec.facts.socs import resolve_soc
from opspec.findings import Finding, in_reading_order
from opspec.levels import fails, with_levels
from opspec.parallel import Progress
from opspec.paths import (
    Paths,
    StrPath,
    as_list,
    is_within,
    join,
    lineage,
    repository_root,
    require_existing,
)
from opspec.project.loading import Definition, Project, load
from opspec.project.sources import no_definitions
from opspec.tree import DISK
from opspec.validation.scope import Scope
from opspec.validation.selection import Selection, select, select_changed
from opspec.validation.suppressions import without_suppressed

if TYPE_CHECKING:
    from opspec.validation.baseline import Baseline

BASELINE_NAME = "opspec-baseline.json"


class Validation(NamedTuple):
    findings: tuple[Finding, ...]  # in reading order, notes too
    ops: int
    files: int
    cpu_only: int  # AICPU-only definitions, which are passed over
    excluded: int  # named paths that opspec.toml excludes
    unread: int  # sources whose reading stopped at an error that is not among the findings
    suppressed: int
    baselined: int
    baseline: str | None  # the file that was used
    baseline_saved: bool

    @property
    def ok(self) -> bool:
        return not fails(self.findings)


def validate(
    paths: Paths = ".",
    config: Config | None = None,
    *,
    socs: Sequence[str] = (),
    baseline: StrPath | bool = True,
    update_baseline: Literal["write", "prune"] | None = None,
    changed: bool = False,
    progress: Progress | None = None,
) -> Validation:
    """Check each definition, and the files beside it against it. No user code is run.

    `socs` are given to msopgen prototypes, which name none.
    `baseline` is a file, True for the project's own if it has one, or False for none.
    With `changed`, the paths are the files of a commit, and whatever they bear on is checked.
    """
    named = as_list(paths)
    if not changed:
        require_existing(named)
    config = config or load_config(named)
    tables = [resolve_soc(soc, config.extra_socs) for soc in socs]
    accepted = _open_baseline(baseline, named[0], config, creating=update_baseline == "write")
    if update_baseline and not accepted:
        raise UsageError("there is no baseline to update", "make one with `--write-baseline`")

    settings = [path for path in (config.file, accepted and accepted.path) if path]
    selection = select_changed(named, config, settings) if changed else select(named, config)
    project = load(selection.paths, config, progress=progress, socs=tables)
    drift, companions = _check_companions(project, config, progress)
    files = list(dict.fromkeys([*project.sources, *companions]))
    scope = Scope(selection.paths, project, files, config)

    findings, suppressed = without_suppressed([*project.findings, *drift], files, scope)
    findings = with_levels(findings, config)
    baselined = len(findings)
    if accepted:
        findings = accepted.sift(findings, accept_all=update_baseline == "write")
    baselined -= len(findings)

    empty = [] if changed else _without_definitions(named, selection, project)
    findings += with_levels(empty, config)
    if accepted and not update_baseline:
        findings += with_levels(accepted.stale(scope), config)
    elif accepted and not empty:
        accepted.save(scope)
    failing = {finding.span.path for finding in findings if finding.severity == "error"}
    return Validation(
        tuple(in_reading_order(findings)),
        ops=len(project.definitions),
        files=len(files),
        cpu_only=len(project.cpu_only),
        excluded=len(selection.excluded),
        unread=sum(scope.is_unread(path) for path in project.sources if path not in failing),
        suppressed=suppressed,
        baselined=baselined,
        baseline=accepted.path if accepted else None,
        baseline_saved=bool(update_baseline) and not empty,
    )


def _check_companions(
    project: Project, config: Config, progress: Progress | None
) -> tuple[Sequence[Finding], Sequence[str]]:
    if not any(map(_may_have_companions, project.definitions)):
        return (), ()
    from opspec.companions.check import check_companions

    report = check_companions(project, config, DISK, progress)
    return report.findings, report.files


def _may_have_companions(definition: Definition) -> bool:
    return definition.cpp is not None or DISK.is_folder(join(definition.folder, "op_host"))


def _without_definitions(
    named: Sequence[str], selection: Selection, project: Project
) -> list[Finding]:
    """A named folder must hold a source. Other files may come along, if something is checked."""
    seen = [*project.sources, *(finding.span.path for finding in project.findings)]
    occupied = {folder for path in seen for folder in lineage(path)}
    suspects = [path for path in named if not seen or DISK.is_folder(path)]
    return [
        no_definitions(path)
        for path in suspects
        if path not in selection.excluded and os.path.abspath(path) not in occupied
    ]


def _open_baseline(
    choice: StrPath | bool, start: str, config: Config, creating: bool
) -> "Baseline | None":
    if choice is False:
        return None
    if choice is True:
        path = config.baseline or nearest_file(BASELINE_NAME, start)
    else:
        path = os.fspath(choice)
    if creating:
        path = path or os.path.relpath(join(_project_root(start, config), BASELINE_NAME))
    elif path and not os.path.lexists(path):
        raise UsageError(
            f"the baseline {path} does not exist", "make it with `opspec validate --write-baseline`"
        )
    if not path:
        return None
    from opspec.validation.baseline import Baseline

    return Baseline(path)


def _project_root(start: str, config: Config) -> str:
    """A folder at or above `start`, so that later runs find what is kept there."""
    folder = os.path.abspath(start if DISK.is_folder(start) else os.path.dirname(start))
    roots = (config.file and config.root, repository_root(folder), ".")
    return next((root for root in roots if root and is_within(folder, root)), folder)
