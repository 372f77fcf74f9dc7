"""Finding each output among what the device wrote, under the names that programs give them."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import product
from typing import Any

from opspec.cases.manifest import is_case_folder, read_manifest
from opspec.comparison.expected import Case, folders_around
from opspec.comparison.sources import BUNDLES, Source, is_path, positional_names, sources_of
from opspec.errors import OpspecError
from opspec.phrases import counted, listed
from opspec.runner.names import distinct

Found = Source | OpspecError

_SUBFOLDERS = ("", "output", "outputs")
_SUFFIXES = (".bin", ".npy", *BUNDLES)
_BUNDLE_STEMS = ("output", "outputs")
_ORDER = "give what is expected first, and then what the device wrote"


def locate(case: Case, actual: Any, alone: bool) -> list[Found]:
    """For each golden, the device's tensor or why there is none. `alone`: it is the only case."""
    try:
        if is_path(actual) and not os.path.exists(actual):
            raise OpspecError(f"missing: there is no {os.fspath(actual)}")
        if is_path(actual) and os.path.isdir(actual):
            actual = _place_of(case, os.fspath(actual), alone)
            if not os.path.isfile(actual):
                return _in_folder(case, actual)
        given = sources_of(actual)
    except OpspecError as error:
        if not is_path(actual):
            raise
        return [error] * len(case.goldens)

    count = len(case.goldens)
    found: list[Found] = [_miscounted(case, 1)] * count
    if isinstance(given, dict):
        found = _by_name(case, given)
    elif count == 1:
        found = [given]
    if not case.folder and is_path(actual) and case.goldens[0].source.file == os.fspath(actual):
        return found  # the caller named one file twice, and gets what `cmp` would give
    reserved = _Reserved(case)
    return [
        OpspecError(f"{item.file} is {role}, not the device's output", _ORDER)
        if isinstance(item, Source) and item.file and (role := reserved.role(item.file))
        else item
        for item in found
    ]


def _names(case: Case) -> list[list[str]]:
    """What each output may be called, likeliest first. No name serves two outputs."""
    own, others = [], []
    for index, golden in enumerate(case.goldens):
        flat = re.sub(r"\[(\d+)\]$", r"_\1", golden.name)
        stated = [_stem(golden.entry.device_file)] if golden.entry else []
        own.append(distinct([*stated, flat, golden.name]))
        numbered = [f"output_{index}", f"output{index}", f"arr_{index}"]
        others.append([f"output_{flat}", *numbered, *["output"] * (len(case.goldens) == 1)])
    owners = Counter(name for names in own for name in names)
    claims = owners + Counter(name for names in others for name in set(names))
    return [
        [name for name in mine if owners[name] == 1]
        + [name for name in distinct(more) if claims[name] == 1]
        for mine, more in zip(own, others, strict=True)
    ]


def _miscounted(case: Case, count: int) -> OpspecError:
    return OpspecError(
        f"got {counted(count, 'tensor')} for {counted(len(case.goldens), 'output')}",
        "give one for each: in a folder, an .npz or .safetensors file, or a dict",
    )


def _by_name(case: Case, given: Mapping[str, Source]) -> list[Found]:
    wanted = {golden.name for golden in case.goldens}
    if not case.named and len(given) == len(wanted) and wanted != given.keys():
        return list(given.values())
    if len(given) > len(wanted) and list(given) == positional_names(len(given)):
        return [_miscounted(case, len(given))] * len(wanted)
    found: list[Found] = []
    for golden, names in zip(case.goldens, _names(case), strict=True):
        keys = [name for name in (golden.name, *names) if name in given]
        place = re.fullmatch(r"(.*)\[(\d+)\]", golden.name)
        if place and (extra := f"{place[1]}[{int(place[2]) + 1}]") in given.keys() - wanted:
            found.append(OpspecError(f"the list should end here, but there is a `{extra}`"))
        elif keys:
            found.append(given[keys[0]])
        else:
            held = listed(f"`{name}`" for name in given) or "no tensor"
            found.append(OpspecError(f"missing: no tensor is named `{golden.name}`", f"got {held}"))
    return found


def _place_of(case: Case, root: str, alone: bool) -> str:
    """The folder, or the file named after the case, that holds its outputs."""
    if case.name is None or (alone and is_case_folder(root)):
        return root
    mirror = os.path.join(root, case.name)
    if os.path.isdir(mirror):
        return mirror
    files = [mirror + suffix for suffix in _SUFFIXES if os.path.isfile(mirror + suffix)]
    if len(files) == 1 and all(case.name not in names for names in _names(case)):
        return files[0]
    return root if alone else mirror


def _in_folder(case: Case, folder: str) -> list[Found]:
    reserved = _Reserved(case)
    stated = [posixpath.dirname(g.entry.device_file) for g in case.goldens if g.entry]
    files = _files_in(folder, distinct([*_SUBFOLDERS, *stated]))
    free = {path: stem for path, stem in files.items() if not reserved.role(path)}
    by_stem: dict[str, list[str]] = {}
    for path, stem in free.items():
        by_stem.setdefault(stem, []).append(path)
    bundled = [
        _by_name(case, _bundle(path))
        for stem in _BUNDLE_STEMS
        for path in by_stem.get(stem, ())
        if path.lower().endswith(BUNDLES)
    ]
    # Beside the inputs, a file with a golden's name is a copy of that golden.
    is_copy = any(os.path.isfile(os.path.join(folder, file)) for file in case.inputs.values())

    found: list[Found] = []
    for index, (golden, names) in enumerate(zip(case.goldens, _names(case), strict=True)):
        paths = [path for name in names for path in by_stem.get(name, ())]
        if not paths and golden.entry and not is_copy:
            paths = _named_like(golden.entry.file, folder)
        sources = [item for items in bundled if isinstance(item := items[index], Source)]
        sources += [
            item
            for path in paths
            if not reserved.role(path) and path not in {source.file for source in sources}
            for item in _tensors_in(path)
        ]
        if len(sources) == 1 or (sources and _all_alike(sources)):
            found.append(sources[0])
        elif sources:
            rivals = listed(distinct(source.file or "" for source in sources))
            found.append(OpspecError(f"ambiguous: it could be {rivals}", "remove the stale one"))
        else:
            found.append(_missing(folder, names, free))
    return found


def _named_like(golden_file: str, folder: str) -> list[str]:
    places = product(_SUBFOLDERS, (golden_file, posixpath.basename(golden_file)))
    return distinct(filter(os.path.isfile, (os.path.join(folder, *place) for place in places)))


def _files_in(folder: str, subfolders: Iterable[str]) -> dict[str, str]:
    """The path and stem of each tensor file."""
    files: dict[str, str] = {}
    for subfolder in subfolders:
        place = os.path.join(folder, subfolder)
        try:
            names = sorted(os.listdir(place))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            raise OpspecError(f"cannot read {place}: {error.strerror}") from None
        files |= {os.path.join(place, n): _stem(n) for n in names if n.lower().endswith(_SUFFIXES)}
    return files


def _bundle(path: str) -> dict[str, Source]:
    found = sources_of(path)
    return found if isinstance(found, dict) else {"": found}


def _tensors_in(path: str) -> list[Source]:
    """The file as one output, unless it holds several."""
    found = list(_bundle(path).values())
    return found if len(found) == 1 else []


def _all_alike(sources: list[Source]) -> bool:
    import filecmp

    first, *others = (source.file or "" for source in sources)
    try:
        return all(filecmp.cmp(first, other, shallow=False) for other in others)
    except OSError:
        return False
    finally:
        filecmp.clear_cache()


def _missing(folder: str, names: list[str], present: Iterable[str]) -> OpspecError:
    if not os.path.isdir(folder):
        return OpspecError(
            f"missing: there is no folder {folder}",
            f"write it as {os.path.join(folder, (*names, 'output')[0])}.bin",
        )
    usual = [f"{name}.bin" for name in names if not name.startswith("arr_") and "[" not in name]
    help = f"looked there and in output/ for {listed(usual, 'or')}, and for the same as .npy"
    if others := [os.path.relpath(path, folder) for path in present]:
        help += f"; found {counted(len(others), 'other file')}: {listed(others, most=6)}"
    return OpspecError(f"missing: no file for it in {folder}", help)


class _Reserved:
    """The inputs and goldens of this case, and of any case folder that a file lies in."""

    def __init__(self, case: Case) -> None:
        self._roles: dict[tuple[int, int], str] = {}
        self._seen = {os.path.realpath(case.folder)} if case.folder else set()
        self._add(case.folder, case.inputs.values(), "an input")
        self._add("", (golden.source.file for golden in case.goldens), "the golden itself")

    def role(self, path: str) -> str | None:
        for folder in folders_around(path) - self._seen:
            self._seen.add(folder)
            with suppress(OpspecError):  # most folders are not cases
                manifest = read_manifest(folder)
                self._add(folder, (entry.file for entry in manifest.inputs), "a case's input")
                self._add(folder, (entry.file for entry in manifest.outputs), "a case's golden")
        with suppress(OSError):
            return self._roles.get(_identity(path))
        return None

    def _add(self, folder: str, files: Iterable[str | None], role: str) -> None:
        for file in filter(None, files):
            with suppress(OSError):
                self._roles.setdefault(_identity(os.path.join(folder, file)), role)


def _identity(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _stem(file: str) -> str:
    return posixpath.splitext(posixpath.basename(file))[0]
