"""Vectors and their like, with what strings and arrays share with them."""

from functools import partial
from typing import Any

from opspec.cpp.interpreter.convert import (
    UNTERMINATED,
    as_pointer,
    as_size,
    blank,
    c_string,
    construct,
    convert,
    index_range,
)
from opspec.cpp.interpreter.library.iterators import iterator
from opspec.cpp.interpreter.library.registry import KEYED, NAMES, builtin
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.ranking import are_elements, rank
from opspec.cpp.interpreter.types import SIZE, STRINGS, Type, pointer_to
from opspec.cpp.interpreter.values import (
    Braces,
    Container,
    Number,
    Pointer,
    Value,
    boolean,
    element_at,
    mismatch,
    whole_number,
)
from opspec.cpp.refusal import invalid, undefined, unsupported

_OWNERS = ("vector", "deque", "list", *KEYED)
"""The containers that swap their storage, with any references into it."""

NAMES["::size_type"] = lambda owner: SIZE
NAMES["::value_type"] = lambda owner: owner.element if owner.args else None

builtin("size .size .length", "c")(lambda m, container: Number(len(container.items), SIZE))
builtin("empty .empty", "c")(lambda m, container: boolean(not container.items))
builtin(".clear", "c")(lambda m, container: container.items.clear())
builtin(".reserve", "cn")(lambda m, container, count: None)
builtin(".shrink_to_fit", "l")(lambda m, container: None)
builtin(".front", "a")(lambda m, container: element_at(container.items, 0))
builtin(".back", "a")(lambda m, container: element_at(container.items, len(container.items) - 1))


@builtin("operator[] .at", "an")
def _at(m: Machine, container: Container, index: Value) -> Value:
    return element_at(container.items, whole_number(index))


@builtin("data .data", "a")
def _data(m: Machine, container: Container) -> Value:
    if container.type in STRINGS:
        if container.origin is UNTERMINATED:
            raise unsupported(
                "`data()` of part of a string_view, which has no end of its own",
                "copy it into a std::string, and call c_str()",
            )
        return c_string(m, container)
    return Pointer(pointer_to(container.type.element), container.items)


def splice(
    m: Machine, container: Container, index: int, items: list[Any], count: int = 0
) -> Pointer:
    """Put `items` in place of `count` elements. A vector shifts the later values along."""
    if not 0 <= index <= len(container.items):
        raise undefined(f"an element is put at place {index} of {len(container.items)}")
    if container.type.name in ("vector", "string"):
        rest = container.items[index + count :]
        m.spend(sum([item.weight() for item in rest]) // 4)
        container.overwrite(index, items + [item.copy() for item in rest])
    else:
        m.spend(len(container.items) // 256)
        container.items[index : index + count] = items
    return iterator(container, index)


def _elements(m: Machine, type_: Type, *args: Value) -> list[Any]:
    made = construct(m, type_, list(args))
    assert isinstance(made, Container)
    return made.items


def index_in(container: Container, position: Value) -> int:
    pointer = as_pointer(position)
    if pointer.items is not container.items:
        raise undefined("an iterator of another container is used")
    return pointer.index


@builtin(".push_back", "lv")
def _push_back(m: Machine, container: Container, value: Value) -> None:
    container.items.append(convert(m, value, container.type.element))


@builtin(".emplace_back", "l*")
def _emplace_back(m: Machine, container: Container, *args: Value) -> Value:
    made: Value = construct(m, container.type.element, list(args))
    container.items.append(made)
    return made


@builtin(".push_front .emplace_front", "l*")
def _push_front(m: Machine, container: Container, *args: Value) -> None:
    splice(m, container, 0, [construct(m, container.type.element, list(args))])


def _pop(end: int, m: Machine, container: Container) -> None:
    element_at(container.items, 0)
    container.items.pop(end)


builtin(".pop_back", "l")(partial(_pop, -1))
builtin(".pop_front", "l")(partial(_pop, 0))


@builtin(".insert", "lpv", "lpnv", "lppp")
def _insert(m: Machine, container: Container, position: Value, *args: Value) -> Value:
    type_, first = container.type, args[0]
    is_list = first.type.name == "initializer_list" and rank(m, first, type_.element) is None
    if (
        len(args) > 1
        or is_list
        or (isinstance(first, Braces) and are_elements(m, first, type_.element))
    ):
        items = _elements(m, type_, *args)
    else:
        items = [convert(m, first, type_.element)]
    return splice(m, container, index_in(container, position), items)


@builtin(".emplace", "lp*")
def _emplace(m: Machine, container: Container, position: Value, *args: Value) -> Value:
    made = construct(m, container.type.element, list(args))
    return splice(m, container, index_in(container, position), [made])


@builtin(".erase", "cp", "cpp")
def _erase(m: Machine, container: Container, first: Value, last: Value | None = None) -> Value:
    index = index_in(container, first)
    if last is None:
        element_at(container.items, index)
    count = len(index_range(m, first, last)[1]) if last else 1
    return splice(m, container, index, [], count)


@builtin(".assign", "lv", "lvv")
def _assign(m: Machine, container: Container, *args: Value) -> Value:
    container.overwrite(0, _elements(m, container.type, *args))
    return container


@builtin(".resize", "ln", "lnv")
def _resize(m: Machine, container: Container, size: Value, value: Value | None = None) -> None:
    count = as_size(size).value
    del container.items[count:]
    if missing := count - len(container.items):
        filler = value or blank(m, container.type.element)
        container.items += _elements(m, container.type, Number(missing, SIZE), filler)


@builtin(".fill", "av")
def _fill(m: Machine, container: Container, value: Value) -> None:
    for item in container.items:
        m.spend(1)
        item.assign(convert(m, value, item.type))


@builtin("swap .swap", "vv")
def swap(m: Machine, one: Value, other: Value) -> None:
    if one.type != other.type:
        raise mismatch(other, one.type)
    if isinstance(one, Container) and isinstance(other, Container) and one.type.name in _OWNERS:
        one.items, other.items = other.items, one.items
        one.origin, other.origin = other.origin, one.origin
    else:
        first, second = m.copy(one), m.copy(other)
        one.assign(second)
        other.assign(first)
    m.note_write(one)
    m.note_write(other)


@builtin("get", "<t", "<a")
def _get(m: Machine, explicit: list[Any], container: Container) -> Value:
    if len(explicit) != 1:
        raise invalid("`std::get` takes one template argument")
    if isinstance(explicit[0], Number):
        return element_at(container.items, whole_number(explicit[0]))
    found: list[Value] = [item for item in container.items if item.type == explicit[0]]
    if len(found) != 1:
        raise invalid(f"`{container.type}` does not hold exactly one `{explicit[0]}`")
    return found[0]
