"""The two sides of `diff --against`, reading only the definitions that a change can reach."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opspec.changes.git import Revision, revision
from opspec.changes.sides import Loader, Side
from opspec.changes.unread import words_in
from opspec.config import Config
from opspec.errors import UsageError
from opspec.model import Op
from opspec.project.includes import affected_by
from opspec.project.loading import Project
from opspec.project.search import find_sources
from opspec.project.sources import candidates, sniff
from opspec.tree import DISK, Tree


class Sides(NamedTuple):
    old: Side
    new: Side
    unaffected: int  # sources that were left unread
    shown: Tree  # has both sides' lines, under the paths that findings give them


def sides_against(ref: str, paths: Sequence[str], config: Config, read: Loader) -> Sides:
    paths = list(map(_without_links, paths))
    past = revision(ref, paths)
    old_tree = Tree(past.files)
    for path in paths:
        if not (os.path.exists(path) or old_tree.is_file(path) or old_tree.is_folder(path)):
            raise UsageError(f"{path} exists neither now nor in {ref}", "name a file or a folder")
        if past.ignores(path) and os.path.abspath(path) not in past.files:
            raise UsageError(
                f"git ignores {path}, so it has no earlier version",
                "compare it with a copy: `opspec diff OLD NEW`",
            )

    old, new, unaffected = _load(paths, past, old_tree, config, read)
    suffix = f"@{past.id[:8]}"
    edited = {path: suffix for path in past.files if os.path.exists(path)}
    shown = {path + edited.get(path, ""): data for path, data in past.files.items() if data}
    return Sides(
        Side(ref, past.root, old, old_tree, edited),
        Side("the work tree", past.root, new, DISK),
        unaffected,
        Tree(shown),
    )


def _load(
    paths: Sequence[str], past: Revision, old_tree: Tree, config: Config, read: Loader
) -> tuple[Project, Project, int]:
    def is_changed(path: str) -> bool:
        return os.path.abspath(path) in past.files

    def tracked(found: Iterable[str]) -> list[str]:
        """A copy in a build folder must not pass for a definition that was removed."""
        return [path for path in found if not past.ignores(path) or is_changed(path)]

    named = [path for path in paths if not old_tree.is_folder(path)]
    folders = [path for path in paths if old_tree.is_folder(path)]
    search = find_sources(folders, config, DISK)
    sources = tracked(source.path for source in search.sources)
    registrations = tracked(search.registrations)
    unreadable = tracked(fault.span.path for fault in search.faults)
    earlier = {
        path: kind
        for folder in folders
        for path in candidates(folder, config, old_tree, [])
        if is_changed(path) and (kind := sniff(path, old_tree))
    }

    def both(chosen: Sequence[str]) -> tuple[Project, Project]:
        now = [*chosen, *registrations, *unreadable]
        then = [*named, *earlier, *(path for path in now if not is_changed(path))]
        return (
            read(list(filter(old_tree.is_file, then)), old_tree),
            read([*filter(DISK.is_file, named), *now], DISK),
        )

    chosen = affected_by(past.files, [*sources, *registrations], config)
    # A registration file adds a SoC to an op anywhere, so there is no telling which.
    is_broad = "registration" in earlier.values() or not set(registrations).isdisjoint(chosen)
    if is_broad or len(chosen) > len(sources) / 2:
        return *both(sources), 0
    old, new = both(chosen)
    if others := _namesakes(old, new, sorted(set(sources) - set(chosen))):
        old, new = both(chosen := [*chosen, *others])
    return old, new, len(sources) - len(chosen)


def _namesakes(old: Project, new: Project, unread: Sequence[str]) -> list[str]:
    """Sources not yet read that may have a say in an op that changed: its spec, or other SoCs."""
    before, after = _ops_by_name(old), _ops_by_name(new)
    names = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    return [path for path in unread if names and not words_in(path, DISK).isdisjoint(names)]


def _ops_by_name(project: Project) -> dict[str, list[tuple[str, Op]]]:
    ops: dict[str, list[tuple[str, Op]]] = {}
    for definition in project.definitions:
        ops.setdefault(definition.op.name, []).append((definition.set_root, definition.op))
    return ops


def _without_links(path: str) -> str:
    """The path as git knows it, still relative if it was."""
    real = os.path.realpath(path)
    return real if os.path.isabs(path) else os.path.relpath(real)
