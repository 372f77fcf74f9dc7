"""The companions that an op folder does not have yet."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from opspec.companions.folder import Companions
from opspec.companions.locate import soc_of
from opspec.companions.source import Source
from opspec.declared import declared_tensors
from opspec.emit.binary_json import binary_json_text
from opspec.emit.proto import proto_text
from opspec.emit.simplified_key import simplified_key_text
from opspec.facts.socs import current_name
from opspec.generation.companions import BINARY, KEY, PROTO, Kind, mended
from opspec.generation.mending import Task
from opspec.generation.workspace import Refusal, Workspace
from opspec.model import Op, Target, snake_case
from opspec.paths import join


def absent_files(
    op: Op, before: Op, companions: Companions, asked: Collection[str], space: Workspace
) -> Iterator[tuple[str, str]]:
    """The path and text of each file of an `asked` kind, and of each that a new SoC lacks."""
    stem = snake_case(op.name)
    path = join(space.folder, "op_graph", stem + PROTO.suffix)
    if PROTO.name in asked and not companions.prototypes and space.is_free(path):
        _require_identifiers(op)
        yield path, proto_text(op, space.config.license_header)

    for kind in (BINARY, KEY):
        files = {soc_of(file.source.path): file for file in kind.files(companions)}
        models = {
            soc: file
            for soc, file in files.items()
            if soc and soc in before.targets and file.source.path.endswith(kind.suffix)
        }
        follows = bool(models) and kind.name not in space.config.generate_off
        for soc, target in op.targets.items():
            if soc not in files and (kind.name in asked or (follows and soc not in before.targets)):
                nearest = max(models, key=lambda s: _likeness(target, op, before, s), default="")
                model = models.get(nearest)
                name = os.path.basename(model.source.path) if model else stem + kind.suffix
                path = join(space.folder, "op_host", "config", soc, name)
                if space.is_free(path):
                    yield path, _text(kind, path, model, op, before, space)


def _require_identifiers(op: Op) -> None:
    tensors = declared_tensors(op, "input") + declared_tensors(op, "output")
    for name, span in [
        *((t.name, t.first.span) for t in tensors),
        *((a.name, a.span) for a in op.attrs),
    ]:
        if not re.fullmatch(r"\w+", name, re.ASCII):
            raise Refusal(
                span,
                f"a prototype cannot have the name `{name}`, since it becomes part of a C++ name",
                "use letters, digits and `_`, or set `proto = false` in opspec.toml's [generate]",
            )


def _likeness(target: Target, op: Op, before: Op, soc: str) -> tuple[bool, ...]:
    other = op.targets.get(soc, before.targets[soc])
    return (
        current_name(soc) == current_name(target.soc),
        other.rows == target.rows,
        other.settings == target.settings,
    )


def _text(kind: Kind, path: str, model: Any, op: Op, before: Op, space: Workspace) -> str:
    """Another SoC's file, edited to fit, so that what was set by hand there holds here too."""
    target = op.targets[str(soc_of(path))]
    if model:
        old = before.targets[str(soc_of(model.source.path))]
        task = Task(op, replace(before, targets={target.soc: old}), (), may_remove=True)
        outcome = mended(kind, kind.parse(Source(path, model.source.text)), task, space.config)
        if outcome.text is not None and not outcome.left:
            return outcome.text
    if kind == KEY:
        return simplified_key_text(op.name, space.config.license_header)
    return binary_json_text(op, target)
