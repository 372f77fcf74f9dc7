"""The definitions that `compile` and `import` may use, and the faults of the others."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from opspec.config import Config, load_config
from opspec.errors import UsageError
from opspec.facts.socs import resolve_soc
from opspec.findings import Finding, Span
from opspec.model import ANY_SOC, Op
from opspec.parallel import Progress
from opspec.project import Project, load
from opspec.rules.definitions import SOC_NEEDED
from opspec.rules.files import NO_DEFINITIONS

StrPath = str | os.PathLike[str]
StrPaths = StrPath | Sequence[StrPath]


class Intake(NamedTuple):
    project: Project
    socs: list[str]  # the requested ones, by table name
    ops: list[Op]
    findings: list[Finding]


def existing_paths(paths: StrPaths) -> list[str]:
    many = [paths] if isinstance(paths, str | os.PathLike) else paths
    names = [os.fspath(path) for path in many] or ["."]
    for name in names:
        if not os.path.exists(name):
            raise UsageError(f"{name} does not exist", "name a definition or a folder of them")
    return names


def take(
    paths: StrPaths,
    socs: Sequence[str],
    config: Config | None,
    progress: Progress | None,
    *,
    one_set: bool,
    ignore_specs: bool = False,
) -> Intake:
    names = existing_paths(paths)
    config = config or load_config(names)
    tables = list(dict.fromkeys(resolve_soc(soc, config.extra_socs) for soc in socs))
    project = load(
        names, config, progress=progress, socs=tables, one_set=one_set, ignore_specs=ignore_specs
    )
    findings = project.faults
    ops = []
    for op in (definition.op for definition in project.definitions if definition.sound):
        if ANY_SOC in op.targets:
            help = "give one with --soc, such as `--soc ascend910b`"
            findings.append(
                SOC_NEEDED.at(op.span, "an msopgen JSON names no SoC", help, op=op.name)
            )
        else:
            ops.append(op)
    # Resolved again, since a definition may still use a former name, and a table's name wins.
    in_use = {soc for op in ops for soc in op.targets}.union(config.extra_socs)
    tables = list(dict.fromkeys(resolve_soc(soc, in_use) for soc in socs))
    if not project.sources and not project.findings:
        help = "a spec starts with `opspec: 1`, and a C++ definition has `OP_ADD`"
        if ignore_specs:
            help = "`import` takes C++ that has `OP_ADD`, and msopgen JSON"
        elif project.passed_over:
            help = f"name {os.path.relpath(project.passed_over[0])} to use the ops in it"
        findings += [
            NO_DEFINITIONS.at(Span(name), f"no definition in {name}", help) for name in names
        ]
    return Intake(project, tables, ops, findings)
