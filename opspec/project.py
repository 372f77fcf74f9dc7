"""Every definition under some paths, read into the model."""

from collections.abc import Sequence
from typing import NamedTuple

from opspec.config import Config
from opspec.findings import Finding
from opspec.model import Op
from opspec.parallel import Progress
from opspec.tree import DISK, Tree


class Definition(NamedTuple):
    op: Op  # the truth: the spec where the folder has one
    folder: str  # the op folder: the one that holds op_host/, or else the source's own
    set_root: str  # absolute path of the experimental/ or template folder above it, or ""
    cpp: Op | None = None  # the C++ of the same op in the same folder, when `op` is a spec
    includes: tuple[str, ...] = ()


class Project(NamedTuple):
    definitions: tuple[Definition, ...]
    findings: tuple[Finding, ...]  # from the readers and the checks on the model
    sources: tuple[str, ...]  # files that were read as definitions, broken ones too
    cpu_only: tuple[str, ...]


def load(
    paths: Sequence[str],
    config: Config | None = None,
    *,
    tree: Tree = DISK,
    progress: Progress | None = None,
) -> Project:
    """Find, read and check the definitions. Finding none is not a fault here."""
    raise NotImplementedError
