"""How well a value converts to a type, and which overload that selects."""

from collections.abc import Sequence
from typing import Any

from opspec.cpp.interpreter.machine import FunctionValue, Machine
from opspec.cpp.interpreter.numbers import promoted
from opspec.cpp.interpreter.types import BOOL, C_STRING, DOUBLE, FLOAT, STRINGS, Type, decayed
from opspec.cpp.interpreter.values import (
    Braces,
    Container,
    Number,
    Object,
    Pointer,
    Text,
    Value,
    is_text,
    unwrapped,
)
from opspec.cpp.syntax.nodes import Node

# Lower is better. A braced list prefers an initializer_list to anything else.
LISTED, EXACT, PROMOTED, CONVERTED, CONSTRUCTED = range(5)


def rank(m: Machine, value: Value, type_: Type) -> int | None:
    """None if there is no implicit conversion."""
    source, kind = value.type, type_.kind
    m.spend(1)
    if source == type_ or kind == "deduced":
        return EXACT
    if isinstance(value, Braces):
        return _rank_braces(m, value, type_)
    if (inner := unwrapped(value)) is not value:
        return None if rank(m, inner, type_) is None else CONSTRUCTED
    if isinstance(value, Object) and source.scope.converter(m, type_):
        return CONSTRUCTED
    if kind in ("int", "float"):
        if isinstance(value, Number) and source.kind != "enum class":
            widened = DOUBLE if source is FLOAT else promoted(source)
            return PROMOTED if widened is type_ else CONVERTED
        return CONVERTED if type_ is BOOL and isinstance(value, Text | Pointer) else None
    if kind == "pointer":
        return _rank_pointer(value, type_)
    if kind == "function":
        if isinstance(value, FunctionValue):
            return EXACT
        is_functor = isinstance(value, Object) and source.scope.member("operator()")
        return CONSTRUCTED if is_functor or source.kind == "null" else None
    if kind == "class":
        if source.kind == "class" and source.scope.derives_from(type_.scope) and not type_.args:
            return CONVERTED
        return CONSTRUCTED if type_.scope.accepts(m, type_, [value], False) else None
    if type_ in STRINGS and is_text(value):
        return CONSTRUCTED
    if isinstance(value, Container):
        if source.name == "initializer_list" and kind == "list" and source.args == type_.args:
            return CONSTRUCTED
        if source.kind == kind == "tuple" and all_convert(m, value.items, type_.args):
            return CONSTRUCTED
        if source.name == type_.name == "[]" and type_.args == (source.element, None):
            return EXACT
    return None


def _rank_pointer(value: Value, type_: Type) -> int | None:
    source = decayed(value.type)
    is_zero = isinstance(value, Number) and value.value == 0 and isinstance(value.origin, Node)
    if source.kind == "null" or (is_zero and source.kind == "int" and source is not BOOL):
        return CONVERTED
    if source.kind != "pointer":
        return None
    target, wanted = source.element, type_.element
    if target == wanted or wanted.kind == "deduced":
        return EXACT if type_ != C_STRING or is_text(value) else None
    if target.kind == wanted.kind == "class" and target.scope.derives_from(wanted.scope):
        return CONVERTED
    return None


def _rank_braces(m: Machine, braces: Braces, type_: Type) -> int | None:
    items, kind = braces.items, type_.kind
    if kind == "class":
        is_copy = len(items) == 1 and items[0].type == type_
        return CONSTRUCTED if is_copy or type_.scope.accepts(m, type_, items, True) else None
    if kind == "tuple":
        fits = not items or all_convert(m, items, type_.args) or is_copy_of(m, items, type_)
        return CONSTRUCTED if fits else None
    if kind not in ("list", "array"):
        if len(items) > 1 or (items and isinstance(items[0], Braces)):
            return None
        return rank(m, items[0], type_) if items else EXACT
    if type_.name in ("initializer_list", "[]"):
        ranks = [rank(m, item, type_.element) for item in items]
        worst = None if None in ranks else max([r or 0 for r in ranks], default=EXACT)
        return LISTED if worst == EXACT else worst
    fits = are_elements(m, braces, type_.element) or is_copy_of(m, items, type_)
    if kind == "array":
        fits = fits or (len(items) == 1 and isinstance(items[0], Braces))
    else:
        fits = fits or is_fill(m, items, type_) or is_range(items)
    return CONSTRUCTED if fits else None


def are_elements(m: Machine, braces: Braces, element: Type) -> bool:
    return braces.uniform == element or all(rank(m, i, element) is not None for i in braces.items)


def all_convert(m: Machine, values: Sequence[Value], types: Sequence[Type]) -> bool:
    if len(values) != len(types):
        return False
    return all(
        rank(m, value, type_) is not None for value, type_ in zip(values, types, strict=True)
    )


def is_copy_of(m: Machine, args: list[Value], type_: Type) -> bool:
    return len(args) == 1 and rank(m, args[0], type_) is not None


def is_fill(m: Machine, args: list[Value], type_: Type) -> bool:
    """`vector(n, value)`."""
    if len(args) != 2 or args[0].type.kind not in ("int", "float", "enum"):
        return False
    return rank(m, args[1], type_.element) is not None


def is_range(args: list[Value]) -> bool:
    return len(args) == 2 and all(isinstance(arg, Pointer) or arg.type.name == "[]" for arg in args)


def best(candidates: list[tuple[list[int], Any]]) -> list[Any]:
    """Those that no other beats: at least as good for each argument, and better for one."""
    return [
        candidate
        for ranks, candidate in candidates
        if not any(
            other != ranks and all(a <= b for a, b in zip(other, ranks, strict=True))
            for other, _ in candidates
        )
    ]
