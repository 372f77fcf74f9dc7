"""<algorithm> and <numeric>."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator
from functools import cmp_to_key, partial
from itertools import pairwise, repeat
from typing import Any

from opspec.cpp.interpreter.convert import as_pointer, convert, elements_between
from opspec.cpp.interpreter.functions import call_value
from opspec.cpp.interpreter.library.iterators import write
from opspec.cpp.interpreter.library.registry import NAMES, builtin
from opspec.cpp.interpreter.machine import ClassScope, FunctionValue, Machine, Routine, Template
from opspec.cpp.interpreter.operators import assign, compare, operate
from opspec.cpp.interpreter.types import AUTO, INT, LONG, Type
from opspec.cpp.interpreter.values import (
    Number,
    Pointer,
    Value,
    boolean,
    mismatch,
    truth,
    whole_number,
)
from opspec.cpp.refusal import unsupported

Test = Callable[[Value], bool]


def _holds(m: Machine, predicate: Value) -> Test:
    return lambda item: truth(call_value(m, predicate, [item]))


def _equals(m: Machine, value: Value) -> Test:
    wanted = convert(m, value, AUTO)  # it may be an element that is about to change
    return lambda item: compare(m, "==", item, wanted)


def _relation(m: Machine, function: Value | None, sign: str) -> Callable[[Value, Value], bool]:
    if function is None:
        return partial(compare, m, sign)
    return lambda a, b: truth(call_value(m, function, [a, b]))


def _at(first: Value, offset: int) -> Pointer:
    return as_pointer(first).moved(offset)


def _from(m: Machine, first: Value, count: int) -> list[Any]:
    return elements_between(m, first, _at(first, count))


def _rewrite(m: Machine, first: Value, values: list[Any]) -> Value:
    return write(m, first, [m.copy(value) for value in values])


def _find(
    make: Callable[..., Test], wanted: bool, m: Machine, first: Value, last: Value, by: Value
) -> Value:
    items, test = elements_between(m, first, last), make(m, by)
    return _at(first, next((i for i, item in enumerate(items) if test(item) == wanted), len(items)))


def _count(make: Callable[..., Test], m: Machine, first: Value, last: Value, by: Value) -> Value:
    return Number(sum(map(make(m, by), elements_between(m, first, last))), LONG)


def _remove(make: Callable[..., Test], m: Machine, first: Value, last: Value, by: Value) -> Value:
    test = make(m, by)
    return _rewrite(m, first, [item for item in elements_between(m, first, last) if not test(item)])


def _replace(
    make: Callable[..., Test], m: Machine, first: Value, last: Value, by: Value, new: Value
) -> None:
    for item in filter(make(m, by), elements_between(m, first, last)):
        assign(m, item, new)


for _suffix, _make in (("", _equals), ("_if", _holds)):
    builtin(f"find{_suffix}", "ppv")(partial(_find, _make, True))
    builtin(f"count{_suffix}", "ppv")(partial(_count, _make))
    builtin(f"remove{_suffix}", "ppv")(partial(_remove, _make))
    builtin(f"replace{_suffix}", "ppvv")(partial(_replace, _make))
builtin("find_if_not", "ppv")(partial(_find, _holds, False))


def _tested(m: Machine, first: Value, last: Value, predicate: Value) -> Iterator[bool]:
    return map(_holds(m, predicate), elements_between(m, first, last))


builtin("all_of", "ppv")(lambda *args: boolean(all(_tested(*args))))
builtin("any_of", "ppv")(lambda *args: boolean(any(_tested(*args))))
builtin("none_of", "ppv")(lambda *args: boolean(not any(_tested(*args))))


@builtin("for_each", "ppv")
def _for_each(m: Machine, first: Value, last: Value, function: Value) -> Value:
    function = m.copy(function)
    for item in elements_between(m, first, last):
        call_value(m, function, [item])
    return function


@builtin("transform", "ppvv", "pppvv")
def _transform(m: Machine, first: Value, last: Value, *rest: Value) -> Value:
    *others, output, function = rest
    items, function = elements_between(m, first, last), m.copy(function)
    rows = zip(items, *[_from(m, other, len(items)) for other in others], strict=True)
    return write(m, output, (call_value(m, function, list(row)) for row in rows))


builtin("copy", "ppv")(lambda m, a, b, output: write(m, output, elements_between(m, a, b)))
builtin("copy_n", "pnv")(lambda m, a, n, output: write(m, output, _from(m, a, whole_number(n))))
builtin("reverse_copy", "ppv")(lambda m, a, b, to: write(m, to, elements_between(m, a, b)[::-1]))
builtin("reverse", "pp")(lambda m, a, b: _rewrite(m, a, elements_between(m, a, b)[::-1]))


@builtin("copy_if", "ppvv")
def _copy_if(m: Machine, first: Value, last: Value, output: Value, predicate: Value) -> Value:
    return write(m, output, filter(_holds(m, predicate), elements_between(m, first, last)))


def _times(m: Machine, count: Value) -> int:
    times = max(whole_number(count), 0)
    m.spend(2 * times)
    return times


builtin("fill_n", "vnv")(lambda m, output, n, value: write(m, output, repeat(value, _times(m, n))))
builtin("fill", "ppv")(lambda m, a, b, value: write(m, a, [value] * len(elements_between(m, a, b))))


@builtin("generate_n", "vnv")
def _generate_n(m: Machine, output: Value, count: Value, function: Value) -> Value:
    function = m.copy(function)
    return write(m, output, (call_value(m, function, []) for _ in range(_times(m, count))))


@builtin("generate", "ppv")
def _generate(m: Machine, first: Value, last: Value, function: Value) -> None:
    _generate_n(m, first, Number(len(elements_between(m, first, last)), LONG), function)


@builtin("iota", "ppn")
def _iota(m: Machine, first: Value, last: Value, start: Value) -> None:
    value = m.copy(start)
    for item in elements_between(m, first, last):
        assign(m, item, value)
        assign(m, value, operate(m, "+", [value, Number(1, INT)], m.calls[-1], m.globals))


@builtin("rotate", "ppp")
def _rotate(m: Machine, first: Value, middle: Value, last: Value) -> Value:
    tail = elements_between(m, middle, last)
    _rewrite(m, first, tail + elements_between(m, first, middle))
    return _at(first, len(tail))


def _sort(
    is_stable: bool, m: Machine, first: Value, last: Value, order: Value | None = None
) -> None:
    less = _relation(m, order, "<")
    items = elements_between(m, first, last)

    def before(a: Value, b: Value) -> int:
        return -1 if less(a, b) else 1

    items.sort(key=cmp_to_key(before))
    # Up to 16 elements, libstdc++ sorts by insertion, which is stable.
    if not is_stable and len(items) > 16 and (order or not isinstance(items[0], Number)):
        ties = [(a, b) for a, b in pairwise(items) if not less(a, b)]
        if not all(compare(m, "==", a, b) for a, b in ties):
            raise unsupported("the order of equal elements after std::sort", "use std::stable_sort")
    _rewrite(m, first, items)


builtin("sort", "pp", "ppv")(partial(_sort, False))
builtin("stable_sort", "pp", "ppv")(partial(_sort, True))


@builtin("unique", "pp", "ppv")
def _unique(m: Machine, first: Value, last: Value, same: Value | None = None) -> Value:
    equal = _relation(m, same, "==")
    kept: list[Value] = []
    for item in elements_between(m, first, last):
        if not kept or not equal(kept[-1], item):
            kept.append(item)
    return _rewrite(m, first, kept)


def _bound(
    is_upper: bool, m: Machine, first: Value, last: Value, value: Value, order: Value | None = None
) -> Pointer:
    less = _relation(m, order, "<")

    def is_past(item: Value) -> bool:
        return less(value, item) if is_upper else not less(item, value)

    return _at(first, bisect_left(elements_between(m, first, last), True, key=is_past))


builtin("lower_bound", "ppv", "ppvv")(partial(_bound, False))
builtin("upper_bound", "ppv", "ppvv")(partial(_bound, True))


@builtin("binary_search", "ppv", "ppvv")
def _binary_search(
    m: Machine, first: Value, last: Value, value: Value, order: Value | None = None
) -> Value:
    rest = elements_between(m, _bound(False, m, first, last, value, order), last)
    return boolean(rest and not _relation(m, order, "<")(value, rest[0]))


def _merge(kept: str, m: Machine, *args: Value) -> Value:
    """Of two sorted ranges, write the elements that are on the `kept` sides."""
    left, right = deque(elements_between(m, *args[:2])), deque(elements_between(m, *args[2:4]))
    merged = []
    while left or right:
        if not right or (left and compare(m, "<", left[0], right[0])):
            side, item = "left", left.popleft()
        elif not left or compare(m, "<", right[0], left[0]):
            side, item = "right", right.popleft()
        else:
            side, item = "both", left.popleft()
            right.popleft()
        merged += [item] if side in kept else []
    return write(m, args[4], merged)


builtin("set_union", "ppppv")(partial(_merge, "left both right"))
builtin("set_intersection", "ppppv")(partial(_merge, "both"))
builtin("set_difference", "ppppv")(partial(_merge, "left"))


@builtin("equal", "ppp")
def _equal(m: Machine, first: Value, last: Value, other: Value) -> Value:
    items = elements_between(m, first, last)
    pairs = zip(items, _from(m, other, len(items)), strict=True)
    return boolean(all(compare(m, "==", a, b) for a, b in pairs))


@builtin("accumulate", "ppv", "ppvv")
def _accumulate(
    m: Machine, first: Value, last: Value, start: Value, add: Value | None = None
) -> Value:
    total: Value = convert(m, start, AUTO)
    for item in elements_between(m, first, last):
        pair = [total, item]
        assign(
            m,
            total,
            call_value(m, add, pair) if add else operate(m, "+", pair, m.calls[-1], m.globals),
        )
    return total


def _extreme(name: str, m: Machine, items: list[Any], order: Value | None) -> int:
    less, found = _relation(m, order, "<"), 0
    for index, item in enumerate(items[1:], 1):
        if less(item, items[found]) if name == "min" else less(items[found], item):
            found = index
    return found


def _extreme_element(
    name: str, m: Machine, first: Value, last: Value, order: Value | None = None
) -> Value:
    return _at(first, _extreme(name, m, elements_between(m, first, last), order))


def _extreme_value(name: str, m: Machine, explicit: list[Any], *args: Any) -> Any:
    count = 1 if args[0].type.kind == "braces" else 2
    items = args[0].items if count == 1 else list(args[:2])
    if not items or not all(isinstance(each, Type) for each in explicit):
        raise unsupported(f"this form of `std::{name}`")
    for item in () if explicit else items:
        if item.type != items[0].type:
            raise mismatch(item, items[0].type)
    items = [convert(m, item, explicit[0]) for item in items] if explicit else items
    return items[_extreme(name, m, items, next(iter(args[count:]), None))]


for _name in ("min", "max"):
    builtin(f"{_name}_element", "pp", "ppv")(partial(_extreme_element, _name))
    builtin(_name, "<b", "<vv", "<vvv")(partial(_extreme_value, _name))


@builtin("clamp", "<vvv")
def _clamp(m: Machine, explicit: list[Any], value: Value, low: Value, high: Value) -> Any:
    return _extreme_value("min", m, explicit, _extreme_value("max", m, explicit, value, low), high)


class _Operator(Routine, ClassScope):
    """`std::greater<T>` and its like: the class, and the function that it makes."""

    def __init__(self, sign: str, operands: Type) -> None:
        ClassScope.__init__(self, None)
        self.sign, self.operands = sign, operands

    def construct(self, m: Machine, type_: Type, args: list[Value], braces: Any = None) -> Value:
        return FunctionValue(self)

    def call(
        self, m: Machine, args: list[Value], node: Any, this: Any = None, explicit: Any = ()
    ) -> Value:
        return operate(m, self.sign, [convert(m, a, self.operands) for a in args], node, m.globals)


def _operator_type(name: str, sign: str, m: Machine, given: list[Any]) -> Type:
    operands = next(
        (each for each in given if isinstance(each, Type) and each.kind != "void"), AUTO
    )
    return Type("class", name, scope=_Operator(sign, operands))


for _name, _sign in {"less": "<", "greater": ">", "plus": "+", "multiplies": "*"}.items():
    NAMES[_name] = Template(_name, partial(_operator_type, _name, _sign))
