"""Finding definitions by their content, and the folders that they belong to."""

import os
import re
from collections.abc import Iterator
from typing import Literal

from opspec.config import Config
from opspec.findings import Finding, Span
from opspec.limits import MAX_FILE_BYTES
from opspec.model import Origin
from opspec.rules.files import NO_DEFINITIONS
from opspec.tree import DISK, UTF16_MARKS, Tree, UnreadableFile

Kind = Origin | Literal["registration"]
"""A registration file adds a SoC to an op that another file defines."""

_KINDS: dict[str, Origin] = {
    **dict.fromkeys((".yaml", ".yml"), "spec"),
    **dict.fromkeys((".cpp", ".cc", ".cxx", ".c++", ".h", ".hpp", ".hh", ".hxx", ".asc"), "cpp"),
    ".json": "msopgen",
}
_JSON_HEAD = 16_384  # test data runs to megabytes, and a prototype shows itself at once
_OWN_SET = re.compile(r"experimental|templates?|.*project_templates?", re.IGNORECASE)


def kind_by_suffix(path: str) -> Origin | None:
    return _KINDS.get(path[path.rfind(".") :].lower())


def source_kind(path: str, tree: Tree = DISK, named: bool = False) -> Origin | None:
    """The kind of definition in a file. A YAML file that the user `named` is taken for a spec."""
    try:
        kind = sniff(path, tree, named)
    except UnreadableFile:
        return kind_by_suffix(path)
    return None if kind == "registration" else kind


def sniff(path: str, tree: Tree, named: bool = False, mentioning: str = "") -> Kind | None:
    """As `source_kind`, passing over a source that lacks the text `mentioning`."""
    if (kind := kind_by_suffix(path)) is None:
        return None
    if kind == "spec" and named:
        return kind
    data = tree.head(path, _JSON_HEAD if kind == "msopgen" else MAX_FILE_BYTES)
    if data.startswith(UTF16_MARKS):
        data = data[2:].replace(b"\0", b"")  # enough to see ASCII marks, and let the reader refuse
    if mentioning and kind != "msopgen" and mentioning.encode() not in data:
        return None
    if kind == "spec":
        return kind if _looks_like_spec(data.removeprefix(b"\xef\xbb\xbf")) else None
    if kind == "msopgen":
        return kind if _looks_like_msopgen(data) else None
    if b"OP_ADD" in data and re.search(rb"OP_ADD(?<!\wOP_ADD)\s*\(", data):
        return kind
    if b"REGISTER_OP_AICORE_CONFIG" in data:
        return "registration"
    # The macro that hides its OP_ADD may be in a header outside the paths that we search.
    return kind if path.endswith("_def.cpp") else None


def registering_macros(header: str, tree: Tree) -> set[bytes]:
    """The macros of a header that expand to OP_ADD, by themselves or through one another."""
    text = re.sub(rb"\\\r?\n", b"", tree.head(header, MAX_FILE_BYTES))
    users: dict[bytes, list[bytes]] = {}
    for name, body in re.findall(rb"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)(.*)", text):
        for word in re.findall(rb"\w+", body):
            users.setdefault(word, []).append(name)
    found, pending = set(), [b"OP_ADD"]
    while pending:
        pending += (fresh := users.pop(pending.pop(), []))
        found.update(fresh)
    return found


def is_header(path: str) -> bool:
    return path.rpartition(".")[2].startswith(("h", "H"))


def _looks_like_spec(data: bytes) -> bool:
    # A CI file may have a job called opspec, but then no scalar follows the colon.
    if re.search(rb"""(?m)^["']?opspec["']? *:[ \t]*[^\s#{\[&|>!]""", data):
        return True
    key = rb"""(?m)(?:^|[ {,])["']?%s["']? *:"""
    return b"socs" in data and all(re.search(key % name, data) for name in (b"op", b"socs"))


def _looks_like_msopgen(data: bytes) -> bool:
    if b'"op"' not in data or (b'"input_desc"' not in data and b'"output_desc"' not in data):
        return False
    # Test cases and call descriptions have the same keys, and give shapes as well.
    is_call = b'"shape"' in data and not re.search(rb'"type"\s*:\s*\[', data)
    return b'"case_name"' not in data and not is_call


def candidates(folder: str, config: Config, tree: Tree, faults: list[Finding]) -> Iterator[str]:
    """The files below a folder that could be sources, going by their names."""
    pending = [os.path.normpath(folder)]
    while pending:
        here = pending.pop()
        try:
            folders, files = tree.listing(here)
        except UnreadableFile as error:
            faults.append(error.finding(here))
            continue
        if "pyvenv.cfg" in files and here != os.path.normpath(folder):
            continue  # it may hold the specs that ship with opspec
        prefix = "" if here == "." else os.path.join(here, "")
        for name in files:
            if kind_by_suffix(name) and name[0] != "." and not config.excludes(prefix + name):
                yield prefix + name
        pending += [
            prefix + name
            for name in reversed(folders)
            if name[0] != "." and not config.excludes(prefix + name)
        ]


def op_folder(path: str) -> str:
    """The folder that holds a source's op_host/, or else the source itself."""
    folder = os.path.dirname(path)
    parts = os.path.abspath(folder).split(os.sep)[::-1]
    # Definitions lie in op_host/ itself, or a level or two down in a folder for one architecture.
    levels = parts.index("op_host") + 1 if "op_host" in parts[:3] else 0
    return os.path.normpath(os.path.join(folder, *[os.pardir] * levels))


def set_root(folder: str) -> str:
    """The experimental/ or template folder that an op folder lies in: its own set of ops."""
    parts = os.path.abspath(folder).split(os.sep)
    depths = [depth for depth, part in enumerate(parts, 1) if _OWN_SET.fullmatch(part)]
    return os.sep.join(parts[: depths[-1]]) if depths else ""


def no_definitions(path: str, help: str = "") -> Finding:
    return NO_DEFINITIONS.at(
        Span(path),
        f"{path} holds no operator definition",
        help or "name a spec (YAML with `opspec: 1`), C++ with `OP_ADD`, or a folder above them",
    )
