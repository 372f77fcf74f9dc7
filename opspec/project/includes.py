"""Which files a source could include, found far sooner than by reading it as C++.

The answer may hold too many files but never too few: every `#if` branch counts, and so does each
file that an ambiguous name could mean.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator

from opspec.config import Config
from opspec.cpp.preprocess import headers
from opspec.tree import Tree, UnreadableFile

_INCLUDE = re.compile(rb'#[ \t]*include\b[ \t]*(?:"([^"\n\0]*)"|<([^<>\n\0]*)>|(\w))')
_ANYTHING = ""  # what `#include MACRO` includes


def affected_by(changed: Collection[str], sources: Collection[str], config: Config) -> list[str]:
    """The sources on disk that changed, or may include a file that was edited, added or deleted."""
    before_or_after = Tree(dict.fromkeys(changed, b""))
    return IncludeGraph(config, before_or_after).reaching(changed, sources) if changed else []


class IncludeGraph:
    def __init__(self, config: Config, tree: Tree) -> None:
        self._config = config
        self._tree = tree
        self._includes: dict[str, list[str]] = {_ANYTHING: []}

    def reached(self, sources: Collection[str]) -> set[str]:
        """The absolute paths of the sources, and of all that they may include."""
        starts = list(map(os.path.abspath, sources))
        return _closure(starts, lambda path: self._included_by(path, starts[0])) - {_ANYTHING}

    def reaching(self, files: Collection[str], sources: Collection[str]) -> list[str]:
        """The sources that are among `files`, or may include one of them."""
        includers: dict[str, list[str]] = {}
        for path in self.reached(sources):
            for header in self._includes[path]:
                includers.setdefault(header, []).append(path)
        starts = [*map(os.path.abspath, files), _ANYTHING]
        hit = _closure(starts, lambda path: includers.get(path, ()))
        return [source for source in sources if os.path.abspath(source) in hit]

    def _included_by(self, path: str, source: str) -> list[str]:
        if path not in self._includes:
            self._includes[path] = list(self._scan(path, source))
        return self._includes[path]

    def _scan(self, path: str, source: str) -> Iterator[str]:
        try:
            data = self._tree.read(path)
        except UnreadableFile:
            return  # then it brings nothing in, on either side of a change
        for quoted, angled, macro in _INCLUDE.findall(data):
            name = os.fsdecode(quoted or angled)
            beside = os.path.dirname(path) if quoted else None
            if macro:
                yield _ANYTHING
            elif headers.is_built_in(name):
                continue
            elif found := headers.by_include_path(name, beside, self._config, self._tree):
                yield os.path.abspath(found)
            elif not headers.is_standard(name):
                for main in {path, source}:  # a header may lie outside its source's repository
                    yield from headers.in_repository(name, main, self._config, self._tree)


def _closure(starts: Iterable[str], following: Callable[[str], Iterable[str]]) -> set[str]:
    seen = set(starts)
    pending = list(seen)
    while pending:
        fresh = set(following(pending.pop())) - seen
        seen |= fresh
        pending += fresh
    return seen
