"""Where an op folder keeps its companions. Only names are looked at here, never contents."""

import os
from itertools import filterfalse
from typing import NamedTuple

from opspec.paths import join, repository_root
from opspec.tree import DISK, Tree

BINARY_SUFFIX = "_binary.json"
KEY_SUFFIX = "_simplified_key.ini"
PROTO_SUFFIX = "_proto.h"
ASCENDC_CONFIG = os.path.join("scripts", "kernel", "binary_config", "ascendc_config.json")

_TUNING_DATA_SUFFIX = "_runtime_kb.json"
_PROTO_FOLDERS = ("op_graph", "op_host")
_CMAKE_FOLDERS = (".", "op_host", "op_kernel")


class CompanionPaths(NamedTuple):
    jsons: tuple[str, ...] = ()  # kernel lists, and whatever may be a misnamed one
    keys: tuple[str, ...] = ()
    prototypes: tuple[str, ...] = ()
    readmes: tuple[str, ...] = ()
    cmake: tuple[str, ...] = ()


def companion_paths(op_folder: str, tree: Tree = DISK) -> CompanionPaths:
    """A folder with no op_host/ has none: its README and CMakeLists.txt are about something else.

    Raises UnreadableFile.
    """
    if not tree.is_folder(join(op_folder, "op_host")):
        return CompanionPaths()
    config = join(op_folder, "op_host", "config")
    soc_folders = [join(config, soc) for soc in tree.listing(config)[0]]
    configs = _files(tree, config, *soc_folders)
    headers = _files(tree, *(join(op_folder, name) for name in _PROTO_FOLDERS))
    return CompanionPaths(
        tuple(path for path in configs if _may_list_kernels(path)),
        tuple(path for path in configs if path.endswith(KEY_SUFFIX)),
        tuple(path for path in headers if path.endswith(PROTO_SUFFIX)),
        tuple(path for path in _files(tree, join(op_folder)) if _is_readme(path)),
        cmake_files(op_folder, tree),
    )


def cmake_files(op_folder: str, tree: Tree = DISK) -> tuple[str, ...]:
    if not tree.is_folder(join(op_folder, "op_host")):
        return ()
    paths = (join(op_folder, name, "CMakeLists.txt") for name in _CMAKE_FOLDERS)
    return tuple(path for path in paths if tree.is_file(path) or os.path.islink(path))


def soc_of(path: str) -> str | None:
    """The SoC folder of a file below op_host/config/; None for one directly in it."""
    name = os.path.basename(os.path.dirname(os.path.abspath(path)))
    return None if name == "config" else name


def ascendc_config_above(
    folder: str, tree: Tree = DISK, known: dict[str, str | None] | None = None
) -> str | None:
    """The ascendc_config.json of the repository that holds a folder. `known` keeps answers."""
    known = {} if known is None else known
    folder = join(folder)
    if folder not in known:
        absolute = os.path.abspath(folder)
        if tree.is_file(path := join(folder, ASCENDC_CONFIG)):
            known[folder] = path
        elif absolute in (os.path.dirname(absolute), repository_root(folder)):
            known[folder] = None
        else:
            known[folder] = ascendc_config_above(join(folder, ".."), tree, known)
    return known[folder]


def owner_paths(path: str, tree: Tree = DISK) -> tuple[str, ...]:
    """The folder to check so that this companion is checked; none for any other file.

    ascendc_config.json is about every op, so its folder is the whole repository.
    """
    absolute = os.path.abspath(path)
    if absolute.endswith(os.sep + ASCENDC_CONFIG):
        return (join(path, *[".."] * (ASCENDC_CONFIG.count(os.sep) + 1)),)
    for depth in range(1, 5):
        folder = join(path, *[".."] * depth)
        for paths in companion_paths(folder, tree):
            if absolute in map(os.path.abspath, paths):
                return (folder,)
    return ()


def is_named_after(name: str, op_name: str) -> bool:
    """Whether a file or folder has an op's name. People differ on where the underscores go."""
    stem = os.path.basename(name)
    for suffix in (BINARY_SUFFIX, KEY_SUFFIX, PROTO_SUFFIX, ".json"):
        stem = stem.removesuffix(suffix)
    return stem.replace("_", "").lower() == op_name.replace("_", "").lower()


def _files(tree: Tree, *folders: str) -> list[str]:
    """Links that lead nowhere count too, so that reading one gives a finding."""
    paths: list[str] = []
    for folder in folders:
        subfolders, files = tree.listing(folder)
        paths += (join(folder, name) for name in files)
        others = set(os.listdir(folder) if os.path.isdir(folder) else ()) - {*subfolders, *files}
        paths += filterfalse(os.path.exists, (join(folder, name) for name in sorted(others)))
    return paths


def _may_list_kernels(path: str) -> bool:
    return path.lower().endswith(".json") and not path.endswith(_TUNING_DATA_SUFFIX)


def _is_readme(path: str) -> bool:
    return os.path.basename(path).lower() == "readme.md"
