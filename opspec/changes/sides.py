"""The two things that are compared."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from opspec.findings import Finding, Related, Span
from opspec.model import Op, Target
from opspec.project.loading import Definition, Project
from opspec.tree import Tree

Loader = Callable[[Sequence[str], Tree], Project]
"""Reads some paths in a tree, with the options that both sides share."""


class Side(NamedTuple):
    name: str  # as the user gave it
    root: str  # sets and folders are matched with the other side's by their path from here
    project: Project
    tree: Tree
    shown_as: Mapping[str, str] = {}  # by absolute path, a suffix for files that differ on disk

    def relative(self, path: str) -> str:
        return os.path.relpath(path or ".", self.root)

    def set_of(self, definition: Definition) -> str:
        """Empty for the main set, which is whichever one the root is in."""
        path = self.relative(definition.set_root or self.root)
        return "" if path.split(os.sep)[0] in (os.curdir, os.pardir) else path

    def shown(self, span: Span) -> Span:
        return span._replace(path=span.path + self.shown_as.get(os.path.abspath(span.path), ""))

    def locate(self, finding: Finding) -> Finding:
        """A finding in this side's files must still be located at a path that the user has."""
        related = [place._replace(span=self.shown(place.span)) for place in finding.related]
        if (shown := self.shown(finding.span)) != finding.span:
            related.insert(0, Related(shown, finding.label or f"in {self.name}"))
            finding = finding._replace(span=Span(finding.span.path), label="", replacement=None)
        return finding._replace(related=tuple(related))


class Variant(NamedTuple):
    """An op on one SoC of one side."""

    side: Side
    definition: Definition
    target: Target

    @property
    def op(self) -> Op:
        return self.definition.op

    def before(self, span: Span) -> tuple[Related, ...]:
        return (Related(self.side.shown(span), "before"),) if span.path else ()
