"""<limits>, <type_traits> and index sequences."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from opspec.cpp.interpreter.enums import UNDERLYING
from opspec.cpp.interpreter.library.registry import NAMES, Builtin
from opspec.cpp.interpreter.machine import ClassScope, Machine, Template
from opspec.cpp.interpreter.scopes import Scope
from opspec.cpp.interpreter.standard import FLOAT_LIMITS, types_in
from opspec.cpp.interpreter.templates import Disabled
from opspec.cpp.interpreter.types import FLOAT, INT, SIZE, UNSIGNED, VOID, Type, bounds, decayed
from opspec.cpp.interpreter.values import Number, Value, boolean, truth, whole_number
from opspec.cpp.refusal import invalid, unsupported
from opspec.rules.cpp import INVALID_CPP


def _holding(name: str, members: dict[str, Any]) -> Type:
    return Type("void", name, scope=Scope(None, members))


def _constant(name: str, value: float, type_: Type) -> Builtin:
    function = Builtin(name)
    function.forms.append(("", lambda m: Number(value, type_)))
    return function


def _numeric_limits(m: Machine, arguments: list[Any]) -> Type:
    (type_,) = types_in("numeric_limits", arguments, 1)
    values: dict[str, float]
    if type_.kind == "int":
        low, high = bounds(type_)
        values, digits = {"min": low, "lowest": low, "max": high, "epsilon": 0}, high.bit_length()
    elif type_ in FLOAT_LIMITS:
        values = {key.lower(): value for key, value in FLOAT_LIMITS[type_].items()}
        values |= {"lowest": -values["max"], "infinity": math.inf, "quiet_NaN": math.nan}
        values["denorm_min"], digits = (
            values["min"] * values["epsilon"],
            24 if type_ is FLOAT else 53,
        )
    else:
        raise unsupported(f"`std::numeric_limits<{type_}>`")
    members: dict[str, Any] = {name: _constant(name, v, type_) for name, v in values.items()}
    members |= {"digits": Number(digits, INT), "is_signed": boolean(type_.signed)}
    return _holding("numeric_limits", members)


NAMES["numeric_limits"] = Template("numeric_limits", _numeric_limits)


def _trait(name: str, member: str, compute: Callable[[list[Any]], Any]) -> None:
    """Both `name<T>::member` and its short form, `name_v<T>` or `name_t<T>`."""
    NAMES[name] = Template(name, lambda m, given: _holding(name, {member: compute(given)}))
    NAMES[f"{name}_{member[0]}"] = Template(name, lambda m, given: compute(given))


def _of_one(name: str, compute: Callable[[Type], Any], arguments: list[Any]) -> Any:
    result = compute(types_in(name, arguments, 1)[0])
    return boolean(result) if isinstance(result, bool) else result


def _underlying(enum: Type) -> Any:
    if not enum.kind.startswith("enum"):
        raise invalid(f"`{enum}` is not an enum")
    return enum.scope.member(UNDERLYING) or UNSIGNED  # as the vendor's enums have


def _conditional(arguments: list[Any]) -> Type:
    first, second = types_in("conditional", arguments[1:], 2)
    return first if isinstance(arguments[0], Value) and truth(arguments[0]) else second


def _tuple_element(arguments: list[Any]) -> Type:
    (held,) = types_in("tuple_element", arguments[1:], 1)
    index = arguments[0].get() if isinstance(arguments[0], Number) else -1
    if held.kind != "tuple" or index not in range(len(held.args)):
        raise unsupported(f"this `std::tuple_element` of `{held}`")
    part: Type = held.args[int(index)]
    return part


def _enabled(arguments: list[Any]) -> Type:
    if not (arguments and isinstance(arguments[0], Value) and truth(arguments[0])):
        raise Disabled(INVALID_CPP, "the condition of `std::enable_if` is false", "check the types")
    return types_in("enable_if", arguments[1:] or [VOID], 1)[0]


_QUESTIONS: dict[str, Callable[[Type], Any]] = {
    "is_integral": lambda type_: type_.kind == "int",
    "is_floating_point": lambda type_: type_.kind == "float",
    "is_arithmetic": lambda type_: type_.kind in ("int", "float"),
    "is_enum": lambda type_: type_.kind.startswith("enum"),
    "is_pointer": lambda type_: type_.name == "*",
    "is_signed": lambda type_: type_.kind in ("int", "float") and type_.signed,
    "is_unsigned": lambda type_: type_.kind == "int" and not type_.signed,
    "tuple_size": lambda t: Number(t.args[1] if t.kind == "array" else len(t.args), SIZE),
}
_TRANSFORMS: dict[str, Callable[[Type], Any]] = {
    "decay": decayed,
    "underlying_type": _underlying,
    **dict.fromkeys(("remove_const", "remove_cv", "remove_reference"), lambda type_: type_),
}
for _member, _traits in (("value", _QUESTIONS), ("type", _TRANSFORMS)):
    for _name, _compute in _traits.items():
        _trait(_name, _member, partial(_of_one, _name, _compute))
_trait("is_same", "value", lambda given: boolean(len(set(types_in("is_same", given, 2))) == 1))
_trait("conditional", "type", _conditional)
_trait("tuple_element", "type", _tuple_element)
_trait("enable_if", "type", _enabled)


class _Tag(ClassScope):
    def accepts(self, m: Machine, type_: Type, args: list[Value], braced: bool) -> bool:
        return not args

    def construct(self, m: Machine, type_: Type, args: list[Value], braces: Any = None) -> Value:
        return super().construct(m, type_, args) if args else Value(type_)


_TAG = _Tag(None)


def _indices(m: Machine, arguments: list[Any]) -> Type:
    if not all(isinstance(each, Number) for each in arguments):
        raise invalid("an index sequence takes numbers")
    return Type("class", "index_sequence", tuple(map(whole_number, arguments)), scope=_TAG)


def _first_indices(m: Machine, arguments: list[Any]) -> Type:
    count = max(sum(_indices(m, arguments).args), 0)
    m.spend(4 * count)
    return _indices(m, [Number(index, SIZE) for index in range(count)])


NAMES["index_sequence"] = Template("index_sequence", _indices)
NAMES["make_index_sequence"] = Template("make_index_sequence", _first_indices)
