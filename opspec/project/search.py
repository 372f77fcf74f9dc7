"""From the paths that a user gives to the files that must be read."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from opspec.config import Config
from opspec.findings import Finding
from opspec.limits import MAX_FILE_BYTES
from opspec.model import Origin
from opspec.parallel import map_items
from opspec.paths import join
from opspec.project.sources import (
    Kind,
    candidates,
    is_header,
    kind_by_suffix,
    op_folder,
    registering_macros,
    set_root,
    sniff,
)
from opspec.tree import Tree, UnreadableFile

_FILES_PER_BATCH = 32


class Source(NamedTuple):
    path: str
    kind: Origin
    folder: str  # the op folder, as findings show it
    home: str  # the same, absolute
    set_root: str
    beside: bool  # not asked for, but perhaps the spec or the C++ of an op that was


class Search:
    def __init__(self) -> None:
        self.sources: list[Source] = []
        self.registrations: list[str] = []
        self.faults: list[Finding] = []
        self._seen: set[str] = set()

    def add(
        self, files: Iterable[str], kind_of: Callable[[str], Kind | None], beside: bool = False
    ) -> None:
        """Keep each file that has a kind, once however many paths lead to it."""
        for path, kind in _kinds(list(files), kind_of):
            if (identity := os.path.realpath(path)) in self._seen:
                continue
            self._seen.add(identity)
            if isinstance(kind, Finding):
                self.faults.append(kind)
            elif kind == "registration":
                self.registrations.append(path)
            else:
                folder = op_folder(path)
                home = os.path.abspath(folder)
                self.sources.append(Source(path, kind, folder, home, set_root(home), beside))


def find_sources(paths: Sequence[str], config: Config, tree: Tree, mentioning: str = "") -> Search:
    search = Search()
    folders = [path for path in paths if tree.is_folder(path)]
    files = [os.path.normpath(path) for path in paths if not tree.is_folder(path)]
    files = [path for path in files if not config.excludes(path)]
    named = set(files)
    files += (path for top in folders for path in candidates(top, config, tree, search.faults))
    search.add(files, lambda path: sniff(path, tree, path in named, mentioning))
    _add_macro_users(search, files, tree)
    neighbours = _neighbours(search, folders, config, tree)
    search.add(neighbours, lambda path: sniff(path, tree, mentioning=mentioning), beside=True)
    return search


def _kinds(
    files: list[str], kind_of: Callable[[str], Kind | None]
) -> Iterator[tuple[str, Kind | Finding]]:
    def attempt(path: str) -> Kind | Finding | None:
        try:
            return kind_of(path)
        except UnreadableFile as error:
            return error.finding(path)

    batches = [files[i : i + _FILES_PER_BATCH] for i in range(0, len(files), _FILES_PER_BATCH)]
    results = map_items(lambda batch: list(map(attempt, batch)), batches)
    kinds = (kind for batch in results for kind in batch)
    return ((path, kind) for path, kind in zip(files, kinds, strict=True) if kind)


def _add_macro_users(search: Search, files: Sequence[str], tree: Tree) -> None:
    """A file may register its op through a header's macro, and never say OP_ADD."""
    headers = [source.path for source in search.sources if is_header(source.path)]
    if macros := {macro for header in headers for macro in registering_macros(header, tree)}:

        def kind_of(path: str) -> Kind | None:
            data = tree.head(path, MAX_FILE_BYTES)
            return "cpp" if any(macro in data for macro in macros) else None

        search.add((p for p in files if kind_by_suffix(p) == "cpp" and not is_header(p)), kind_of)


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
