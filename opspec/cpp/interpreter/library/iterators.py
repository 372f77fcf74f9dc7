"""Pointers and iterators."""

from functools import partial
from typing import Any

from opspec.cpp.interpreter.convert import as_pointer, convert
from opspec.cpp.interpreter.library.registry import NAMES, builtin
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.numbers import COMPARISONS
from opspec.cpp.interpreter.types import LONG, VOID, Type, pointer_to
from opspec.cpp.interpreter.values import Container, Number, Pointer, Value, boolean, whole_number
from opspec.cpp.refusal import undefined, unsupported

INSERTER = Type("void", "insert_iterator")


def iterator(container: Container, index: int, step: int = 1) -> Pointer:
    type_ = container.type
    kind = pointer_to(type_.element) if type_.name == "[]" else iterator_type(type_)
    pointer = Pointer(kind, container.items, index, step)
    return pointer.anchored() if type_.kind == "class" or type_.name == "list" else pointer


def iterator_type(container: Type) -> Type:
    return Type("pointer", "iterator", (container.element if container.args else VOID,))


for _name in ("iterator", "const_iterator", "reverse_iterator", "const_reverse_iterator"):
    NAMES[f"::{_name}"] = iterator_type


def _check_order(container: Container) -> None:
    if container.type.name.startswith("unordered") and len(container.items) > 1:
        raise unsupported(
            f"going through a `std::{container.type.name}`, whose order is not defined",
            "use std::map, std::set or std::vector",
        )


@builtin("begin cbegin .begin .cbegin", "c")
def _begin(m: Machine, container: Container) -> Value:
    _check_order(container)
    return iterator(container, 0)


@builtin("end cend .end .cend", "c")
def _end(m: Machine, container: Container) -> Value:
    return iterator(container, len(container.items))


@builtin("rbegin crbegin .rbegin .crbegin", "c")
def _reverse_begin(m: Machine, container: Container) -> Value:
    _check_order(container)
    return iterator(container, len(container.items) - 1, -1)


builtin("rend crend .rend .crend", "c")(lambda m, container: iterator(container, -1, -1))
builtin(".base", "p")(lambda m, it: Pointer(it.type, it.items, it.index + 1))
builtin("operator*", "p")(lambda m, pointer: as_pointer(pointer).target())


def _moved(direction: int, m: Machine, pointer: Value, distance: Value | None = None) -> Pointer:
    start = as_pointer(pointer)
    if start.anchor is not None:
        m.spend(len(start.items or ()) // 256)
    return start.moved(direction * (whole_number(distance) if distance else 1))


builtin("operator+ next", "pn", "p")(partial(_moved, 1))
builtin("operator- prev", "pn", "p")(partial(_moved, -1))
builtin("operator+", "np")(lambda m, distance, pointer: _moved(1, m, pointer, distance))
builtin("operator[]", "pn")(lambda m, pointer, index: _moved(1, m, pointer, index).target())


@builtin("advance", "pn")
def _advance(m: Machine, pointer: Value, distance: Value) -> None:
    as_pointer(pointer).assign(_moved(1, m, pointer, distance))


@builtin("distance", "pp")
def _distance(m: Machine, first: Value, last: Value) -> Number:
    start, end = as_pointer(first), as_pointer(last)
    if start.items is not end.items:
        raise undefined("iterators of two different containers are compared")
    return Number((end.index - start.index) * start.step, LONG)


builtin("operator-", "pp")(lambda m, last, first: _distance(m, first, last))


def _address(pointer: Pointer) -> object:
    items, index = pointer.items, pointer.index
    if items is None:
        return None
    if not 0 <= index < len(items):
        return id(items), index
    return id(getattr(items[index], "whole", items[index]))


def _compare(sign: str, m: Machine, left: Value, right: Value) -> Value:
    if sign not in ("==", "!="):
        return boolean(COMPARISONS[sign](0, _distance(m, left, right).value))
    return boolean(COMPARISONS[sign](_address(as_pointer(left)), _address(as_pointer(right))))


for _sign in COMPARISONS:
    builtin(f"operator{_sign}", "pp")(partial(_compare, _sign))


class Inserter(Value):
    """An output iterator that adds to a container."""

    def __init__(self, container: Container, position: Pointer | None) -> None:
        self.type = INSERTER
        self.container = container
        self.position = position


builtin("back_inserter", "l")(lambda m, container: Inserter(container, None))
builtin("inserter", "cp")(lambda m, container, at: Inserter(container, as_pointer(at).copy()))


def write(m: Machine, output: Value, values: Any) -> Value:
    """Store each value through an output iterator, and give the iterator after the last."""
    if isinstance(output, Inserter):
        container, position = output.container, output.position
        for value in values:
            if position is None:
                NAMES[".push_back"].call(m, [value], m.calls[-1], container)
            else:
                added = NAMES[".insert"].call(m, [position, value], m.calls[-1], container)
                position = added.moved(1)
        return Inserter(container, position)
    pointer = as_pointer(output).copy()
    for value in values:
        target = pointer.target()
        target.assign(convert(m, value, target.type))
        m.note_write(target)
        pointer = pointer.moved(1)
    return pointer
