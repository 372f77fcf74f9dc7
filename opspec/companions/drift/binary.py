"""A binary.json as a whole: its place, its op and its rows."""

import os
from collections.abc import Iterator, Sequence

from opspec.companions.binary_json import BinaryJson, Entry
from opspec.companions.coverage import coverage, key_positions
from opspec.companions.drift.binary_entries import attr_findings, misshapen, tensor_findings
from opspec.companions.drift.soc_folder import stray_soc
from opspec.companions.drift.wording import (
    cell_text,
    entries_label,
    or_generate,
    rows_text,
    sequence,
)
from opspec.companions.json_text import extent_of
from opspec.companions.locate import BINARY_SUFFIX, soc_of
from opspec.companions.source import Extent
from opspec.findings import Finding, Related, Span
from opspec.model import Op, Target, snake_case
from opspec.phrases import counted, listed, quoted
from opspec.rules import companions as rules


def check_binary(file: BinaryJson, op: Op) -> list[Finding]:
    """A file that the build would not use for this op gets that one finding and no other."""
    path = file.source.path
    soc = soc_of(path)
    if soc is None or not path.endswith(BINARY_SUFFIX):
        findings = [_misplaced(path, op, soc)]
    elif stray := stray_soc(path, op):
        findings = [stray]
    else:
        findings = list(_content_findings(file, op, op.targets.get(soc)))
    return [finding._replace(op=op.name, soc=soc) for finding in findings]


def _misplaced(path: str, op: Op, soc: str | None) -> Finding:
    if soc is None:
        cause, advice = "it is not in a SoC's folder", "move it to op_host/config/<soc>/"
    else:
        cause = f"its name does not end in `{BINARY_SUFFIX}`"
        advice = f"rename it to {snake_case(op.name)}{BINARY_SUFFIX}"
    return rules.BINARY_FILE_NAME.at(
        Span(path, 1, 1),
        f"the build ignores {os.path.basename(path)}, a list of kernels for {op.name}: {cause}",
        f"{advice}, or delete it to have the list derived from the definition",
        related=[Related(op.span, "the op is defined here")],
    )


def _content_findings(file: BinaryJson, op: Op, target: Target | None) -> Iterator[Finding]:
    if file.op_type != op.name:
        yield rules.BINARY_OP_TYPE.at(
            file.span("op_type"),
            f"`op_type` is `{file.op_type}`, but the definition registers `{op.name}`",
            f'write "op_type": "{op.name}", or rename the op in the definition',
            related=[Related(op.span, f"registered as `{op.name}`")],
            replacement=f'"{op.name}"',
        )
    yield from _repeated_filenames(file, op)
    yield from attr_findings(file, op)
    if target is None:  # registered under a condition, so its tensors are not known
        return
    if misfit := misshapen(file, op, target):
        yield misfit  # positions cannot be trusted, and all else about tensors rests on them
        return
    yield from tensor_findings(file, op, target)
    if not file.has_own_keys:
        missing_rows, spare_entries = coverage(file.entries, target)
        if missing_rows:
            yield _missing_rows(file, op, target, missing_rows)
        if spare_entries:
            yield _spare_entries(file, op, target, spare_entries)


def _repeated_filenames(file: BinaryJson, op: Op) -> Iterator[Finding]:
    first: dict[str, int] = {}
    repeats: dict[str, int] = {}
    for number, entry in enumerate(file.entries):
        if first.setdefault(entry.bin_filename, number) != number:
            repeats.setdefault(entry.bin_filename, number)
    if repeats:
        name, number = next(iter(repeats.items()))
        yield rules.BINARY_DUPLICATE_FILENAME.at(
            file.span("op_list", number, "bin_filename"),
            f"more than one entry has the `bin_filename` {quoted(repeats)}",
            "give each entry a name of its own, or delete an entry that is a copy",
            related=[
                Related(file.span("op_list", first[name], "bin_filename"), "first used here"),
                Related(op.span, "the op is defined here"),
            ],
            about=repeats,
        )


def _missing_rows(file: BinaryJson, op: Op, target: Target, rows: Sequence[int]) -> Finding:
    keys = [target.tensors[position] for position in key_positions(target)]
    dtypes = [[tensor.dtypes[row] for tensor in keys] for row in rows]
    message = (
        f"no kernel is built on {target.soc} for {counted(len(rows), 'row')} of {op.name}: "
        + rows_text([tensor.name for tensor in keys], dtypes)
    )
    numbers = listed(str(row + 1) for row in rows)
    return rules.BINARY_ROW_MISSING.at(
        _op_list_span(file),
        message,
        or_generate(op, "add an entry for each such row, or take the row out of the definition"),
        related=[
            Related(
                (keys[0] if keys else target).span,
                f"promised in {'rows' if rows[1:] else 'row'} {numbers}",
            )
        ],
        label=f"this list has {counted(len(file.entries), 'entry', 'entries')}",
        about=map(sequence, dtypes),
    )


def _op_list_span(file: BinaryJson) -> Span:
    """The key, which shows more than its lone `[` does."""
    value = extent_of(file.source.text, "op_list")
    key = file.source.text.rfind('"op_list"', 0, value.start)
    return file.source.span(value if key < 0 else Extent(key, key + len('"op_list"')))


def _spare_entries(file: BinaryJson, op: Op, target: Target, numbers: Sequence[int]) -> Finding:
    positions = key_positions(target)
    keys = [target.tensors[position] for position in positions]

    def cells(entry: Entry) -> list[str]:
        tensors = map((entry.inputs + entry.outputs).__getitem__, positions)
        return [cell_text(t.dtypes[0], t.formats[0]) if t else "null" for t in tensors]

    spare = [cells(file.entries[number]) for number in numbers]
    message = f"a kernel is built that no row of {op.name} on {target.soc} can reach: " + rows_text(
        [tensor.name for tensor in keys], spare
    )
    return rules.BINARY_ROW_EXTRA.at(
        file.span("op_list", numbers[0], "bin_filename"),
        message,
        "add the row to the definition, or correct or delete the entry",
        related=[Related((keys[0] if keys else target).span, "the rows start here")],
        label=entries_label(len(numbers)),
        about=map(sequence, spare),
    )
