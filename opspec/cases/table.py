"""The rows of a TTK case file, as editors and spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple

from opspec.errors import OpspecError
from opspec.tree import DISK

_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 50
_LONGEST_HEADER = 2**14
_REQUIRED = ("input_shapes", "input_dtypes")


class TableRow(NamedTuple):
    line: int
    cells: Mapping[str, str]  # those that are not blank, by the name of their column
    surplus: int  # cells past the last column


def read_table(path: str) -> list[TableRow]:
    text = DISK.text(path)
    separator, header_line, columns = _header(text, path)
    if repeated := [name for name, count in Counter(columns).items() if name and count > 1]:
        raise OpspecError(
            f"{path}:{header_line}: there are two columns `{repeated[0]}`", "remove or rename one"
        )
    rows = []
    for line, cells in _records(text, separator, path):
        if line <= header_line or not any(cells) or cells[0].startswith("#"):
            continue
        if list(map(_column_name, cells)) == columns:  # two files pasted together
            continue
        named = {name: cell for name, cell in zip(columns, cells, strict=False) if name and cell}
        rows.append(TableRow(line, named, sum(map(bool, cells[len(columns) :]))))
    return rows


def _header(text: str, path: str) -> tuple[str, int, list[str]]:
    """The separator is the one that splits some early line into the columns that we need."""
    for line, content in enumerate(islice(io.StringIO(text, None), _MOST_LINES_ABOVE_HEADER), 1):
        for separator in _SEPARATORS:
            for _, cells in _records(content[:_LONGEST_HEADER], separator, path):
                columns = list(map(_column_name, cells))
                if all(name in columns for name in _REQUIRED):
                    return separator, line, columns
                if "api_name" in columns:
                    raise OpspecError(
                        f"{path}:{line}: these are cases of an API (`api_name`), not of a kernel",
                        "give a kernel case file, which has `input_shapes` and `input_dtypes`",
                    )
    raise OpspecError(
        f"{path} has no header with the columns `input_shapes` and `input_dtypes`",
        "give a TTK kernel case file, saved as CSV",
    )


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.lower())


def _records(text: str, separator: str, path: str) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the line where it starts."""
    lines = io.StringIO(text, None).readlines()
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader = read(lines)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:  # a stray quote would swallow the rows below it unnoticed
                list(read(map(str.rstrip, lines[line - 1 : reader.line_num]), strict=True))
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise OpspecError(
            f"{path}:{line}: cannot read this row: {error}", "check that its quotes are closed"
        ) from None
