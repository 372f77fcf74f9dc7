"""From the paths that a person or a hook names to the ones that are read."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from opspec.config import Config
from opspec.paths import repository_root
from opspec.project.search import find_sources
from opspec.project.sources import op_folder, source_kind
from opspec.tree import DISK

_NEVER_INCLUDED = (".md", ".py", ".json", ".yaml", ".yml", ".toml", ".ini", ".txt", ".cmake")


class Selection(NamedTuple):
    paths: list[str]  # sources and folders
    excluded: list[str]


def select(paths: Sequence[str], config: Config, named: bool = True) -> Selection:
    """A companion stands for its op folder, and a file that belongs to no op for nothing."""
    chosen: list[str] = []
    excluded = []
    for path in paths:
        if config.excludes(path):
            excluded.append(path)
        elif DISK.is_folder(path) or (DISK.is_file(path) and source_kind(path, DISK, named)):
            chosen.append(path)
        else:
            from opspec.companions.locate import owner_paths

            chosen += owner_paths(path, DISK)
    return Selection(list(dict.fromkeys(chosen)), excluded)


def select_changed(paths: Sequence[str], config: Config, settings: Sequence[str]) -> Selection:
    """The ops that the files of a commit bear on. The files may be anything, and may be gone."""
    root = os.path.relpath(config.root if config.file else repository_root(".") or ".")
    if not set(map(os.path.abspath, settings)).isdisjoint(map(os.path.abspath, paths)):
        return Selection([root], [])
    paths = [path for path in paths if not _is_hidden(os.path.relpath(path, root))]
    chosen, excluded = select(paths, config, named=False)
    known = {*chosen, *excluded}
    if headers := [p for p in paths if p not in known and not p.endswith(_NEVER_INCLUDED)]:
        from opspec.project.includes import affected_by

        search = find_sources([root], config, DISK)
        sources = [source.path for source in search.sources if source.kind == "cpp"]
        chosen += affected_by(headers, sources, config)
        chosen += map(op_folder, affected_by(headers, search.registrations, config))
    return Selection(list(dict.fromkeys(chosen)), excluded)


def _is_hidden(path: str) -> bool:
    """A search passes over these, and a hook should agree with a run on everything."""
    return any(name.startswith(".") and name not in (".", "..") for name in path.split(os.sep))
