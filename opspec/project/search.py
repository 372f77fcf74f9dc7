"""From the paths that a user gives to the files that must be read."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opspec.config import Config
from opspec.findings import Finding
from opspec.model import Origin
from opspec.parallel import map_items
from opspec.paths import join
from opspec.project.sources import Kind, candidates, kind_by_suffix, op_folder, set_root, sniff
from opspec.tree import Tree, UnreadableFile

_FILES_PER_BATCH = 64


class Source(NamedTuple):
    path: str
    kind: Origin
    folder: str  # the op folder, as findings show it
    home: str  # the same, absolute
    set_root: str
    beside: bool  # not asked for, but perhaps the spec or the C++ of an op that was


class Search(NamedTuple):
    sources: list[Source]
    registrations: list[str]
    faults: list[Finding]


def find_sources(paths: Sequence[str], config: Config, tree: Tree, mentioning: str = "") -> Search:
    search = Search([], [], [])
    seen: set[str] = set()

    def add(files: Iterable[str], named: set[str], beside: bool) -> None:
        def kind_of(path: str) -> Kind | Finding | None:
            try:
                return sniff(path, tree, path in named, mentioning)
            except UnreadableFile as error:
                return error.finding(path)

        files = list(files)
        batches = [files[i : i + _FILES_PER_BATCH] for i in range(0, len(files), _FILES_PER_BATCH)]
        kinds = map_items(lambda batch: list(map(kind_of, batch)), batches)
        for path, kind in zip(files, (kind for batch in kinds for kind in batch), strict=True):
            if kind is None or (identity := os.path.realpath(path)) in seen:
                continue
            seen.add(identity)
            if isinstance(kind, Finding):
                search.faults.append(kind)
            elif kind == "registration":
                search.registrations.append(path)
            else:
                folder = op_folder(path)
                home = os.path.abspath(folder)
                search.sources.append(Source(path, kind, folder, home, set_root(home), beside))

    folders = [path for path in paths if tree.is_folder(path)]
    files = [os.path.normpath(path) for path in paths if not tree.is_folder(path)]
    files = [path for path in files if not config.excludes(path)]
    found = (path for folder in folders for path in candidates(folder, config, tree, search.faults))
    add([*files, *found], set(files), beside=False)
    add(_neighbours(search, folders, config, tree), set(), beside=True)
    return search


def _neighbours(search: Search, walked: Sequence[str], config: Config, tree: Tree) -> list[str]:
    """Where only part of an op folder was named: its specs for C++, and its C++ for a spec."""
    covered = tuple(os.path.join(os.path.abspath(folder), "") for folder in walked)
    wanted = dict.fromkeys(
        (source.folder, source.kind)
        for source in search.sources
        if not os.path.join(source.home, "").startswith(covered)
    )
    files: list[str] = []
    for folder, kind in wanted:
        if not tree.is_folder(host := join(folder, "op_host")):
            continue
        if kind == "spec":
            found = candidates(host, config, tree, search.faults)
            files += [path for path in found if kind_by_suffix(path) == "cpp"]
        elif kind == "cpp":
            beside = (join(folder, name) for name in tree.listing(folder)[1])
            files += [p for p in beside if kind_by_suffix(p) == "spec" and not config.excludes(p)]
            found = candidates(host, config, tree, search.faults)
            files += [path for path in found if _registers(path, tree)]
    return files


def _registers(path: str, tree: Tree) -> bool:
    try:
        return kind_by_suffix(path) == "cpp" and sniff(path, tree) == "registration"
    except UnreadableFile:
        return True  # so that it is reported
