"""Names for the dtype and format lists of a definition, so that each is written once."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from opspec.emit.cpp_text import INDENT, dtype_text, format_text, wrapped


class Column(NamedTuple):
    """One list that a tensor passes to the builder."""

    type: str  # "DataType" or "Format"
    values: tuple[str, ...]
    sized_by: "Column | None" = None  # for a list of one repeated value

    @property
    def repeats(self) -> bool:
        return len(self.values) > 1 and len(set(self.values)) == 1

    @property
    def items(self) -> list[str]:
        return list(map(dtype_text if self.type == "DataType" else format_text, self.values))


class Use(NamedTuple):
    column: Column
    tensor: str
    soc: str = ""  # empty at op level


Constants = Mapping[tuple[str, ...], str]
"""The names of lists that a file has already, by their values."""


class NamedLists:
    def __init__(
        self,
        uses: Iterable[Use],
        taken: Iterable[str] = (),
        constants: Constants | None = None,
        name_all: bool = False,
    ) -> None:
        """`taken` are names in use already. Unless `name_all`, a list used once stays inline."""
        self._constants = constants or {}
        self._taken = {*taken, *self._constants.values()}
        uses = list(uses)
        counts = Counter(use.column for use in uses)
        sizes = {use.column.sized_by for use in uses}
        self.names: dict[Column, str] = {}
        for column, tensor, soc in uses:
            shared = name_all or (counts[column] > 1 and len(column.values) > 1)
            if column.values in self._constants:
                self.names[column] = self._constants[column.values]
            elif column not in self.names and (shared or column.repeats or column in sizes):
                self.names[column] = self._free_name(column, tensor, soc)

    def declarations(self, margin: str) -> Iterator[str]:
        new = (column for column in self.names if column.values not in self._constants)
        for column in sorted(new, key=lambda column: column.repeats):
            start = f"{margin}const std::vector<ge::{column.type}> {self.names[column]}"
            if not column.repeats:
                yield from wrapped(f"{start} = {{", column.items, "};")
            elif column.sized_by in self.names:
                yield f"{start}({self.names[column.sized_by]}.size(), {column.items[0]});"
            else:
                yield f"{start}({len(column.values)}, {column.items[0]});"

    def call(self, margin: str, method: str, column: Column) -> list[str]:
        if column in self.names:
            return [f"{margin}{INDENT}.{method}({self.names[column]})"]
        return wrapped(f"{margin}{INDENT}.{method}({{", column.items, "})")

    def _free_name(self, column: Column, tensor: str, soc: str) -> str:
        subject = column.values[0].lower() if column.repeats else tensor
        name = camel_case(subject, "types" if column.type == "DataType" else "formats", soc)
        return claim_name(name, self._taken)


def camel_case(*phrases: str) -> str:
    """A C++ identifier from any text."""
    words = re.findall("[A-Za-z0-9]+", " ".join(phrases))
    name = "".join(word[0].upper() + word[1:] for word in words)
    return f"for{name}" if name[0].isdigit() else name[0].lower() + name[1:]


def claim_name(name: str, taken: set[str]) -> str:
    """`name`, with a number if it is taken. The result is added to `taken`."""
    free, number = name, 1
    while free in taken:
        free = f"{name}{(number := number + 1)}"
    taken.add(free)
    return free
