"""Sets and maps. Their elements are kept sorted, which the unordered ones never let show."""

from functools import partial
from typing import Any

from opspec.cpp.interpreter.convert import blank, construct, convert, elements_between
from opspec.cpp.interpreter.functions import call_value
from opspec.cpp.interpreter.library import sequences  # noqa: F401  (its `erase` must be tried first)
from opspec.cpp.interpreter.library.iterators import iterator
from opspec.cpp.interpreter.library.registry import KEYED, NAMES, builtin
from opspec.cpp.interpreter.machine import ClassScope, Machine, Template
from opspec.cpp.interpreter.operators import compare
from opspec.cpp.interpreter.ranking import is_range, rank
from opspec.cpp.interpreter.standard import types_in
from opspec.cpp.interpreter.types import BOOL, SIZE, Type, pair_of
from opspec.cpp.interpreter.values import Braces, Container, Number, Value, boolean, truth
from opspec.cpp.refusal import invalid, unsupported


class _Keyed(ClassScope):
    def accepts(self, m: Machine, type_: Type, args: list[Value], braced: bool) -> bool:
        fits = all(rank(m, arg, type_.element) is not None for arg in args)
        return braced and (fits or is_range(args))

    def construct(self, m: Machine, type_: Type, args: list[Value], braces: Any = None) -> Value:
        if is_range(args) and not (braces and type_.element.kind == "pointer"):
            args = elements_between(m, args[0], args[1])
        elif len(args) == 1 and isinstance(args[0], Braces):
            is_element = braces and rank(m, args[0], type_.element) is not None
            args = args if is_element else args[0].items
        elif args and not braces:
            raise unsupported(f"this constructor of `{type_}`")
        container = Container(type_, [])
        for arg in args:
            _insert(m, container, arg)
        return container


_KEYED = _Keyed(None)


def _keyed_type(name: str, m: Machine, arguments: list[Any]) -> Type:
    is_map = name.endswith("map")
    count = 1 + is_map
    types = types_in(name, arguments, count + (len(arguments) > count and name in KEYED[:2]))
    if types[0].kind == "pointer" and len(types) == count:
        raise unsupported(f"a `std::{name}` ordered by addresses", "use std::string for the key")
    element = pair_of(*types[:2]) if is_map else types[0]
    return Type("class", name, (element, *types[count:]), scope=_KEYED)


for _name in KEYED:
    NAMES[_name] = Template(_name, partial(_keyed_type, _name))


def _key(container: Container, element: Any) -> Any:
    return element.items[0] if container.type.name.endswith("map") else element


def _search(m: Machine, container: Container, key: Value) -> tuple[int, bool]:
    """Where a key is or would go, and whether it is there."""
    items, element = container.items, container.type.element
    key = convert(m, key, element.args[0] if container.type.name.endswith("map") else element)
    order = blank(m, container.type.args[1]) if len(container.type.args) > 1 else None

    def less(a: Value, b: Value) -> bool:
        return truth(call_value(m, order, [a, b])) if order else compare(m, "<", a, b)

    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if less(_key(container, items[middle]), key):
            low = middle + 1
        else:
            high = middle
    return low, low < len(items) and not less(key, _key(container, items[low]))


def _add(m: Machine, container: Container, element: Value) -> Container:
    index, found = _search(m, container, _key(container, element))
    if not found:
        container.items.insert(index, element)
    place = iterator(container, index)
    return Container(pair_of(place.type, BOOL), [place, boolean(not found)])


@builtin(".insert", "kpp")
def _insert_range(m: Machine, container: Container, first: Value, last: Value) -> None:
    for element in elements_between(m, first, last):
        _insert(m, container, element)


@builtin(".insert", "kv")
def _insert(m: Machine, container: Container, value: Value) -> Container | None:
    if isinstance(value, Braces) and rank(m, value, container.type.element) is None:
        for item in value.items:
            _add(m, container, convert(m, item, container.type.element))
        return None
    return _add(m, container, convert(m, value, container.type.element))


@builtin(".insert", "kpv")
def _insert_near(m: Machine, container: Container, hint: Value, value: Value) -> Any:
    return _add(m, container, convert(m, value, container.type.element)).items[0]


@builtin(".emplace .try_emplace", "k*")
def _emplace(m: Machine, container: Container, *args: Value) -> Value:
    return _add(m, container, construct(m, container.type.element, list(args)))


@builtin("operator[]", "kv")
def _subscript(m: Machine, container: Container, key: Value) -> Any:
    if not container.type.name.endswith("map"):
        raise invalid(f"`{container.type}` has no `[]`")
    index, found = _search(m, container, key)
    if not found:
        pair = container.type.element
        parts = [convert(m, key, pair.args[0]), blank(m, pair.args[1])]
        container.items.insert(index, Container(pair, parts))
    return container.items[index].items[1]


@builtin(".insert_or_assign", "kvv")
def _insert_or_assign(m: Machine, container: Container, key: Value, value: Value) -> None:
    target = _subscript(m, container, key)
    target.assign(convert(m, value, target.type))


@builtin(".at", "kv")
def _at(m: Machine, container: Container, key: Value) -> Any:
    if not _search(m, container, key)[1]:
        raise invalid("`at` throws here, since the map does not hold this key")
    return _subscript(m, container, key)


@builtin(".find", "kv")
def _find(m: Machine, container: Container, key: Value) -> Value:
    index, found = _search(m, container, key)
    return iterator(container, index if found else len(container.items))


builtin(".count", "kv")(lambda m, held, key: Number(int(_search(m, held, key)[1]), SIZE))
builtin(".contains", "kv")(lambda m, held, key: boolean(_search(m, held, key)[1]))
builtin(".lower_bound", "kv")(lambda m, held, key: iterator(held, _search(m, held, key)[0]))
builtin(".upper_bound", "kv")(lambda m, held, key: iterator(held, sum(_search(m, held, key))))


@builtin(".erase", "kv")
def _erase(m: Machine, container: Container, key: Value) -> Value:
    index, found = _search(m, container, key)
    del container.items[index : index + found]
    return Number(int(found), SIZE)
