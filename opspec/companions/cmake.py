"""Reads what an op's CMakeLists.txt passes to the vendor's build macros."""

import re
from typing import Literal, NamedTuple

from opspec.companions.cmake_syntax import parse_calls
from opspec.companions.locate import cmake_files, is_named_after
from opspec.companions.source import Malformed, Source, Word
from opspec.tree import DISK, Tree, UnreadableFile

AclnnMode = Literal["aclnn", "aclnn_inner", "aclnn_exclude"]

_ACLNN_MODES: dict[str, AclnnMode] = {
    "aclnn": "aclnn",
    "aclnn_inner": "aclnn_inner",
    "aclnn_exclude": "aclnn_exclude",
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
    """Raises Malformed."""
    if "COMPUTE_UNIT" not in source.text and "ACLNNTYPE" not in source.text:
        return CMakeLists(source, ())
    calls = (call for call in parse_calls(source) if _SOURCES_MACRO.fullmatch(call.name.text))
    return CMakeLists(source, tuple(SourcesCall(name, _by_keyword(words)) for name, words in calls))


def aclnn_mode(op_folder: str, op_name: str, tree: Tree = DISK) -> AclnnMode | None:
    """The ACLNNTYPE that the build gives an op; None if it is not stated with certainty."""
    pairs: list[tuple[Word, Word]] = []
    for path in cmake_files(op_folder, tree):
        try:
            calls = parse_cmake(Source(path, tree.text(path))).calls
        except (Malformed, UnreadableFile):
            return None
        for call in calls:
            stems, modes = call.values.get("OPTYPE", []), call.values.get("ACLNNTYPE", [])
            if len(stems) == len(modes):
                pairs += zip(stems, modes, strict=True)
    # OPTYPE is the stem of the definition's file, which need not be the op's name.
    own = [pair for pair in pairs if is_named_after(pair[0].text, op_name)] or pairs
    stated = {mode.text for _, mode in own}
    return _ACLNN_MODES.get(stated.pop()) if len(stated) == 1 else None


def _by_keyword(arguments: list[Word]) -> dict[str, list[Word]]:
    values: dict[str, list[Word]] = {}
    current: list[Word] = []
    for argument in arguments:
        if _KEYWORD.fullmatch(argument.text):
            current = values.setdefault(argument.text, [])
        else:
            current.append(argument)
    return values
