"""Every definition under some paths, read into the model."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opspec.checks import check_op
from opspec.config import Config
from opspec.findings import Finding, Related, has_errors
from opspec.model import ANY_SOC, Op, Origin, Reading
from opspec.parallel import Progress, map_items
from opspec.paths import is_within
from opspec.phrases import listed
from opspec.project.search import Source, find_sources
from opspec.rules.definitions import DUPLICATE_OP
from opspec.tree import DISK, Tree


class Definition(NamedTuple):
    op: Op  # the truth: the spec where the folder has one
    folder: str  # the op folder: the one that holds op_host/, or else the source's own
    set_root: str  # absolute path of the experimental/ or template folder above it, or ""
    cpp: Op | None = None  # the C++ of the same op in the same folder, when `op` is a spec
    includes: tuple[str, ...] = ()
    sound: bool = True  # no error concerns it, so it may go into a table


class Project(NamedTuple):
    definitions: tuple[Definition, ...]
    findings: tuple[Finding, ...]  # from the readers and the checks on the model
    sources: tuple[str, ...]  # files that were read as definitions, broken ones too
    cpu_only: tuple[str, ...]
    outranked: frozenset[Finding] = frozenset()  # those `findings` in C++ that has a spec
    passed_over: tuple[str, ...] = ()  # sets of their own that `one_set` left unread

    @property
    def faults(self) -> list[Finding]:
        """The findings that bear on the truth, leaving out C++ that a spec speaks for."""
        return [finding for finding in self.findings if finding not in self.outranked]


class _Read(NamedTuple):
    source: Source
    reading: Reading
    checks: tuple[Finding, ...]


def load(
    paths: Sequence[str],
    config: Config | None = None,
    *,
    tree: Tree = DISK,
    progress: Progress | None = None,
    socs: Sequence[str] = (),
    one_set: bool = False,
    importing: bool = False,
    mentioning: str = "",
) -> Project:
    """Find, read and check the definitions. Finding none is not a fault here.

    `socs` are given to msopgen prototypes. `one_set` passes over experimental/ and templates
    unless a path names them, and takes the rest as one set. `importing` passes over specs, and
    `mentioning` over files that lack that text.
    """
    config = config or Config()
    search = find_sources(paths, config, tree, mentioning)
    sources = [s for s in search.sources if not (importing and s.kind == "spec")]
    passed_over = {}
    if one_set:
        roots = {source.set_root for source in sources} - {""}
        passed_over = {r: None for r in sorted(roots) if not any(is_within(p, r) for p in paths)}
        sources = [source for source in sources if source.set_root not in passed_over]

    def read(source: Source) -> _Read:
        reading = _read(source.kind, source.path, config, tree, search.registrations, socs)
        checks = [finding for op in reading.ops for finding in check_op(op, config.extra_socs)]
        return _Read(source, reading, tuple(checks))

    reads = _without_bystanders(map_items(read, sources, progress))
    definitions, findings, outranked = _settle(reads)
    clashes, clashing = _clashes(definitions, one_set)
    if importing:  # each gets a spec in its own folder, and only a table cannot hold both
        clashes, clashing = [clash._replace(severity="warning") for clash in clashes], set()
    return Project(
        tuple(d._replace(sound=False) if i in clashing else d for i, d in enumerate(definitions)),
        (*search.faults, *findings, *clashes),
        tuple(read.source.path for read in reads if any(read.reading)),
        tuple(name for read in reads for name in read.reading.cpu_only),
        frozenset(outranked),
        tuple(passed_over),
    )


def _read(
    kind: Origin,
    path: str,
    config: Config,
    tree: Tree,
    registrations: Sequence[str],
    socs: Sequence[str],
) -> Reading:
    # Each reader costs start-up time, and most runs need only one.
    if kind == "spec":
        from opspec.spec.read import read_spec

        return read_spec(path, config, tree)
    if kind == "cpp":
        from opspec.cpp.read import read_cpp

        return read_cpp(path, config, tree, registrations)
    from opspec.msopgen import read_msopgen

    return read_msopgen(path, socs, tree)


def _without_bystanders(reads: list[_Read]) -> list[_Read]:
    """Drop files that were read only for lying beside a named one, and hold other ops."""
    asked = {
        (r.source.home, name) for r in reads if not r.source.beside for name in r.reading.names
    }
    return [
        read
        for read in reads
        if not read.source.beside
        or any((read.source.home, name) in asked for name in read.reading.names)
        or (not read.reading.names and has_errors(read.reading.findings))
    ]


def _settle(reads: list[_Read]) -> tuple[list[Definition], list[Finding], list[Finding]]:
    """Rank the sources of each op: a spec, even a broken one, then C++, then msopgen JSON."""
    specs = {
        (r.source.home, name) for r in reads if r.source.kind == "spec" for name in r.reading.names
    }
    homes: dict[str, list[str]] = {}
    for read in (read for read in reads if read.source.kind != "msopgen"):
        for name in read.reading.names:
            homes.setdefault(name, []).append(read.source.home)

    def is_outranked(source: Source, name: str | None) -> bool:
        if source.kind == "msopgen":  # it may lie above the op's folder, or among its tests
            rivals = homes.get(name or "", ())
            return any(is_within(h, source.home) or is_within(source.home, h) for h in rivals)
        return source.kind == "cpp" and (source.home, name) in specs

    definitions, findings, outranked = [], [], []
    twins: dict[tuple[str, str], list[tuple[Op, Reading]]] = {}
    for source, reading, checks in reads:
        own = [f for f in (*reading.findings, *checks) if not is_outranked(source, f.op)]
        findings += own
        if source.kind == "cpp":
            outranked += [f for f in reading.findings if is_outranked(source, f.op)]
        for op in reading.ops:
            if not is_outranked(source, op.name):
                sound = not has_errors(f for f in own if f.op == op.name)
                definitions.append(
                    Definition(op, source.folder, source.set_root, None, reading.includes, sound)
                )
            elif source.kind == "cpp":
                twins.setdefault((source.home, op.name), []).append((op, reading))
    return _with_twins(definitions, twins), findings + outranked, outranked


def _with_twins(
    definitions: list[Definition], twins: dict[tuple[str, str], list[tuple[Op, Reading]]]
) -> list[Definition]:
    """Pair each spec with its C++. A folder may define an op twice, for different SoCs."""
    if not twins:
        return definitions
    paired = []
    for definition in definitions:
        socs = definition.op.targets.keys()
        if rivals := twins.get((os.path.abspath(definition.folder), definition.op.name)):
            cpp, reading = max(rivals, key=lambda twin: len(twin[0].targets.keys() & socs))
            definition = definition._replace(cpp=cpp, includes=reading.includes)
        paired.append(definition)
    return paired


def _clashes(definitions: Sequence[Definition], one_set: bool) -> tuple[list[Finding], set[int]]:
    """A finding for each definition that repeats an earlier one, and the indexes of both."""
    owners: dict[tuple[str, str, str], int] = {}
    findings, clashing = [], set()
    for index, definition in enumerate(definitions):
        shared: dict[int, list[str]] = {}
        for soc in definition.op.targets.keys() - {ANY_SOC}:
            key = ("" if one_set else definition.set_root, definition.op.name, soc)
            if (owner := owners.setdefault(key, index)) != index:
                shared.setdefault(owner, []).append(soc)
        for owner, socs in sorted(shared.items()):
            clashing |= {owner, index}
            findings.append(_clash(definitions[owner].op, definition.op, socs))
    return findings, clashing


def _clash(first: Op, second: Op, socs: Iterable[str]) -> Finding:
    socs = sorted(socs)
    return DUPLICATE_OP.at(
        second.span,
        f"{second.name} is defined twice for {listed(socs)}",
        "rename or remove one, or give each its own SoCs: a table holds one section for an op",
        op=second.name,
        soc=socs[0] if len(socs) == 1 else None,
        related=[Related(first.span, "also defined here")],
    )
