"""What makes two findings the same one, across edits that move lines and across machines."""

import os
import re
from typing import NamedTuple

from opspec.findings import Finding
from opspec.levels import paths_of
from opspec.paths import relative_path
from opspec.rules.definitions import DUPLICATE_OP

_LINE_NUMBER = re.compile(r"\b(lines? |column |\w\.\w{1,8}:)\d+(?::\d+| and \d+)?")


class Identity(NamedTuple):
    path: str
    rule: str
    op: str
    soc: str
    message: str  # tells one fault from another of its rule in the same file
    related: tuple[str, ...]  # other files that a run must read to find it

    @property
    def fault(self) -> tuple[str, ...]:
        """All but the related files: a companion's fault stays when its definition moves."""
        return self.path, self.rule, self.op, self.soc, self.message


def identity(finding: Finding, root: str) -> Identity:
    paths = {path: relative_path(path, root) for path in paths_of(finding)}
    message = finding.message
    if named := [path for path in paths if path in message and os.path.isfile(path)]:
        whole_names = "|".join(map(re.escape, sorted(named, key=len, reverse=True)))
        message = re.sub(rf"(?<![\w/.-])(?:{whole_names})", lambda m: paths[m[0]], message)
    own, *others = paths.values() or [""]
    if finding.rule == DUPLICATE_OP.name:  # it is located in whichever file was read second
        own, *others = sorted(paths.values())
    return Identity(
        own,
        finding.rule,
        finding.op or "",
        finding.soc or "",
        _LINE_NUMBER.sub(r"\1N", message),
        tuple(sorted(others)),
    )
