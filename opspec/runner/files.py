"""The inputs that a command line names, and the file that it writes."""

import os
from collections.abc import Sequence
from typing import Any

from opspec.errors import OpspecError, UsageError
from opspec.model import Target
from opspec.runner.choices import Choices
from opspec.runner.given import RawFile
from opspec.runner.literals import literal, shown
from opspec.runner.names import grouped, require_known, split_member
from opspec.runner.rows import Rows
from opspec.tensors.reading import identified, is_raw, read_tensor, read_tensors
from opspec.tensors.writing import check_writable


def read_inputs(
    rows: Rows, bundles: Sequence[str], singles: Sequence[tuple[str, str]], choices: Choices
) -> dict[str, Any]:
    """`bundles` are files of tensors by name. `singles`, each a file or a value, override them."""
    lists = rows.input_lists

    def dtype_for(name: str) -> str | None:
        return choices.dtypes.get(split_member(name)[0], choices.dtype)

    inputs: dict[str, Any] = {}
    for path in bundles:
        tensors = read_tensors(path)
        require_known(grouped(tensors, lists), rows.inputs, f"{path}: {rows.op.name}", "input")
        for name, array in tensors.items():
            inputs[name] = identified(array, dtype_for(name), f"`{name}` in {path}")
    given = _numbered(singles, lists)
    require_known(grouped(given, lists), rows.inputs, rows.op.name, "input")
    for name, text in given.items():
        inputs[name] = _file_or_value(name, text, dtype_for(name))
    return grouped(inputs, lists)


def _numbered(singles: Sequence[tuple[str, str]], lists: Sequence[str]) -> dict[str, str]:
    """Each time that a list is named, it gains a tensor."""
    counts = dict.fromkeys(lists, 0)
    given = {}
    for name, text in singles:
        if name in counts:
            counts[name] += 1
            name = f"{name}[{counts[name] - 1}]"
        if name in given:
            raise UsageError(f"--input names `{name}` twice", "give each input once")
        given[name] = text
    return given


def _file_or_value(name: str, text: str, dtype: str | None) -> Any:
    try:
        return literal(text)
    except ValueError:
        if not os.path.exists(text):
            raise OpspecError(
                f"input `{name}` is given as {shown(text)}, which is neither a file nor a value",
                "give the path of a file, a number, or a list such as [1, 2]",
            ) from None
    return RawFile(text) if is_raw(text) else read_tensor(text, name, dtype)


def check_output(output: str, target: Target, row: int, read: Sequence[str]) -> None:
    """Refuse, before any work, a file that would lose an input or could not keep the outputs."""
    for path in filter(os.path.exists, read):
        if os.path.exists(output) and os.path.samefile(output, path):
            raise OpspecError(f"{output} is an input of this call", "give -o another file")
    if dtypes := {t.name: t.dtypes[row] for t in target.outputs if not t.optional}:
        check_writable(output, dtypes)
