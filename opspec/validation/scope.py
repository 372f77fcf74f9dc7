"""What a run looked at. A finding that is absent has gone only if the run could have made it."""

import os
from collections.abc import Iterable, Sequence

from opspec.config import Config
from opspec.paths import lineage, repository_root
from opspec.project.loading import Project
from opspec.rules.definitions import DUPLICATE_OP


class Scope:
    def __init__(
        self, paths: Sequence[str], project: Project, files: Iterable[str], config: Config
    ) -> None:
        read = [op for found in project.definitions for op in (found.op, found.cpp) if op]
        headers = (header for found in project.definitions for header in found.includes)
        self.ops = {op.name for op in read}
        self._config = config
        self._folders = _absolute(filter(os.path.isdir, paths))
        self._files = _absolute([*files, *headers])
        faulty = (found.span.path for found in project.findings if found.severity == "error")
        self._unread = _absolute(faulty) - _absolute(op.span.path for op in read)

    def holds(self, path: str) -> bool:
        """Whether the path is within a folder of this run, be it there or not."""
        return not self._folders.isdisjoint(lineage(path))

    def covers(self, path: str) -> bool:
        if os.path.abspath(path) in self._files:
            return True
        return self.holds(path) and not self._config.excludes(path)

    def could_find(self, rule: str, path: str) -> bool:
        """An op's other definition could be anywhere, so only a run on everything would see it."""
        if rule == DUPLICATE_OP.name:
            return self.holds(repository_root(os.path.dirname(path)) or self._config.root)
        return not self.is_unread(path)

    def is_unread(self, path: str) -> bool:
        """Whether an error stopped a definition here, and so every later check of it."""
        return os.path.abspath(path) in self._unread


def _absolute(paths: Iterable[str]) -> set[str]:
    return set(map(os.path.abspath, paths))
