"""Definitions to per-SoC tables."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opspec.config import Config
from opspec.emit.tables import ini_text, json_member, json_text, section
from opspec.errors import OpspecError
from opspec.findings import Finding, Span, has_errors, in_reading_order
from opspec.model import Op
from opspec.parallel import Progress
from opspec.paths import Paths, StrPath, join
from opspec.project.intake import take
from opspec.rules.files import OUTDATED_TABLE
from opspec.tree import DISK
from opspec.writing import write_files

_TABLE_NAME = re.compile(r"aic-(.+)-ops-info\.(?:json|ini)")


class Tables(NamedTuple):
    files: Mapping[str, str]  # text by file name; without the ops that have an error
    ops: Mapping[str, tuple[str, ...]]  # by SoC: the ops in its table
    left_out: Mapping[str, tuple[str, ...]]  # by requested SoC: the ops that lack it
    findings: tuple[Finding, ...]
    passed_over: tuple[str, ...]  # experimental/ and template folders that no path names
    cpu_only: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not has_errors(self.findings)

    def write(self, folder: StrPath, *, keep_going: bool = False) -> None:
        """Write every table, or none. Tables that are already right keep their timestamps."""
        if not self.ok and not keep_going:
            raise OpspecError(
                "the definitions have errors, so no table was written",
                "see `findings`, or pass keep_going=True to leave those ops out",
            )
        write_files(
            {path: self.files[os.path.basename(path)].encode() for path in self._differing(folder)}
        )

    def check(self, folder: StrPath) -> list[Finding]:
        """An error for each table in a folder that is missing, different or no longer made."""
        help = "run the same command without --check"
        return [
            OUTDATED_TABLE.at(Span(path), f"this table {fault}", help)
            for path in self._differing(folder)
            for fault in ["differs from its definitions" if DISK.is_file(path) else "is missing"]
        ] + [
            OUTDATED_TABLE.at(Span(path), "no op has this table's SoC", "delete it")
            for path in self.stale(folder)
        ]

    def _differing(self, folder: StrPath) -> list[str]:
        paths = {join(os.fspath(folder), name): text.encode() for name, text in self.files.items()}
        return [
            path
            for path, data in paths.items()
            if not DISK.is_file(path) or DISK.head(path, len(data) + 1) != data
        ]

    def stale(self, folder: StrPath) -> list[str]:
        """The tables in a folder, for the requested SoCs, that the definitions no longer give."""
        return [
            join(os.fspath(folder), name)
            for name in DISK.listing(os.fspath(folder))[1]
            if (table := _TABLE_NAME.fullmatch(name))
            and name not in self.files
            and (not self.left_out or table[1] in self.left_out)
        ]


def compile(
    paths: Paths = ".",
    *,
    socs: Sequence[str] = (),
    config: Config | None = None,
    progress: Progress | None = None,
) -> Tables:
    """The tables for `socs`, or for every SoC that a definition names. Nothing is written."""
    project, requested, ops, findings, _ = take(paths, socs, config, progress, one_set=True)
    ops = sorted(ops, key=lambda op: op.name)
    by_soc: dict[str, list[Op]] = {}
    for op in ops:
        for soc in op.targets:
            if not requested or soc in requested:
                by_soc.setdefault(soc, []).append(op)

    files = {}
    for soc, members in sorted(by_soc.items()):
        sections = [(op.name, section(op, op.targets[soc])) for op in members]
        files[f"aic-{soc}-ops-info.json"] = json_text([json_member(*each) for each in sections])
        files[f"aic-{soc}-ops-info.ini"] = "".join([ini_text(*each) for each in sections])
    held = {soc: tuple(op.name for op in members) for soc, members in sorted(by_soc.items())}
    names = {op.name for op in ops}
    return Tables(
        files,
        held,
        {soc: tuple(sorted(names.difference(held.get(soc, ())))) for soc in requested},
        tuple(in_reading_order(findings)),
        project.passed_over,
        project.cpu_only,
    )
