"""Checks the companions of every definition in a project."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from opspec.companions.ascendc_config import parse_ascendc_config
from opspec.companions.drift.ascendc_config import check_ascendc_config
from opspec.companions.drift.binary import check_binary
from opspec.companions.drift.cmake import check_cmake
from opspec.companions.drift.prototype import check_prototype
from opspec.companions.drift.readme import check_readme
from opspec.companions.drift.simplified_key import check_simplified_key
from opspec.companions.drift.soc_folder import stray_soc
from opspec.companions.drift.spec_cpp import check_spec_against_cpp
from opspec.companions.folder import Companions, read_companions
from opspec.companions.locate import ascendc_config_above
from opspec.companions.source import Malformed, read_source
from opspec.config import Config
from opspec.findings import Finding, in_reading_order
from opspec.model import Op
from opspec.parallel import Progress, map_items
from opspec.project.loading import Definition, Project
from opspec.tree import DISK, Tree, UnreadableFile


class CompanionReport(NamedTuple):
    findings: tuple[Finding, ...]
    files: tuple[str, ...]  # the companions that were checked


def check_companions(
    project: Project, config: Config, tree: Tree = DISK, progress: Progress | None = None
) -> CompanionReport:
    by_folder: dict[str, list[Definition]] = {}
    for definition in project.definitions:
        if definition.op.origin != "msopgen":  # such a file starts a project and is then stale
            by_folder.setdefault(definition.folder, []).append(definition)
    check = partial(check_folder, config=config, tree=tree)
    reports = map_items(check, list(by_folder.values()), progress)
    reports += _check_ascendc_configs(by_folder, config, tree)
    return CompanionReport(
        tuple(in_reading_order(finding for report in reports for finding in report.findings)),
        tuple(sorted({path for report in reports for path in report.files})),
    )


def check_folder(
    definitions: Sequence[Definition], config: Config, tree: Tree = DISK
) -> CompanionReport:
    """The definitions of one op folder against the files in it."""
    ops = [_with_conditional_socs(definition) for definition in definitions]
    companions = read_companions(definitions[0].folder, ops, config, tree)
    findings = list(companions.unreadable)
    for definition in definitions:
        if definition.cpp:
            findings += check_spec_against_cpp(definition.op, definition.cpp)
    for op, binary in companions.binaries:
        findings += check_binary(binary, op)
    findings += _keys_in_stray_folders(companions)
    for op, key in companions.keys:
        findings += check_simplified_key(key, op, config.extra_socs)
    for op, prototype in companions.prototypes:
        findings += check_prototype(prototype, op, config, tree)
    for op, readme in companions.readmes:
        findings += check_readme(readme, op)
    for cmake in companions.cmake:
        findings += check_cmake(cmake, ops, config.extra_socs)
    return CompanionReport(tuple(findings), companions.paths)


def _with_conditional_socs(definition: Definition) -> Op:
    """A spec cannot say that a SoC is under an `#if`, but the C++ beside it can."""
    op, cpp = definition.op, definition.cpp
    return replace(op, conditional_socs=cpp.conditional_socs) if cpp else op


def _keys_in_stray_folders(companions: Companions) -> Iterator[Finding]:
    """A stray folder is reported at its binary.json, and at its ini only if it has none."""
    reported = {(op.name, os.path.dirname(file.source.path)) for op, file in companions.binaries}
    for op, file in companions.keys:
        path = file.source.path
        if (op.name, os.path.dirname(path)) not in reported and (stray := stray_soc(path, op)):
            yield stray


def _check_ascendc_configs(
    by_folder: dict[str, list[Definition]], config: Config, tree: Tree
) -> Iterator[CompanionReport]:
    known: dict[str, str | None] = {}
    ops_by_file: dict[str, dict[str, Op]] = {}
    for folder, definitions in by_folder.items():
        if (path := ascendc_config_above(folder, tree, known)) and not config.excludes(path):
            ops = ops_by_file.setdefault(path, {})
            for definition in definitions:
                # An experimental op may share its name, and so its entries, with a released one.
                if not definition.set_root or definition.op.name not in ops:
                    ops[definition.op.name] = definition.op
    for path, ops in ops_by_file.items():
        try:
            file = parse_ascendc_config(read_source(path, tree))
            findings = check_ascendc_config(file, ops.values())
        except UnreadableFile as error:
            findings = [error.finding(path)]
        except Malformed as error:
            findings = [error.finding]
        yield CompanionReport(tuple(findings), (path,))
