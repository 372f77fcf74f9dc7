"""A case before it is made, and what became of it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from opspec.cases.manifest import Tolerance
from opspec.errors import OpspecError
from opspec.runner.example import Draft

Status = Literal["written", "skipped", "failed"]


class Case(NamedTuple):
    name: str  # of its folder
    row: int
    drafts: Sequence[Draft]  # the first that the op takes is used
    varies: str | None = None  # the case whose sizes this one changes; the op may refuse them
    # The rest come from a TTK case file.
    line: int | None = None
    tolerances: Mapping[str, Sequence[Tolerance | None]] = {}  # by output; one for each of a list
    absent_outputs: frozenset[str] = frozenset()
    keywords: Mapping[str, Any] = {}


class CaseResult(NamedTuple):
    name: str
    status: Status
    line: int | None = None  # in the case file
    folder: str | None = None
    size: int = 0  # bytes of inputs and golden outputs
    error: OpspecError | None = None  # why it was not written
