"""The SoC lists of a CMakeLists.txt against the definitions in its folder."""

from collections.abc import Collection, Iterator, Sequence

from opspec.companions.cmake import CMakeLists, SourcesCall
from opspec.companions.cmake_syntax import is_certain, is_one_element
from opspec.companions.source import Source, Word
from opspec.facts.socs import current_name, how_to_add, is_known, suggest_soc
from opspec.findings import Finding, Related
from opspec.model import Op
from opspec.phrases import counted
from opspec.rules.companions import CMAKE_LIST_LENGTH, CMAKE_SOC_NAME

_MOST_NAMES = 100  # of the distinct SoC names in one file


def check_cmake(
    file: CMakeLists, ops: Sequence[Op], extra_socs: Collection[str] = ()
) -> list[Finding]:
    names: dict[str, Word] = {}
    findings: list[Finding] = []
    for call in file.calls:
        for word in call.values.get("COMPUTE_UNIT", []) + call.values.get("COMPUTE_UNITS", []):
            if is_certain(word):
                names.setdefault(word.text, word)
        findings = findings or list(_unequal_lists(file.source, call, ops[0]))
    for word in list(names.values())[:_MOST_NAMES]:
        findings += _wrong_name(file.source, word, ops, extra_socs)
    return findings


def _unequal_lists(source: Source, call: SourcesCall, op: Op) -> Iterator[Finding]:
    socs, folders = call.values.get("COMPUTE_UNIT", []), call.values.get("TILING_DIR", [])
    if "modules" not in call.name.text or not all(map(is_one_element, socs + folders)):
        return
    if len(socs) != len(folders):
        unpaired = max(socs, folders, key=len)[min(len(socs), len(folders))]
        yield CMAKE_LIST_LENGTH.at(
            source.span(unpaired.extent),
            f"COMPUTE_UNIT has {counted(len(socs), 'SoC')} "
            f"but TILING_DIR has {counted(len(folders), 'folder')}, "
            f"so `{unpaired.text}` has no partner",
            "give each SoC one tiling folder, in the same order; a folder may be repeated",
            op=op.name,
            related=[
                Related(op.span, "the op is defined here"),
                Related(source.span(call.name.extent), "the lists are passed on here"),
            ],
        )


def _wrong_name(
    source: Source, word: Word, ops: Sequence[Op], extra_socs: Collection[str]
) -> Iterator[Finding]:
    name, current = word.text, current_name(word.text)
    if not is_known(name, extra_socs):
        likely = suggest_soc(name, extra_socs)
        yield CMAKE_SOC_NAME.at(
            source.span(word.extent),
            f"`{name}` is not a known SoC",
            f"did you mean `{likely}`? {how_to_add(name)}" if likely else how_to_add(name),
            op=ops[0].name,
            soc=name,
            related=[Related(ops[0].span, "the op is defined here")],
            replacement=likely,
        )
    elif not any(name in op.targets or name in op.conditional_socs for op in ops) and (
        op := next((op for op in ops if current in op.targets), None)
    ):
        yield CMAKE_SOC_NAME.at(
            source.span(word.extent),
            f"the SoC list has the former name `{name}`, but {op.name} registers `{current}`",
            f"write `{current}`: the build compares names letter for letter",
            op=op.name,
            soc=current,
            related=[Related(op.targets[current].span, f"registered as `{current}`")],
            replacement=current,
        )
