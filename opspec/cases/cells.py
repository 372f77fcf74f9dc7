"""The cells of a TTK row: Python literals that hold a value for each input or output."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from opspec.errors import OpspecError
from opspec.model import Tensor
from opspec.phrases import counted
from opspec.runner.literals import literal, shown
from opspec.runner.rows import Unsupported
from opspec.tensors.shapes import Shape, is_shape

Shapes = list[list[Shape] | None]
"""For each input or output: None if it is absent, or else one shape, or those of a list."""


class BadCell(OpspecError):
    def __init__(self, column: str, text: str, fault: str, example: str) -> None:
        super().__init__(f"`{column}` is {shown(text)}: {fault}", f"write it as in {example}")


class Cells:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts

    def value(self, column: str, example: str) -> Any:
        """None for an empty cell."""
        try:
            return literal(self.texts[column]) if column in self.texts else None
        except ValueError as error:
            raise BadCell(column, self.texts[column], str(error), example) from None

    def words(self, column: str, example: str) -> list[Any]:
        """Names, such as dtypes. A single one needs neither quotes nor brackets."""
        text = self.texts.get(column, "")
        value = text if text.isidentifier() and text != "None" else self.value(column, example)
        return value if isinstance(value, list) else [] if value is None else [value]

    def shapes(self, column: str, tensors: Sequence[Tensor]) -> Shapes:
        example = "((4, 8), None, (8,))"
        given = self.value(column, example) or []
        if given and is_shape(given):  # `((4, 8))`, which lacks its comma
            given = [given]
        if not isinstance(given, list):
            raise BadCell(column, self.texts[column], "it is not a tuple of shapes", example)
        lists = [index for index, tensor in enumerate(tensors) if tensor.presence == "dynamic"]
        if len(lists) == 1 and len(given) > len(tensors):  # a list without its own brackets
            start, end = lists[0], lists[0] + len(given) - len(tensors) + 1
            given = [*given[:start], given[start:end], *given[end:]]
        if any(entry is not None for entry in given[len(tensors) :]):
            raise Unsupported(
                f"`{column}` has {counted(len(given), 'entry', 'entries')}, "
                f"but the op has {counted(len(tensors), column.partition('_')[0])}",
                "give one for each, in the definition's order",
            )
        shapes: Shapes = [None] * len(tensors)
        for index, (tensor, entry) in enumerate(zip(tensors, given, strict=False)):
            if entry is None or entry == [None]:
                continue
            several = tensor.presence == "dynamic" and not is_shape(entry)
            each = entry if several else [entry]
            if not (isinstance(each, list) and all(map(is_shape, each))):
                fault = f"{shown(entry)} is not a shape that `{tensor.name}` can have"
                raise BadCell(column, self.texts[column], fault, example)
            shapes[index] = [tuple(shape) for shape in each]
        return shapes

    def spread(
        self,
        column: str,
        values: list[Any],
        shapes: Shapes,
        is_one: Callable[[Any], bool],
        example: str,
    ) -> list[list[Any]]:
        """A value, or None, for each shape. A single value applies to all, as in the test kit."""
        counts = [len(each or [None]) for each in shapes]
        if len(values) == 1 and (is_one(values[0]) or len(counts) > 1):
            values = values * len(counts)
        elif len(values) == sum(counts) > len(counts):  # a list without its own brackets
            flat = iter(values)
            values = [[next(flat) for _ in range(count)] for count in counts]
        spread = []
        for index, count in enumerate(counts):
            value = values[index] if index < len(values) else None
            each = [value] if value is None or is_one(value) else value
            if not isinstance(each, list) or not all(v is None or is_one(v) for v in each):
                raise BadCell(
                    column, self.texts[column], f"{shown(value)} is out of place", example
                )
            if len(each) not in (1, count) and shapes[index]:
                fault = f"it has {len(each)} entries for {counted(count, 'tensor')}"
                raise BadCell(column, self.texts[column], fault, example)
            spread.append(each * count if len(each) == 1 else each)
        return spread

    def names(self, column: str, shapes: Shapes, example: str) -> list[list[str | None]]:
        values = self.words(column, example)
        return self.spread(column, values, shapes, lambda value: isinstance(value, str), example)

    def tuples(self, column: str, shapes: Shapes, example: str) -> list[list[Any]]:
        """A tuple of numbers for each tensor, such as its range."""
        values = self.value(column, example)
        if not isinstance(values, list) or (_is_numbers(values) and set(values) - {None}):
            values = [values]
        return self.spread(column, values, shapes, _is_numbers, example)

    def numbers(self, column: str, shapes: Shapes, example: str) -> list[list[Any]]:
        values = self.value(column, example)
        values = values if isinstance(values, list) else [values]
        return self.spread(column, values, shapes, _is_number, example)


def _is_number(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, int) and abs(value) <= sys.float_info.max)


def _is_numbers(value: Any) -> bool:
    return isinstance(value, list) and all(item is None or _is_number(item) for item in value)
