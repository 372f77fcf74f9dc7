"""An op folder with the changes that are planned for it so far."""

import os
from typing import NamedTuple

from opspec.config import Config
from opspec.findings import Span
from opspec.limits import MAX_FILE_BYTES
from opspec.paths import is_within
from opspec.rules.generation import CANNOT_GENERATE
from opspec.tree import DISK, Tree


class Change(NamedTuple):
    path: str
    before: bytes | None  # None for a new file
    after: bytes | None  # None for a file that is deleted


class Refusal(Exception):
    """A file cannot be made to agree with the spec."""

    def __init__(self, span: Span, message: str, help: str) -> None:
        super().__init__(message)
        self.finding = CANNOT_GENERATE.at(span, message, help)


class Workspace:
    def __init__(self, folder: str, config: Config) -> None:
        self.folder, self.config = folder, config
        self._planned: dict[str, bytes | None] = {}

    def is_planned(self, path: str) -> bool:
        return path in self._planned

    def is_free(self, path: str) -> bool:
        return not self.is_planned(path) and not os.path.lexists(path)

    def tree_for(self, path: str) -> Tree:
        """Shows one file as planned so far. Several ops may share it, and edit it in turn."""
        return Tree({path: self._planned[path]}) if self.is_planned(path) else DISK

    def plan(self, path: str, data: bytes | None) -> None:
        real = os.path.realpath(path)
        if not is_within(real, os.path.realpath(self.folder)):
            raise Refusal(
                Span(path),
                f"{path} leads out of the op's folder, to {real}",
                "edit that file by hand, or replace the link with a copy",
            )
        if data and len(data) > MAX_FILE_BYTES:
            raise Refusal(
                Span(path),
                f"{path} would be larger than the limit of {MAX_FILE_BYTES >> 20} MiB",
                "give the op fewer rows, or switch this kind of file off in opspec.toml",
            )
        self._planned[path] = data

    def changes(self) -> list[Change]:
        changes = (
            Change(path, DISK.read(path) if DISK.is_file(path) else None, data)
            for path, data in self._planned.items()
        )
        return [change for change in changes if change.before != change.after]
