"""Finding headers: beside the including file, under -I, or else anywhere in the repository."""

import os
from time import monotonic
from weakref import WeakKeyDictionary

from opspec.config import Config
from opspec.cpp.refusal import Refusal
from opspec.cpp.source import SourceFile
from opspec.paths import join, repository_root
from opspec.rules.files import UNREADABLE_FILE
from opspec.tree import Tree, UnreadableFile

MAX_SEARCHED_FOLDERS = 200_000

# What these declare is built in, so a toolkit under -I changes nothing.
_BUILT_IN = (
    *("register/op_def.h", "register/op_def_registry.h", "register/op_def_factory.h"),
    *("register/op_config_registry.h", "graph/types.h"),
)
_STANDARD_C = ("assert.h", "float.h", "limits.h", "math.h", "stddef.h", "stdint.h", "stdio.h")
_PROJECT_MARKS = ("CMakeLists.txt", "build.sh", "opspec.toml")

_Index = dict[str, list[str]]

_files: WeakKeyDictionary[Tree, dict[str, SourceFile]] = WeakKeyDictionary()
_indexes: WeakKeyDictionary[Tree, dict[str, tuple[float, _Index]]] = WeakKeyDictionary()


def header_file(path: str, tree: Tree) -> SourceFile:
    """Read each time, since a long-lived process sees edits, but scanned only when it changed."""
    try:
        data = tree.utf8(path)
    except UnreadableFile as error:
        raise Refusal(UNREADABLE_FILE, error.message, error.help or "") from None
    known = _files.setdefault(tree, {})
    if path not in known or known[path].data != data:
        known[path] = SourceFile(path, data)
    return known[path]


def is_built_in(name: str) -> bool:
    return name.endswith(_BUILT_IN)


def is_standard(name: str) -> bool:
    return "." not in name or name in (*_STANDARD_C, "stdlib.h", "string.h")


def by_include_path(name: str, beside: str | None, config: Config, tree: Tree) -> str | None:
    folders = config.include_dirs if beside is None else (beside, *config.include_dirs)
    return next((path for f in folders if tree.is_file(path := join(f, name))), None)


def in_repository(name: str, main: str, config: Config, tree: Tree) -> list[str]:
    """The files whose path ends in `name`, less any leading `../`."""
    root = _search_root(os.path.dirname(os.path.abspath(main)), config, tree)
    indexes = _indexes.setdefault(tree, {})
    expiry, index = indexes.get(root, (0.0, {}))
    if (started := monotonic()) >= expiry:
        index = _index(root, tree)
        # Kept long enough to repay the walk, and no longer, since files come and go.
        indexes[root] = started + 20 * (monotonic() - started), index
    parts = [part for part in os.path.normpath(name).split(os.sep) if part != ".."] or [""]
    ending = os.sep + os.sep.join(parts)
    paths = [os.path.join(folder, parts[-1]) for folder in index.get(parts[-1], ())]
    found = [path for path in paths if path.endswith(ending) and tree.is_file(path)]
    return sorted(found if os.path.isabs(main) else map(os.path.relpath, found))


def _search_root(folder: str, config: Config, tree: Tree) -> str:
    """Outside git, the outermost folder that looks like part of the same project."""
    if root := repository_root(folder):
        return root
    root = os.path.dirname(folder) if os.path.basename(folder) == "op_host" else folder
    configured = os.path.abspath(config.root)
    while (parent := os.path.dirname(folder)) != folder:
        if folder == configured or any(tree.is_file(join(folder, m)) for m in _PROJECT_MARKS):
            root = min(root, folder, key=len)
        folder = parent
    return root


def _index(root: str, tree: Tree) -> _Index:
    """The folders that hold each file name."""
    index: _Index = {}
    pending = [root]
    for _ in range(MAX_SEARCHED_FOLDERS):
        if not pending:
            return index
        folder = pending.pop()
        try:
            folders, files = tree.listing(folder)
        except UnreadableFile:
            continue
        if folder != root and ".git" in folders:
            continue
        pending += [os.path.join(folder, name) for name in folders if not name.startswith(".")]
        for name in files:
            index.setdefault(name, []).append(folder)
    return {}  # in part of a tree, no match is known to be the only one
