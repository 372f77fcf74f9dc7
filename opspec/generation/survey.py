"""What an op folder holds on disk. It is read once, however many ops share it."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from opspec.companions.folder import Companions, Owned, read_companions
from opspec.companions.locate import is_named_after
from opspec.config import Config
from opspec.findings import Finding
from opspec.levels import with_levels
from opspec.paths import join
from opspec.project.loading import Definition
from opspec.project.sources import candidates, kind_by_suffix
from opspec.rules.companions import BINARY_STRAY_SOC
from opspec.tree import DISK
from opspec.validation.api import validate

_REGISTRATION = re.compile(rb"^[^/\n]*?\bOP_ADD\s*\(\s*(\w+)", re.MULTILINE)


class Survey:
    def __init__(self, definitions: Sequence[Definition], config: Config) -> None:
        self._folder, self._config = definitions[0].folder, config
        self._ops = [definition.op for definition in definitions]
        self.spec_names = {op.name for op in self._ops}

    @cached_property
    def cpp_files(self) -> list[str]:
        """Those in op_host/, even if opspec.toml excludes them."""
        config = self._config._replace(exclude=None)
        paths = candidates(join(self._folder, "op_host"), config, DISK, [])
        return [path for path in paths if kind_by_suffix(path) == "cpp"]

    @cached_property
    def registered(self) -> dict[str, str]:
        """The file that has each op's OP_ADD, whether or not its definition could be read."""
        return {
            name.decode(): path
            for path in self.cpp_files
            for name in _REGISTRATION.findall(DISK.read(path))
        }

    def companions(self, op_name: str) -> Companions:
        unreadable = [f for f in self._companions.unreadable if f.op in (op_name, None)]
        return self._by_op[op_name]._replace(unreadable=unreadable)

    @cached_property
    def _companions(self) -> Companions:
        return read_companions(self._folder, self._ops, self._config)

    @cached_property
    def _by_op(self) -> defaultdict[str, Companions]:
        by_op: defaultdict[str, Companions] = defaultdict(
            lambda: Companions([], [], [], [], [], [])
        )
        for group in ("binaries", "keys", "prototypes", "readmes"):
            files: list[Owned[Any]] = getattr(self._companions, group)
            in_folder = Counter(os.path.dirname(file.source.path) for _, file in files)
            for owned in files:
                alone = len(self._ops) == in_folder[os.path.dirname(owned.file.source.path)] == 1
                # A leftover file of some other op must not be made over into one of ours.
                if alone or group == "readmes" or _names_its_op(owned):
                    getattr(by_op[owned.op.name], group).append(owned)
        return by_op

    def unaccepted(self, findings: Iterable[Finding], op_name: str) -> list[Finding]:
        """Those that no level, baseline or comment keeps `validate` from showing."""
        return [
            finding
            for finding in with_levels(findings, self._config)
            if finding.severity != "note" and self._is_shown(finding, op_name)
        ]

    def _is_shown(self, finding: Finding, op_name: str) -> bool:
        if self._shown is None:
            return True
        return any((name, *_subject(finding)) in self._shown for name in (op_name, None))

    @cached_property
    def _shown(self) -> set[tuple[str | None, str, str]] | None:
        """None if the specs lie elsewhere, so that `validate` would not look at this folder."""
        specs = [op.span.path for op in self._ops]
        if {os.path.dirname(os.path.abspath(s)) for s in specs} != {os.path.abspath(self._folder)}:
            return None
        return {(f.op, *_subject(f)) for f in validate(specs, self._config).findings}


def _names_its_op(owned: Owned[Any]) -> bool:
    name, (path, text) = owned.op.name, owned.file.source
    return is_named_after(path, name) or bool(re.search(rf"\b{name}\b", text, re.IGNORECASE))


def _subject(finding: Finding) -> tuple[str, str]:
    """The folder of a stray SoC is reported at only one of its files."""
    path = finding.span.path
    return finding.rule, os.path.dirname(path) if finding.rule == BINARY_STRAY_SOC.name else path
