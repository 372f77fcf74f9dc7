"""Bringing one companion file into agreement, as the rules of `validate` define that."""

import os
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from opspec.companions.binary_json import BinaryJson, parse_binary_json
from opspec.companions.drift.binary import check_binary
from opspec.companions.drift.prototype import check_prototype
from opspec.companions.drift.simplified_key import check_simplified_key
from opspec.companions.drift.soc_folder import stray_soc
from opspec.companions.folder import Companions
from opspec.companions.locate import BINARY_SUFFIX, KEY_SUFFIX, PROTO_SUFFIX, soc_of
from opspec.companions.prototype import parse_prototype
from opspec.companions.simplified_key import SimplifiedKey, parse_simplified_key
from opspec.companions.source import Malformed, Source
from opspec.config import Config
from opspec.findings import Finding, Span
from opspec.generation.binary_edits import mend_binary
from opspec.generation.key_edits import mend_key
from opspec.generation.losses import Loss
from opspec.generation.mending import Mended, Task
from opspec.generation.proto_edits import mend_prototype
from opspec.generation.workspace import Refusal
from opspec.model import Op
from opspec.rules.companions import BINARY_STRAY_SOC

_MOST_STEPS = 6


class Kind(NamedTuple):
    name: str  # as in opspec.toml
    suffix: str
    group: str  # the field of `Companions` that holds such files
    parse: Callable[[Source], Any]
    check: Callable[[Any, Op, Config], list[Finding]]
    mend: Callable[[Any, Task], Mended]

    def files(self, companions: Companions) -> list[Any]:
        return [owned.file for owned in getattr(companions, self.group)]


def _check_binary(file: BinaryJson, op: Op, _: Config) -> list[Finding]:
    return check_binary(file, op)


def _check_key(file: SimplifiedKey, op: Op, config: Config) -> list[Finding]:
    stray = stray_soc(file.source.path, op)
    return [stray] if stray else check_simplified_key(file, op, config.extra_socs)


PROTO = Kind("proto", PROTO_SUFFIX, "prototypes", parse_prototype, check_prototype, mend_prototype)
BINARY = Kind("binary", BINARY_SUFFIX, "binaries", parse_binary_json, _check_binary, mend_binary)
KEY = Kind("simplified-key", KEY_SUFFIX, "keys", parse_simplified_key, _check_key, mend_key)
KINDS = (PROTO, BINARY, KEY)


class Outcome(NamedTuple):
    text: str | None  # None if the file is to be deleted
    losses: list[Loss]
    left: list[Finding]  # what `validate` still says of it


def faults(kind: Kind, file: Any, op: Op, config: Config) -> list[Finding]:
    return [finding for finding in kind.check(file, op, config) if finding.severity != "note"]


def mended(
    kind: Kind, file: Any, task: Task, config: Config, accepted: Collection[str] = ()
) -> Outcome:
    """Checks and edits in turn. The faults of the `accepted` rules are left as they are."""
    path = file.source.path
    losses: list[Loss] = []
    for _ in range(_MOST_STEPS):
        left = [f for f in faults(kind, file, task.op, config) if f.rule not in accepted]
        task = task._replace(findings=left)
        if task.has(BINARY_STRAY_SOC) and task.may_remove:
            name = f"{soc_of(path)}/{os.path.basename(path)}"
            return Outcome(None, [Loss(f"the file {name}", Span(path, 1, 1))], [])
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
