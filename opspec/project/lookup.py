"""Finding one op by name: in the given path or ./specs, then among those that ship with opspec."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from opspec.config import Config
from opspec.errors import OpspecError, UsageError
from opspec.findings import Finding, in_reading_order
from opspec.model import Op, snake_case
from opspec.parallel import Progress
from opspec.paths import StrPath, bundled, is_within
from opspec.phrases import closest, listed
from opspec.project.loading import Project, load
from opspec.report import render

_Stamp = tuple[int, int] | None


class _Found(NamedTuple):
    ops: tuple[Op, ...]
    config: Config | None
    stamps: tuple[tuple[str, _Stamp], ...]


_found: dict[tuple[str, StrPath | None, str | None, str], _Found] = {}


def find_op(
    name: str, specs: StrPath | None = None, config: Config | None = None, soc: str | None = None
) -> Op:
    """The definition that has `soc`, or else any definition of the op."""
    ops = find_ops(name, specs, config, soc)
    return ops[0] if len(ops) == 1 else next((op for op in ops if soc in op.targets), ops[0])


def find_ops(
    name: str, specs: StrPath | None = None, config: Config | None = None, soc: str | None = None
) -> tuple[Op, ...]:
    """Every definition of an op: there may be several, for different SoCs.

    The answer is remembered until one of its files changes.
    """
    key = (name, specs, soc, os.getcwd())
    known = _found.get(key)
    if known and known.config == config and all(_stamp(p) == stamp for p, stamp in known.stamps):
        return known.ops

    places = _search_path(specs)
    others: list[str] = []
    searched: list[str] = []
    for place in places:
        project = _load_for(name, place, config, soc)
        if definitions := [d for d in project.definitions if d.op.name == name]:
            # Prefer the main set to experimental/ and templates, unless those were named.
            main = [d for d in definitions if not d.set_root or is_within(place, d.set_root)]
            chosen = main or definitions
            files = [path for d in chosen for path in (d.op.span.path, *d.includes)]
            stamps = tuple((path, _stamp(path)) for path in (os.fspath(specs or "specs"), *files))
            _found[key] = _Found(tuple(d.op for d in chosen), config, stamps)
            return _found[key].ops
        if name in project.cpu_only:
            raise OpspecError(f"{name} has no AI Core config", "opspec passes over AICPU ops")
        others += [d.op.name for d in project.definitions]
        searched.append("the specs that ship with opspec" if place == places[-1] else place)
        if name.lower() in map(str.lower, others):
            break  # the user's `SCALE` may be what they mean by Scale, so ours must not stand in
    likely = closest(name.replace("_", ""), others)
    raise OpspecError(
        f"there is no op {name} in {listed(searched, 'or')}",
        f"did you mean {likely}?" if likely else "give the folder of its definition with --specs",
    )


def all_ops(
    specs: StrPath | None, config: Config, socs: Sequence[str], progress: Progress | None
) -> tuple[list[Op], list[Finding]]:
    """The ops of the first place that has any, by name, and the errors there."""
    project = load(_search_path(specs)[:1], config, progress=progress, socs=socs)
    if not project.sources and not project.findings:
        if specs is not None:
            raise OpspecError(f"no definition in {os.fspath(specs)}", "check the path in --specs")
        project = load([bundled("specs")], config)
    ops = sorted((definition.op for definition in project.definitions), key=lambda op: op.name)
    return ops, in_reading_order(f for f in project.faults if f.severity == "error")


def _search_path(specs: StrPath | None) -> list[str]:
    if specs is None:
        return ["specs", bundled("specs")] if os.path.isdir("specs") else [bundled("specs")]
    if not os.path.exists(specs):
        raise UsageError(f"{os.fspath(specs)} does not exist", "name a definition or its folder")
    return [os.fspath(specs), bundled("specs")]


def _load_for(name: str, place: str, config: Config | None, soc: str | None) -> Project:
    """Read the files that mention the op, and the rest only if those do not define it."""
    socs = [soc] if soc else []
    usual = os.path.join(place, f"{snake_case(name)}.yaml")
    paths = [usual, place] if os.path.isfile(usual) else [place]
    project = load(paths, config, socs=socs, one_set=True, mentioning=name)
    if not (found := any(d.op.name == name for d in project.definitions)):
        project = load(paths, config, socs=socs)
        found = any(d.op.name == name for d in project.definitions)
    own_files = {os.path.normpath(path) for path in paths}

    def may_concern_it(fault: Finding) -> bool:
        """A file that names no op, or is named after this one, may be the one that was meant."""
        return fault.op == name or (not found and (not fault.op or fault.span.path in own_files))

    errors = [f for f in project.faults if f.severity == "error" and may_concern_it(f)]
    if errors:
        raise OpspecError(
            f"cannot use {name} from {place}:\n{render(errors, 'concise').rstrip()}",
            f"`opspec validate {errors[0].span.path}` shows how to mend it",
        )
    return project


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
