"""The definitions that `compile` and `import` may use, and the faults of the others."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from opspec.config import Config, load_config
from opspec.facts.socs import resolve_soc
from opspec.findings import Finding
from opspec.model import ANY_SOC, Op
from opspec.parallel import Progress
from opspec.paths import Paths, as_list, require_existing
from opspec.project.loading import Project, load
from opspec.project.sources import no_definitions
from opspec.rules.definitions import SOC_NEEDED


class Intake(NamedTuple):
    project: Project
    socs: list[str]  # the requested ones, by table name
    ops: list[Op]
    findings: list[Finding]
    config: Config


def take(
    paths: Paths,
    socs: Sequence[str],
    config: Config | None,
    progress: Progress | None,
    *,
    one_set: bool,
    importing: bool = False,
) -> Intake:
    require_existing(names := as_list(paths))
    config = config or load_config(names)
    tables = list(dict.fromkeys(resolve_soc(soc, config.extra_socs) for soc in socs))
    project = load(
        names, config, progress=progress, socs=tables, one_set=one_set, importing=importing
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
        help = ""
        if importing:
            help = "`import` takes C++ that has `OP_ADD`, and msopgen JSON"
        elif project.passed_over:
            help = f"name {os.path.relpath(project.passed_over[0])} to use the ops in it"
        findings += [no_definitions(name, help) for name in names]
    return Intake(project, tables, ops, findings, config)
