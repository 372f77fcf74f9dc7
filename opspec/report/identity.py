"""What makes two findings the same one, across edits, machines and releases of opspec.

Baselines store this, so it holds no line number and no wording: only what the finding is about.
"""

import re
from typing import NamedTuple

from opspec.findings import Finding
from opspec.levels import paths_of
from opspec.paths import relative_path
from opspec.rules.definitions import DUPLICATE_OP

_QUOTED = re.compile(r"`([^`]+)`")


class Identity(NamedTuple):
    path: str
    rule: str
    op: str
    soc: str  # empty for none, or for several
    about: tuple[str, ...]  # the rows or names at fault, sorted
    related: tuple[str, ...]  # other files that a run must read to find it

    @property
    def fault(self) -> tuple[str, ...]:
        """All but the related files: a companion's fault stays when its definition moves."""
        return self.path, self.rule, self.op, self.soc, *self.about


def identity(finding: Finding, root: str) -> Identity:
    paths = [relative_path(path, root) for path in paths_of(finding)] or [""]
    if finding.rule == DUPLICATE_OP.name:  # it is located in whichever file was read second
        paths.sort()
    about = finding.about or _QUOTED.findall(finding.message)
    return Identity(
        paths[0],
        finding.rule,
        finding.op or "",
        finding.soc or "",
        tuple(sorted(set(about))),
        tuple(sorted(paths[1:])),
    )
