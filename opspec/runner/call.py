"""A call that the definition takes, ready for the reference."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from opspec.tensors.dtypes import Array

Tensors = dict[str, Array | list[Array]]
"""By name, in the op's order. A dynamic tensor is a list; an absent optional has no entry."""


class Call(NamedTuple):
    row: int
    inputs: Tensors  # read-only, aligned and in native byte order
    attrs: dict[str, Any]
    stated_attrs: Collection[str]  # the others are at their defaults
    case_keywords: Mapping[str, Any] = {}  # what a TTK case file adds for a golden.py
