"""Paths as users give them and as findings show them."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache

from opspec.errors import UsageError

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]


def as_list(paths: Paths) -> list[str]:
    """One path or many, normalised and distinct. None at all means the current folder."""
    many = [paths] if isinstance(paths, str | os.PathLike) else paths
    return list(dict.fromkeys(map(os.path.normpath, many))) or ["."]


def require_existing(paths: Iterable[str]) -> None:
    for path in paths:
        if not os.path.exists(path):
            raise UsageError(f"{path} does not exist", "name a file or a folder")


def join(folder: str, *names: str) -> str:
    """A path as findings show it, with no `./` or `a/..`."""
    return os.path.normpath(os.path.join(folder, *names))


def repository_root(folder: str) -> str | None:
    """The absolute path of the git work tree that holds a folder."""
    return _root_above(os.path.abspath(folder))


@lru_cache(maxsize=4096)
def _root_above(folder: str) -> str | None:
    if os.path.exists(os.path.join(folder, ".git")):
        return folder
    parent = os.path.dirname(folder)
    return None if parent == folder else _root_above(parent)


def bundled(name: str) -> str:
    """`specs` or `schemas`: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(__file__)
    installed = os.path.join(package, "_data", name)
    return installed if os.path.isdir(installed) else join(package, "..", name)


def is_within(path: str, folder: str) -> bool:
    return os.path.join(os.path.abspath(path), "").startswith(
        os.path.join(os.path.abspath(folder), "")
    )


def lineage(path: str) -> Iterator[str]:
    """The absolute path, then each folder above it."""
    path = os.path.abspath(path)
    yield path
    while path != (path := os.path.dirname(path)):
        yield path


def relative_path(path: str, root: str) -> str:
    return os.path.relpath(path, root).replace(os.sep, "/")
