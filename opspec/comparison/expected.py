"""What is expected: cases from their folders, or loose tensors taken as one nameless case."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from glob import glob
from typing import Any, NamedTuple

from opspec.cases.manifest import MANIFEST, CaseOutput, is_case_folder, read_manifest
from opspec.comparison.sources import Source, is_path, sources_of
from opspec.errors import OpspecError, UsageError
from opspec.tensors.shapes import Shape


class Golden(NamedTuple):
    name: str
    source: Source
    dtype: str | None = None
    shape: Shape | None = None
    entry: CaseOutput | None = None  # in the manifest


class Case(NamedTuple):
    goldens: tuple[Golden, ...]
    name: str | None = None
    inputs: Mapping[str, str] = {}  # a name, and its file below the folder
    folder: str = ""
    named: bool = True  # False for a bare array, file or list, whose names we made up


def case_folders(expected: Any) -> dict[str, str] | None:
    """Each case's name and folder; None if `expected` is not a folder at all."""
    if not is_path(expected):
        return None
    path = os.fspath(expected)
    if not os.path.exists(path):
        raise UsageError(f"{path} does not exist", "give a case folder or a tensor file")
    if os.path.basename(path) == MANIFEST:
        path = os.path.dirname(path) or "."
    if not os.path.isdir(path):
        return None
    if is_case_folder(path):
        return {os.path.basename(os.path.abspath(path)): path}
    folders = {os.path.relpath(case, path).replace(os.sep, "/"): case for case in _below(path)}
    if not folders:
        raise OpspecError(
            f"there is no case in {path}, so nothing was compared",
            f"a case folder has a {MANIFEST}, as `opspec cases` writes it; "
            "to compare two tensors, name their files",
        )
    return folders


def _below(root: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise OpspecError(
            f"cannot read {error.filename}: {error.strerror}", "it may hold cases; make it readable"
        )

    for parent, names, _ in os.walk(root, onerror=refuse):
        paths = {name: os.path.join(parent, name) for name in sorted(names) if name[0] != "."}
        cases = {name: path for name, path in paths.items() if _is_meant_as_case(path)}
        names[:] = [name for name in paths if name not in cases]
        yield from cases.values()


def _is_meant_as_case(folder: str) -> bool:
    """A case that has lost its manifest must fail, rather than drop out of the verdict."""
    return is_case_folder(folder) or all(
        glob(pattern, root_dir=folder) for pattern in ("input/input_*.bin", "output/golden*.bin")
    )


def read_case(name: str, folder: str) -> Case:
    manifest = read_manifest(folder)
    goldens = tuple(
        Golden(out.name, Source(os.path.join(folder, out.file)), out.dtype, out.shape, out)
        for out in manifest.outputs
    )
    if not goldens:
        raise OpspecError("the case has no output, so nothing was compared")
    return Case(goldens, name, {entry.name: entry.file for entry in manifest.inputs}, folder)


def folders_around(file: str) -> set[str]:
    """Where the manifest of a case that holds this file would be."""
    parent = os.path.dirname(os.path.realpath(file))
    return {parent, os.path.dirname(parent)}


def _golden_of_a_case(file: str) -> Golden | None:
    for folder in folders_around(file):
        with suppress(OpspecError):  # most folders are not cases
            for golden in read_case("", folder).goldens:
                if golden.source.file == os.path.realpath(file):
                    return golden._replace(source=Source(file))
    return None


def loose_case(expected: Any) -> Case:
    if is_path(expected) and (golden := _golden_of_a_case(os.fspath(expected))):
        return Case((golden,), named=False)
    found = sources_of(expected)
    named = isinstance(found, dict) and not isinstance(expected, list | tuple)
    if isinstance(found, Source):
        stem = os.path.splitext(os.path.basename(found.file))[0] if found.file else "output"
        found = {stem: found}
    goldens = tuple(Golden(name, source, *source.stated()) for name, source in found.items())
    return Case(goldens, named=named)
