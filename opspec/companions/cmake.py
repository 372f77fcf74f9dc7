"""Reads what an op's CMakeLists.txt passes to the vendor's build macros."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from opspec.companions.cmake_syntax import Call, parse_calls
from opspec.companions.locate import cmake_files, is_named_after
from opspec.companions.source import Malformed, Source, Word, read_source
from opspec.tree import DISK, Tree, UnreadableFile

AclnnMode = Literal["aclnn", "aclnn_inner", "aclnn_exclude"]

# Older builds give the mode by the library that a definition is added to.
_MODE_OF_TARGET = {
    "op_host_aclnn": "aclnn",
    "op_host_aclnnInner": "aclnn_inner",
    "op_host_aclnnExc": "aclnn_exclude",
}
_SOURCES_MACRO = re.compile(r"add_(?:(?:all_)?modules|kernel)_sources\w*")
_KEYWORD = re.compile(r"[A-Z][A-Z_]+")


class SourcesCall(NamedTuple):
    """A call such as `add_modules_sources(OPTYPE add ACLNNTYPE aclnn COMPUTE_UNIT ...)`."""

    name: Word
    values: dict[str, list[Word]]  # by keyword


class CMakeLists(NamedTuple):
    source: Source
    calls: tuple[SourcesCall, ...]


def parse_cmake(source: Source) -> CMakeLists:
    """A file with no SoC lists gives no calls. Raises Malformed."""
    if "COMPUTE_UNIT" not in source.text:
        return CMakeLists(source, ())
    calls = (call for call in parse_calls(source) if _SOURCES_MACRO.fullmatch(call.name.text))
    return CMakeLists(source, tuple(SourcesCall(name, _by_keyword(words)) for name, words in calls))


def aclnn_mode(op_folder: str, op_name: str, tree: Tree = DISK) -> AclnnMode | None:
    """The ACLNNTYPE that the build gives an op; None if it is not stated with certainty."""
    try:
        files = (read_source(path, tree) for path in cmake_files(op_folder, tree))
        pairs = [pair for file in files for call in parse_calls(file) for pair in _modes(call)]
    except (Malformed, UnreadableFile):
        return None
    # The stem of a definition's file need not be the op's name.
    own = [pair for pair in pairs if is_named_after(pair[0], op_name)] or pairs
    stated = {mode for _, mode in own}
    return next((mode for mode in get_args(AclnnMode) if stated == {mode}), None)


def _modes(call: Call) -> Iterator[tuple[str, str]]:
    """The stem of each definition's file that a call names, with its mode."""
    if _SOURCES_MACRO.fullmatch(call.name.text):
        values = _by_keyword(call.arguments)
        stems, modes = values.get("OPTYPE", []), values.get("ACLNNTYPE", [])
        if len(stems) == len(modes):
            yield from ((stem.text, mode.text) for stem, mode in zip(stems, modes, strict=True))
    elif call.name.text == "target_sources" and call.arguments:
        target, *files = (word.text for word in call.arguments)
        for file in files if target in _MODE_OF_TARGET else ():
            if file.endswith("_def.cpp"):
                yield file.removesuffix("_def.cpp"), _MODE_OF_TARGET[target]


def _by_keyword(arguments: list[Word]) -> dict[str, list[Word]]:
    values: dict[str, list[Word]] = {}
    current: list[Word] = []
    for argument in arguments:
        if _KEYWORD.fullmatch(argument.text):
            current = values.setdefault(argument.text, [])
        else:
            current.append(argument)
    return values
