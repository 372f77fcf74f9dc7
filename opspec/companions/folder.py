"""An op folder's companions, read, each with the op that it belongs to."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from opspec.companions.binary_json import BinaryJson, parse_binary_json
from opspec.companions.cmake import CMakeLists, parse_cmake
from opspec.companions.locate import BINARY_SUFFIX, companion_paths, is_named_after, soc_of
from opspec.companions.prototype import Prototype, parse_prototype
from opspec.companions.readme import Readme, parse_readme
from opspec.companions.simplified_key import SimplifiedKey, parse_simplified_key
from opspec.companions.source import Malformed, Source, read_source
from opspec.config import Config
from opspec.findings import Finding
from opspec.model import Op
from opspec.paths import join
from opspec.tree import DISK, Tree, UnreadableFile

Parsed = TypeVar("Parsed")

_DEFINITION_SUFFIXES = (".cpp", ".cc", ".cxx", ".yaml", ".yml")
_DEFINED_OP = re.compile(rb"""(?:OP_ADD\s*+\(|^["']?op["']?:)\s*+["']?(\w+)""", re.MULTILINE)
_HEADING = re.compile(r"^#+[ \t]*+(?:aclnn)?(\w+)", re.MULTILINE | re.ASCII)


class Owned(NamedTuple, Generic[Parsed]):
    op: Op
    file: Parsed


class Companions(NamedTuple):
    binaries: list[Owned[BinaryJson]]  # misnamed ones and those of stray SoCs too
    keys: list[Owned[SimplifiedKey]]
    prototypes: list[Owned[Prototype]]  # each registers its op, or is named as if it did
    readmes: list[Owned[Readme]]
    cmake: list[CMakeLists]  # these serve the whole folder
    unreadable: list[Finding]

    @property
    def paths(self) -> tuple[str, ...]:
        owned: list[Owned[Any]] = [*self.binaries, *self.keys, *self.prototypes, *self.readmes]
        return (
            *(item.file.source.path for item in owned),
            *(file.source.path for file in self.cmake if file.calls),
            *(finding.span.path for finding in self.unreadable),
        )


def read_companions(
    op_folder: str, ops: Sequence[Op], config: Config, tree: Tree = DISK
) -> Companions:
    """The companions of `ops`, at least one. Those of the folder's other ops are left out."""
    folder = _Folder(op_folder, ops, config, tree)
    try:
        paths = companion_paths(op_folder, tree)
    except UnreadableFile as error:
        return Companions([], [], [], [], [], [error.finding(op_folder, folder.sole_op)])
    return Companions(
        list(folder.binaries(paths.jsons)),
        list(folder.keys(paths.keys)),
        list(folder.prototypes(paths.prototypes)),
        list(folder.readmes(paths.readmes)),
        list(folder.read(paths.cmake, parse_cmake)),
        folder.unreadable,
    )


class _Folder:
    def __init__(self, path: str, ops: Sequence[Op], config: Config, tree: Tree) -> None:
        self._path, self._config, self._tree = path, config, tree
        # An op may be defined twice, for different SoCs. It still has one prototype and README.
        self._by_soc = {(op.name, soc): op for op in ops for soc in op.targets}
        self._ops: dict[str, Op] = {}
        for op in ops:
            first = self._ops.get(op.name)
            self._ops[op.name] = (
                replace(first, targets={**op.targets, **first.targets}) if first else op
            )
        self.sole_op = ops[0].name if len(self._ops) == 1 else None
        self.unreadable: list[Finding] = []

    def read(self, paths: Sequence[str], parse: Callable[[Source], Parsed]) -> Iterator[Parsed]:
        for path in paths:
            if self._config.excludes(path):
                continue
            try:
                yield parse(read_source(path, self._tree))
            except UnreadableFile as error:
                self._blame(error.finding(path))
            except Malformed as error:
                self._blame(error.finding)

    def binaries(self, paths: Sequence[str]) -> Iterator[Owned[BinaryJson]]:
        for file in filter(None, self.read(paths, _parse_if_kernel_list)):
            soc = soc_of(file.source.path) or ""
            for op in self._owners(file.source.path, [file.op_type]):
                yield Owned(self._by_soc.get((op.name, soc), op), file)

    def keys(self, paths: Sequence[str]) -> Iterator[Owned[SimplifiedKey]]:
        for file in self.read(paths, parse_simplified_key):
            names = [section.name.text for section in file.sections]
            yield from (Owned(op, file) for op in self._owners(file.source.path, names))

    def prototypes(self, paths: Sequence[str]) -> Iterator[Owned[Prototype]]:
        files = list(self.read(paths, parse_prototype))
        unregistered = dict(self._ops)
        without_op = []
        for file in files:
            names = dict.fromkeys(found.name.text for found in file.registrations)
            ops = [self._ops[name] for name in names if name in self._ops]
            for op in ops:
                unregistered.pop(op.name, None)
                yield Owned(op, file)
            # In op_host/, a header of this name may just declare the infer-shape functions.
            in_op_graph = os.path.basename(os.path.dirname(file.source.path)) == "op_graph"
            if not ops and (names or (in_op_graph and not file.is_placeholder)):
                without_op.append((file, list(names)))
        for file, others in without_op:
            path = file.source.path
            folder_name = os.path.basename(os.path.abspath(self._path))
            for op in self._owners(path, others) if unregistered else ():
                named_for_it = is_named_after(path, op.name) or is_named_after(path, folder_name)
                if named_for_it and op.name in unregistered:
                    yield Owned(op, file)

    def readmes(self, paths: Sequence[str]) -> Iterator[Owned[Readme]]:
        for file in self.read(paths, parse_readme):
            if not file.rows:
                continue
            heading = _HEADING.search(file.source.text)
            title = heading[1] if heading else ""
            op = self._op_named_like(title) or self._op_named_like(os.path.abspath(self._path))
            if op is None and self.sole_op and not self._other_ops:
                op = self._ops[self.sole_op]
            if op:
                yield Owned(op, file)

    def _owners(self, path: str, names: Sequence[str]) -> list[Op]:
        """The ops that a file names; failing that, the one that it ought to have named."""
        if named := [self._ops[name] for name in dict.fromkeys(names) if name in self._ops]:
            return named
        if any(name in self._other_ops for name in names):
            return []
        if op := self._op_named_like(path):
            return [op]
        return [] if self._other_ops else [next(iter(self._ops.values()))]

    def _op_named_like(self, name: str) -> Op | None:
        return next((op for op in self._ops.values() if is_named_after(name, op.name)), None)

    @cached_property
    def _other_ops(self) -> set[str]:
        """Those defined here that were not asked for, or could not be read."""
        names: set[str] = set()
        for folder in (self._path, join(self._path, "op_host")):
            for name in self._tree.listing(folder)[1]:
                if name.endswith(_DEFINITION_SUFFIXES):
                    with suppress(UnreadableFile):  # reported where definitions are read
                        found = _DEFINED_OP.findall(self._tree.read(join(folder, name)))
                        names.update(name.decode() for name in found)
        return names - self._ops.keys()

    def _blame(self, finding: Finding) -> None:
        path = finding.span.path
        op = self._op_named_like(path)
        soc = soc_of(path) if path.lower().endswith((".json", ".ini")) else None
        self.unreadable.append(finding._replace(op=op.name if op else self.sole_op, soc=soc))


def _parse_if_kernel_list(source: Source) -> BinaryJson | None:
    if source.path.endswith(BINARY_SUFFIX) or '"op_list"' in source.text:
        return parse_binary_json(source)
    return None
