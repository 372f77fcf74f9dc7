"""Writing a case's folder: whole or not at all, and keeping whatever else was put in it."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from opspec.cases.manifest import MANIFEST, Manifest, manifest_text, read_manifest
from opspec.errors import OpspecError
from opspec.tensors.dtypes import Array
from opspec.tensors.writing import write_raw


def file_stems(names: Sequence[str]) -> list[str]:
    """A word for each tensor's file, distinct even where letter case is not: `x[0]` gives `x_0`."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"\W", "_", name.removesuffix("]"))
        while stem.lower() in stems:
            stem += "_"
        stems[stem.lower()] = stem
    return list(stems.values())


def write_folder(folder: str, manifest: Manifest, arrays: Mapping[str, Array]) -> None:
    """`arrays` are by the file names in the manifest."""
    with _replacement(folder) as staging:
        try:
            for name in ("input", "output"):
                os.makedirs(os.path.join(staging, name), exist_ok=True)
            for name, array in arrays.items():
                with open(os.path.join(staging, name), "xb") as file:
                    write_raw(file, array)
        except FileExistsError as error:
            clash = os.path.join(folder, os.path.relpath(error.filename, staging))
            raise OpspecError(
                f"{clash} is in the way, and opspec did not write it", "move it"
            ) from None
        with open(os.path.join(staging, MANIFEST), "xb") as file:
            file.write(manifest_text(manifest).encode())


@contextmanager
def _replacement(folder: str) -> Iterator[str]:
    """Give a folder to fill, which holds the foreign files of `folder`, and then swap the two."""
    final = os.path.realpath(folder)
    ours = _files_of_ours(folder)
    staging = os.path.join(os.path.dirname(final), f".opspec-{os.urandom(6).hex()}.tmp")
    retired = f"{staging}.old"

    def written_by_us(parent: str, names: list[str]) -> list[str]:
        return [n for n in names if os.path.relpath(os.path.join(parent, n), final) in ours]

    try:
        if os.path.exists(final):
            shutil.copytree(final, staging, symlinks=True, ignore=written_by_us)
        os.makedirs(staging, exist_ok=True)
        yield staging
        if os.path.exists(final):
            os.rename(final, retired)
        os.rename(staging, final)
    except OSError as error:
        error.filename = folder
        raise
    finally:
        if os.path.exists(retired) and not os.path.exists(final):
            os.rename(retired, final)
        for leftover in (staging, retired):
            shutil.rmtree(leftover, ignore_errors=True)


def _files_of_ours(folder: str) -> set[str]:
    if not os.path.lexists(folder) or (os.path.isdir(folder) and not os.listdir(folder)):
        return set()
    try:
        manifest = read_manifest(folder)
    except OpspecError:
        raise OpspecError(
            f"{folder} is in the way, and is not a case that opspec wrote",
            "move it, or give -o another folder",
        ) from None
    files = [tensor.file for tensor in manifest.inputs + manifest.outputs]
    return {MANIFEST, *map(os.path.normpath, files)}
