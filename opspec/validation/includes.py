"""Which files a source could include, found far sooner than by reading it as C++.

The answer may hold too many files but never too few: every `#if` branch counts, and an include
that is not beside its file stands for each file whose path ends that way.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from opspec.config import Config
from opspec.tree import Tree, UnreadableFile, repository_root

_INCLUDE = re.compile(rb'#[ \t]*include\b[ \t]*(?:"([^"\n]*)"|<([^<>\n]*)>|(\w))')
_ANYTHING = ""  # what `#include MACRO` includes


class IncludeGraph:
    """All paths that it gives are absolute. `changed` files count as there, even if gone."""

    def __init__(
        self, folder: str, config: Config, tree: Tree, changed: Iterable[str] = ()
    ) -> None:
        self._folders = {repository_root(folder) or folder, *config.include_dirs}
        self._tree = tree
        self._changed = set(map(os.path.abspath, changed))
        self._includes: dict[str, list[str]] = {}

    def affected(self, sources: Collection[str], files: Collection[str]) -> list[str]:
        """The sources that are among `files`, or may include one of them."""
        if not files:
            return []
        includers: dict[str, list[str]] = {}
        for path in self.reached(sources):
            for header in self._included_by(path):
                includers.setdefault(header, []).append(path)
        starts = [*map(os.path.abspath, files), _ANYTHING]
        hit = _closure(starts, lambda path: includers.get(path, ()))
        return [source for source in sources if os.path.abspath(source) in hit]

    def reached(self, sources: Iterable[str]) -> set[str]:
        return _closure(map(os.path.abspath, sources), self._included_by) - {_ANYTHING}

    def _included_by(self, path: str) -> list[str]:
        if path not in self._includes:
            self._includes[path] = list(self._scan(path)) if path != _ANYTHING else []
        return self._includes[path]

    def _scan(self, path: str) -> Iterator[str]:
        try:
            data = self._tree.read(path)
        except UnreadableFile:
            return  # then it brings nothing in, on either side of a change
        for quoted, angled, macro in _INCLUDE.findall(data):
            name = os.fsdecode(quoted or angled).replace("\\", "/").replace("\0", "")
            beside = os.path.normpath(os.path.join(os.path.dirname(path), name))
            if macro:
                yield _ANYTHING
            elif quoted and (beside in self._changed or self._tree.is_file(beside)):
                yield beside
            else:
                namesakes = self._by_name.get(os.path.basename(name), ())
                ending = os.sep + os.path.normpath(name).lstrip("./")
                yield from [found for found in namesakes if found.endswith(ending)] or namesakes

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self._changed:
            index.setdefault(os.path.basename(path), []).append(path)
        pending = list(map(os.path.abspath, self._folders))
        while pending:
            folder = pending.pop()
            try:
                folders, files = self._tree.listing(folder)
            except UnreadableFile:
                continue
            pending += (folder + os.sep + name for name in folders if name != ".git")
            for name in files:
                index.setdefault(name, []).append(folder + os.sep + name)
        return index


def _closure(starts: Iterable[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    seen = set(starts)
    pending = list(seen)
    while pending:
        fresh = set(following(pending.pop())) - seen
        seen |= fresh
        pending += fresh
    return seen
