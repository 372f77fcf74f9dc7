"""A call's attributes: checked against their types, and completed with the defaults."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from opspec.errors import OpspecError
from opspec.facts.dtypes import DTYPES, dtype_named
from opspec.model import Attr, Op, float32, shortest_float32
from opspec.phrases import quoted
from opspec.runner.literals import literal, shown
from opspec.runner.names import require_known

_WANTED = {
    "bool": "true or false",
    "float": "a number within the range of float32",
    "int": "a whole number of at most 64 bits",
    "str": "text",
    "list_bool": "a list such as [true, false]",
    "list_float": "a list of numbers within the range of float32, such as [0.5, 2]",
    "list_int": "a list of whole numbers of at most 64 bits, such as [1, 2]",
    "list_list_int": "a list of lists of whole numbers, such as [[1, 2], [3]]",
}


class MissingAttribute(OpspecError):
    """The call leaves out an attribute that has no default."""


class Attributes:
    def __init__(self, op: Op) -> None:
        self._op_name = op.name
        self._by_name = {attr.name: attr for attr in op.attrs}
        self._defaults = {attr.name: attr.default for attr in op.attrs}
        self._lists = [attr.name for attr in op.attrs if attr.type.startswith("list_")]

    def complete(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every attribute in the op's order, as plain Python values of the declared type."""
        values = self._defaults.copy()
        for name, value in given.items():
            if name not in values:
                require_known(given, values, self._op_name, "attribute")
            values[name] = _checked(self._by_name[name], value)
        if None in values.values():
            raise self._missing([name for name, value in values.items() if value is None])
        for name in self._lists:
            values[name] = _as_lists(values[name])
        return values

    def parsed(self, texts: Mapping[str, str]) -> dict[str, Any]:
        """Values from the command line, where text needs no quotes and a list no brackets."""
        require_known(texts, self._by_name, self._op_name, "attribute")
        return {name: _parsed(self._by_name[name], text) for name, text in texts.items()}

    def _missing(self, names: list[str]) -> MissingAttribute:
        first = self._by_name[names[0]]
        return MissingAttribute(
            f"{self._op_name} needs the attribute{'s' * (len(names) > 1)} {quoted(names)}",
            f"give `--attr {first.name}=VALUE`, where the value is {_WANTED[first.type]}",
        )


def names_dtype(attr: Attr) -> bool:
    """Whether its value is a dtype's number, as for `dst_type`."""
    return attr.type == "int" and (attr.default_names_dtype or "type" in attr.name.lower())


def as_typed(value: Any) -> Any:
    """An attribute with each float32 in its fewest digits."""
    if isinstance(value, list):
        return [as_typed(item) for item in value]
    return shortest_float32(value) if isinstance(value, float) else value


def _parsed(attr: Attr, text: str) -> Any:
    if attr.type == "str":
        return text
    try:
        return literal(text or "[]")
    except ValueError:
        return text  # which the check of its type refuses, unless it names a dtype


def _checked(attr: Attr, value: Any) -> Any:
    if isinstance(value, str) and names_dtype(attr) and (dtype := dtype_named(value)):
        return DTYPES[dtype].number
    if attr.type in ("list_int", "list_float", "list_bool") and isinstance(value, int | float):
        value = [value]
    try:
        return _converted(attr.type, value)
    except (ValueError, OverflowError):
        raise OpspecError(
            f"attribute `{attr.name}` has the type {attr.type}, so it cannot be {shown(value)}",
            f"give {_WANTED[attr.type]}",
        ) from None


def _converted(kind: str, value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if kind == "bool" and isinstance(value, int) and value in (0, 1):
        return bool(value)
    if isinstance(value, bool):
        raise ValueError
    # A seed may use all 64 bits, so both the signed and the unsigned range are taken.
    if kind == "int" and isinstance(value, int) and -(2**63) <= value < 2**64:
        return int(value)
    if kind == "float" and isinstance(value, int | float):
        rounded = float32(float(value))
        if math.isinf(rounded) == math.isinf(value):
            return rounded
    if kind == "str" and isinstance(value, str):
        return value
    if kind.startswith("list_") and isinstance(value, list | tuple | range):
        return [_converted(kind.removeprefix("list_"), item) for item in value]
    raise ValueError


def _as_lists(value: Any) -> Any:
    return [_as_lists(item) for item in value] if isinstance(value, list | tuple) else value
