"""Bringing one companion file into agreement, as the rules of `validate` define that."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from opspec.companions.binary_json import BinaryJson, parse_binary_json
from opspec.companions.drift.binary import check_binary
from opspec.companions.drift.prototype import check_prototype
from opspec.companions.drift.simplified_key import check_simplified_key
from opspec.companions.drift.soc_folder import stray_soc
from opspec.companions.folder import Companions
from opspec.companions.locate import BINARY_SUFFIX, KEY_SUFFIX, PROTO_SUFFIX
from opspec.companions.prototype import Prototype, parse_prototype
from opspec.companions.simplified_key import SimplifiedKey, parse_simplified_key
from opspec.companions.source import Malformed, Source
from opspec.findings import Finding, Span
from opspec.generation.binary_edits import mend_binary
from opspec.generation.key_edits import mend_key
from opspec.generation.losses import Loss
from opspec.generation.mending import Mended, Task
from opspec.generation.proto_edits import mend_prototype
from opspec.generation.workspace import Refusal, Workspace
from opspec.model import Op
from opspec.rules.companions import BINARY_STRAY_SOC

_MOST_STEPS = 6


class Kind(NamedTuple):
    name: str  # as in opspec.toml
    suffix: str
    group: str  # the field of `Companions` that holds such files
    parse: Callable[[Source], Any]
    check: Callable[[Any, Op, Workspace], list[Finding]]
    mend: Callable[[Any, Task], Mended]

    def files(self, companions: Companions) -> list[Any]:
        return [owned.file for owned in getattr(companions, self.group)]


def _check_prototype(file: Prototype, op: Op, space: Workspace) -> list[Finding]:
    return check_prototype(file, op, space.config, space.tree)


def _check_binary(file: BinaryJson, op: Op, _: Workspace) -> list[Finding]:
    return check_binary(file, op)


def _check_key(file: SimplifiedKey, op: Op, space: Workspace) -> list[Finding]:
    stray = stray_soc(file.source.path, op)
    return [stray] if stray else check_simplified_key(file, op, space.config.extra_socs)


PROTO = Kind("proto", PROTO_SUFFIX, "prototypes", parse_prototype, _check_prototype, mend_prototype)
BINARY = Kind("binary", BINARY_SUFFIX, "binaries", parse_binary_json, _check_binary, mend_binary)
KEY = Kind("simplified-key", KEY_SUFFIX, "keys", parse_simplified_key, _check_key, mend_key)
KINDS = (PROTO, BINARY, KEY)


class Outcome(NamedTuple):
    text: str | None  # None if the file is to be deleted
    losses: list[Loss]
    left: list[Finding]  # what `validate` still says of it


def faults(kind: Kind, file: Any, op: Op, space: Workspace) -> list[Finding]:
    return [finding for finding in kind.check(file, op, space) if finding.severity != "note"]


def mended(
    kind: Kind, file: Any, task: Task, space: Workspace, accepted: Collection[str] = ()
) -> Outcome:
    """Checks and edits in turn. The faults of the `accepted` rules are left as they are."""
    path = file.source.path
    losses: list[Loss] = []
    for _ in range(_MOST_STEPS):
        left = [f for f in faults(kind, file, task.op, space) if f.rule not in accepted]
        task = task._replace(findings=left)
        if task.has(BINARY_STRAY_SOC) and task.may_remove:
            return Outcome(
                None, [Loss(f"the file {Path(*Path(path).parts[-2:])}", Span(path, 1, 1))], []
            )
        if not left or task.has(BINARY_STRAY_SOC):
            break
        text, lost = kind.mend(file, task)
        if text == file.source.text:
            break
        losses += lost
        try:
            file = kind.parse(Source(path, text))
        except Malformed as error:
            message = f"{path} would be unreadable after the edit: {error.finding.message}"
            raise Refusal(Span(path, 1, 1), message, "make this change by hand") from None
    return Outcome(file.source.text, losses, left)
