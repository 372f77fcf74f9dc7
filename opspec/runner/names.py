"""The names that a caller uses: of tensors, attributes, sizes and dtypes."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from opspec.errors import OpspecError
from opspec.facts.dtypes import dtype_named, suggest_dtype
from opspec.phrases import closest, quoted
from opspec.runner.literals import shown
from opspec.tensors.dtypes import dtype_name

Item = TypeVar("Item")

_MEMBER = re.compile(r"(.+)(?:\[([0-9]{1,6})\]|\.([0-9]{1,6}))")


class UnknownName(OpspecError):
    """The definition has no tensor, attribute or size of that name."""


def distinct(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(words))


def require_known(given: Collection[Any], known: Collection[str], owner: str, noun: str) -> None:
    for name in given:
        if name not in known:
            advice = f"its {noun}s are {quoted(known)}" if known else f"it has no {noun}s"
            if likely := closest(str(name), known):
                advice = f"did you mean `{likely}`?"
            raise UnknownName(f"{owner} has no {noun} {shown(name)}", advice)


def dtype_from(given: Any) -> str:
    """The model's name for a dtype in any spelling, or for a NumPy dtype."""
    if isinstance(given, np.dtype | type):
        return dtype_name(np.dtype(given))
    if name := dtype_named(str(given)):
        return name
    likely = suggest_dtype(str(given))
    raise OpspecError(
        f"{shown(given)} is not a dtype",
        f"did you mean `{likely}`?" if likely else "write a name such as float16 or int32",
    )


def members(tensors: Mapping[str, Item | list[Item]]) -> Iterator[tuple[str, str, Item]]:
    """(name, own name, tensor) for each tensor. Those of a list `x` are `x[0]`, `x[1]`..."""
    for name, value in tensors.items():
        if isinstance(value, list):
            yield from ((name, f"{name}[{index}]", item) for index, item in enumerate(value))
        else:
            yield name, name, value


def flattened(tensors: Mapping[str, Item | list[Item]]) -> dict[str, Item]:
    return {own_name: item for _, own_name, item in members(tensors)}


def split_member(name: str) -> tuple[str, int | None]:
    """`x[1]` or `x.1` as the list's name and the index."""
    found = _MEMBER.fullmatch(name)
    return (found[1], int(found[2] or found[3])) if found else (name, None)


def grouped(items: Mapping[str, Item], lists: Collection[str]) -> dict[str, Item | list[Item]]:
    """The reverse of `flattened`, for the tensors that `lists` names."""
    result: dict[str, Item | list[Item]] = {}
    indexed: dict[str, dict[int, Item]] = {}
    for key, item in items.items():
        name, index = split_member(key)
        if index is not None and name in lists:
            indexed.setdefault(name, {})[index] = item
        else:
            result[key] = item
    for name, by_index in indexed.items():
        if name in result or max(by_index) >= len(by_index):
            raise OpspecError(
                f"the tensors of the list `{name}` are not numbered from 0 without a gap",
                f"name them `{name}[0]`, `{name}[1]` and so on",
            )
        result[name] = [by_index[index] for index in range(len(by_index))]
    return result
