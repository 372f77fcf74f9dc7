"""`opspec.diff` and `opspec.diff_against`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from opspec.changes.pairing import Pair, pairs
from opspec.changes.sides import Loader, Side
from opspec.changes.socs import op_changes
from opspec.changes.unread import Unread, uncompared
from opspec.config import Config, load_config
from opspec.facts.socs import resolve_soc
from opspec.findings import Finding, Related, in_reading_order
from opspec.levels import fails, with_levels
from opspec.parallel import Progress
from opspec.paths import Paths, StrPath, as_list, require_existing
from opspec.phrases import listed
from opspec.project.loading import Project, load
from opspec.project.sources import no_definitions
from opspec.rules.changes import ADDED_OP, REMOVED_OP, RENAMED_OP
from opspec.tree import DISK, Tree


class Changes(NamedTuple):
    findings: tuple[Finding, ...]  # an error breaks callers, a warning some, and a note none
    ops: int  # how many were compared
    unaffected: int = 0  # sources that no changed file can reach, and so were not read
    tree: Tree = DISK  # has the source lines that the findings point at

    @property
    def ok(self) -> bool:
        return not fails(self.findings)


def diff(
    old: StrPath,
    new: StrPath,
    config: Config | None = None,
    *,
    socs: Sequence[str] = (),
    progress: Progress | None = None,
) -> Changes:
    """What changes for callers between two files or folders, with any kinds of source.

    `socs` are those of msopgen prototypes, which otherwise take the other side's.
    """
    paths = [os.path.normpath(old), os.path.normpath(new)]
    require_existing(paths)
    config = config or load_config(paths[1:])
    read = _loader(config, socs, progress)
    before, after = (Side(path, path, read([path], DISK), DISK) for path in paths)
    # A folder that has been emptied is no slip: it is the removal of every op.
    suspects = [before] if DISK.is_folder(after.root) else [before, after]
    if empty := [no_definitions(side.root) for side in suspects if _is_empty(side.project)]:
        return Changes(tuple(in_reading_order(empty)), 0)
    excuse_unchanged = bool(before.project.definitions and after.project.definitions)
    return _compare(before, after, config, excuse_unchanged)


def diff_against(
    ref: str,
    paths: Paths = ".",
    config: Config | None = None,
    *,
    socs: Sequence[str] = (),
    progress: Progress | None = None,
) -> Changes:
    """What changes for callers from a git commit to the work tree. Neither is touched."""
    from opspec.changes.history import sides_against

    named = as_list(paths)
    config = config or load_config(named)
    old, new, unaffected, tree = sides_against(ref, named, config, _loader(config, socs, progress))
    if not unaffected and _is_empty(old.project) and _is_empty(new.project):
        return Changes(tuple(no_definitions(p) for p in named if not config.excludes(p)), 0)
    changes = _compare(old, new, config, excuse_unchanged=True)
    return changes._replace(unaffected=unaffected, tree=tree)


def _loader(config: Config, socs: Sequence[str], progress: Progress | None) -> Loader:
    tables = [resolve_soc(soc, config.extra_socs) for soc in socs]
    return lambda paths, tree: load(paths, config, tree=tree, progress=progress, socs=tables)


def _is_empty(project: Project) -> bool:
    return not project.sources and not project.findings


def _compare(old: Side, new: Side, config: Config, excuse_unchanged: bool) -> Changes:
    unread_old, unread_new = Unread(old, config), Unread(new, config)
    findings = list(uncompared(unread_old, unread_new, excuse_unchanged))
    certain = [
        pair
        for pair in pairs(old, new)
        if (pair.news or not unread_new.may_be(pair.olds[0], old))
        and (pair.olds or not unread_old.may_be(pair.news[0], new))
    ]
    for pair in certain:
        findings += _pair_changes(pair, old, new)
    return Changes(tuple(in_reading_order(with_levels(findings, config))), len(certain))


def _pair_changes(pair: Pair, old: Side, new: Side) -> Iterator[Finding]:
    if not pair.olds:
        op = pair.news[0].op
        socs = _socs(definition.op.targets for definition in pair.news)
        yield ADDED_OP.at(op.span, f"{op.name} is new, on {socs}", "", op=op.name)
        return
    was = pair.olds[0].op
    if not pair.news:
        socs = _socs(definition.op.targets for definition in pair.olds)
        advice = "keep it, or tell its users that it is withdrawn"
        yield old.locate(
            REMOVED_OP.at(was.span, f"{was.name} is removed from {socs}", advice, op=was.name)
        )
    elif (now := pair.news[0].op).name != was.name:
        yield RENAMED_OP.at(
            now.span,
            f"{was.name} is gone, and {now.name} is in its place",
            f"keep {was.name}, with {now.name} beside it: callers find an op by its exact name",
            op=was.name,
            related=[Related(old.shown(was.span), "before")],
        )
    else:
        yield from op_changes(old, pair.olds, new, pair.news)


def _socs(groups: Iterable[Iterable[str]]) -> str:
    return listed(dict.fromkeys(soc for group in groups for soc in group))
