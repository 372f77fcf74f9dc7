"""What goes to and comes from the code that edits one companion file."""

from collections.abc import Collection
from typing import NamedTuple

from opspec.findings import Finding, Rule
from opspec.generation.losses import Loss
from opspec.model import Op


class Task(NamedTuple):
    op: Op
    before: Op  # as the C++ had it
    findings: Collection[Finding]  # what `validate` says of the file; nothing else is mended
    may_remove: bool

    def has(self, *rules: Rule) -> bool:
        return any(finding.rule == rule.name for finding in self.findings for rule in rules)


class Mended(NamedTuple):
    text: str
    losses: tuple[Loss, ...] = ()
