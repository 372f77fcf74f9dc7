"""Definitions that a side could not read. They are never "no change", and never a removal."""

import re
from collections.abc import Hashable, Iterator
from functools import cached_property

from opspec.changes.sides import Side
from opspec.config import Config
from opspec.findings import Finding
from opspec.paths import is_within
from opspec.project.includes import IncludeGraph
from opspec.project.loading import Definition
from opspec.project.sources import op_folder
from opspec.rules.changes import UNCOMPARED
from opspec.tree import Tree, UnreadableFile


class Unread:
    def __init__(self, side: Side, config: Config) -> None:
        self.side = side
        self._config = config
        # An op that was read in spite of an error, such as an unknown SoC, can be compared.
        read = {
            (found.op.name, path)
            for found in side.project.definitions
            if not found.sound
            for path in (found.op.span.path, *found.includes)
        }
        self.errors = [
            error
            for error in side.project.faults
            if error.severity == "error" and (error.op, error.span.path) not in read
        ]

    def key(self, error: Finding) -> Hashable:
        return self.side.relative(error.span.path), error.rule, error.op, error.message

    def may_be(self, other: Definition, other_side: Side) -> bool:
        """Whether an op of the other side may be one that was not read on this one."""
        if other.op.name in self._names:
            return True
        folder = other_side.relative(other.folder)
        return any(is_within(folder, blind) for blind in self._blind_folders)

    @cached_property
    def _names(self) -> set[str]:
        nameless = {error.span.path for error in self.errors if not error.op}
        named = {error.op for error in self.errors if error.op}
        return named.union(*(words_in(path, self.side.tree) for path in nameless))

    @cached_property
    def _blind_folders(self) -> set[str]:
        """Where not even a word could be read."""
        tree = self.side.tree
        paths = {error.span.path for error in self.errors if not words_in(error.span.path, tree)}
        return {self.side.relative(p if tree.is_folder(p) else op_folder(p)) for p in paths}

    @cached_property
    def fingerprints(self) -> dict[Finding, Hashable]:
        """For each error, the content of every file that could bear on its definition."""
        graph = IncludeGraph(self._config, self.side.tree)
        return {error: self._fingerprint(error, graph) for error in self.errors}

    def _fingerprint(self, error: Finding, graph: IncludeGraph) -> Hashable:
        sources = [error.span.path]
        if error.span.path not in self.side.project.sources:  # then it is in a header
            sources += graph.reaching([error.span.path], self.side.project.sources)
        try:
            contents = frozenset(hash(self.side.tree.read(path)) for path in graph.reached(sources))
        except UnreadableFile:
            return object()
        return error.rule, error.op, contents


def uncompared(old: Unread, new: Unread, excuse_unchanged: bool) -> Iterator[Finding]:
    """A fault that both sides have is reported once."""
    shared = set(map(old.key, old.errors)) & set(map(new.key, new.errors))
    same: set[Hashable] = set()
    if excuse_unchanged and old.errors and new.errors:
        same = set(old.fingerprints.values()) & set(new.fingerprints.values())
    for unread, which in ((old, "old"), (new, "new")):
        for error in unread.errors:
            is_same = bool(same) and unread.fingerprints[error] in same
            on_both = is_same or unread.key(error) in shared
            if on_both and unread is old:
                continue
            cause = "neither side can be read" if on_both else f"the {which} side cannot be read"
            if is_same:
                cause += ", but the two are the same"
            yield unread.side.locate(error)._replace(
                rule=UNCOMPARED.name,
                severity="note" if is_same else "error",
                message=f"{cause}: {error.message}",
            )


def words_in(path: str, tree: Tree) -> set[str]:
    try:
        return set(re.findall(r"\w+", tree.text(path), re.ASCII))
    except UnreadableFile:
        return set()
