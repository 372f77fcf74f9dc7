"""Which faults a project has accepted. To `generate`, a companion with only those agrees."""

import os
from collections.abc import Iterable
from functools import cached_property

from opspec.config import Config
from opspec.findings import Finding
from opspec.levels import with_levels
from opspec.project.loading import Definition
from opspec.rules.companions import BINARY_STRAY_SOC
from opspec.validation.api import validate


class Acceptance:
    def __init__(self, definition: Definition, config: Config) -> None:
        self._spec, self._config = definition.op.span.path, config
        homes = (os.path.dirname(self._spec), definition.folder)
        self._lies_in_folder = len(set(map(os.path.abspath, homes))) == 1

    def open(self, findings: Iterable[Finding]) -> list[Finding]:
        """Those that no level, baseline or comment keeps `validate` from showing."""
        return [
            finding
            for finding in with_levels(findings, self._config)
            if finding.severity != "note"
            and (not self._lies_in_folder or _subject(finding) in self._shown)
        ]

    @cached_property
    def _shown(self) -> set[tuple[str, str]]:
        return set(map(_subject, validate(self._spec, self._config).findings))


def _subject(finding: Finding) -> tuple[str, str]:
    """The folder of a stray SoC is reported at only one of its files."""
    path = finding.span.path
    return finding.rule, os.path.dirname(path) if finding.rule == BINARY_STRAY_SOC.name else path
