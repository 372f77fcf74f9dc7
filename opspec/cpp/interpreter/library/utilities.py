"""Pairs, tuples, optionals, smart pointers, and comparing whole containers."""

from functools import partial
from typing import Any

from opspec.cpp.interpreter.convert import construct, convert
from opspec.cpp.interpreter.functions import call_value
from opspec.cpp.interpreter.library import strings  # noqa: F401  (its comparisons come first)
from opspec.cpp.interpreter.library.registry import NAMES, builtin
from opspec.cpp.interpreter.machine import ClassScope, Machine, Template
from opspec.cpp.interpreter.numbers import COMPARISONS
from opspec.cpp.interpreter.operators import compare
from opspec.cpp.interpreter.ranking import rank
from opspec.cpp.interpreter.standard import types_in
from opspec.cpp.interpreter.types import AUTO, Type, pointer_to, vector_of
from opspec.cpp.interpreter.values import (
    Container,
    Pointer,
    References,
    Value,
    boolean,
    truth,
    unwrapped,
)
from opspec.cpp.refusal import invalid, unsupported

builtin("move forward as_const", "<v")(lambda m, explicit, value: value)
builtin("invoke", "v*")(lambda m, function, *args: call_value(m, function, list(args)))
builtin("apply", "vt", "va")(lambda m, function, held: call_value(m, function, list(held.items)))


def _make(name: str, m: Machine, explicit: list[Any], *args: Value) -> Value:
    if any(unwrapped(arg) is not arg for arg in args):
        raise unsupported(f"a `std::{name}` of references", "use pointers")
    items = [convert(m, arg, AUTO) for arg in args]
    types = types_in(name, explicit or [item.type for item in items], len(items))
    made: Value = construct(m, Type("tuple", name, types), items)
    return made


builtin("make_pair", "<vv")(partial(_make, "pair"))
builtin("make_tuple", "<*")(partial(_make, "tuple"))


def _smart_pointer(name: str, m: Machine, given: list[Any]) -> Type:
    """It need not count its owners, since a class with a destructor is refused."""
    return Type("pointer", name, types_in(name, given, 1))


def _allocate(name: str, m: Machine, explicit: list[Any], *args: Value) -> Value:
    type_ = _smart_pointer(name, m, explicit)
    return Pointer(type_, [construct(m, type_.element, list(args))])


for _kind in ("shared", "unique"):
    NAMES[f"{_kind}_ptr"] = Template(f"{_kind}_ptr", partial(_smart_pointer, f"{_kind}_ptr"))
    builtin(f"make_{_kind}", "<*")(partial(_allocate, f"{_kind}_ptr"))
builtin(".get", "p")(lambda m, held: Pointer(pointer_to(held.type.element), held.items))


class _Ignore(Value):
    def assign(self, fresh: Any) -> None:
        pass


NAMES["ignore"] = _Ignore(AUTO)


@builtin("tie", "*")
def _tie(m: Machine, *args: Value) -> Value:
    return References(Type("tuple", "tuple", tuple(arg.type for arg in args)), list(args))


class _Wrapper(ClassScope):
    def accepts(self, m: Machine, type_: Type, args: list[Value], braced: bool) -> bool:
        return len(args) == 1 and args[0].type == type_.element

    def construct(self, m: Machine, type_: Type, args: list[Value], braces: Any = None) -> Value:
        if not self.accepts(m, type_, args, False):
            return super().construct(m, type_, args)
        return References(type_, list(args))


_WRAPPER = _Wrapper(None)


def _wrapper_type(m: Machine, given: list[Any]) -> Type:
    name = "reference_wrapper"
    return Type("class", name, types_in(name, given, 1), scope=_WRAPPER)


NAMES["reference_wrapper"] = Template("reference_wrapper", _wrapper_type)
builtin(".get", "r")(lambda m, wrapper: unwrapped(wrapper))


@builtin("ref cref", "v")
def _wrap(m: Machine, value: Value) -> Value:
    target = unwrapped(value)
    return References(_wrapper_type(m, [target.type]), [target])


@builtin("exchange", "vv")
def _exchange(m: Machine, target: Value, value: Value) -> Any:
    before = m.copy(target)
    target.assign(convert(m, value, target.type))
    return before


@builtin("assert", "v")
def _assert(m: Machine, condition: Value) -> None:
    if not truth(condition):
        raise invalid("this assertion fails")


def _compare(sign: str, m: Machine, left: Container, right: Container) -> Value:
    for a, b in zip(left.items, right.items, strict=False):
        if sign in ("==", "!="):
            if not compare(m, "==", a, b):
                return boolean(sign == "!=")
        elif (is_less := compare(m, "<", a, b)) or compare(m, "<", b, a):
            return boolean(is_less == ("<" in sign))
    return boolean(COMPARISONS[sign](len(left.items), len(right.items)))


for _sign in COMPARISONS:
    builtin(f"operator{_sign}", "cc", "tt", "oo")(partial(_compare, _sign))

# How a template that is named with no arguments deduces them.
NAMES["deduce array"] = lambda types, braced: Type("array", "array", (types[0], len(types)))
NAMES["deduce pair"] = lambda types, braced: Type("tuple", "pair", types_in("pair", types, 2))
NAMES["deduce tuple"] = lambda types, braced: Type("tuple", "tuple", tuple(types))
NAMES["deduce initializer_list"] = lambda types, _: Type("list", "initializer_list", (types[0],))
NAMES["deduce vector"] = lambda types, braced: vector_of(
    types[0].element if not braced and types[0].kind == "pointer" else types[-1]
)


class _Optional(ClassScope):
    def accepts(self, m: Machine, type_: Type, args: list[Value], braced: bool) -> bool:
        if not args or args[0] is _NO_VALUE:
            return len(args) <= 1
        return len(args) == 1 and rank(m, args[0], type_.element) is not None

    def construct(self, m: Machine, type_: Type, args: list[Value], braces: Any = None) -> Value:
        if len(args) > 1:
            return super().construct(m, type_, args)
        return Container(type_, [convert(m, a, type_.element) for a in args if a is not _NO_VALUE])


_OPTIONAL = _Optional(None)
_NO_VALUE = NAMES["nullopt"] = Value(Type("void", "nullopt_t"))
NAMES["optional"] = Template(
    "optional",
    lambda m, given: Type("class", "optional", types_in("optional", given, 1), scope=_OPTIONAL),
)
builtin(".has_value", "o")(lambda m, optional: boolean(optional.items))
builtin(".reset", "o")(lambda m, optional: optional.items.clear())


@builtin(".value operator*", "o")
def _value(m: Machine, optional: Container) -> Any:
    if not optional.items:
        raise invalid("the value of an empty optional is used")
    return optional.items[0]


@builtin(".value_or", "ov")
def _value_or(m: Machine, optional: Container, fallback: Value) -> Any:
    return convert(m, optional.items[0] if optional.items else fallback, optional.type.element)
