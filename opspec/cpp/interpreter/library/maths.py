"""<cmath>, and the macros of <cstdint> that make constants."""

import math
from collections.abc import Callable
from functools import partial

from opspec.cpp.interpreter.library.registry import NAMES, Builtin, builtin
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.numbers import apply_prefix, as_type, converted, promoted
from opspec.cpp.interpreter.standard import TYPES
from opspec.cpp.interpreter.types import DOUBLE, FLOAT, Type
from opspec.cpp.interpreter.values import Number, Value
from opspec.cpp.refusal import unsupported


def _round(value: float) -> float:
    """Halves go away from zero."""
    fraction, whole = math.modf(value)
    return whole + math.copysign(abs(fraction) >= 0.5, value)


def _whole(apply: Callable[[float], int]) -> Callable[[float], float]:
    return lambda value: math.copysign(apply(value), value)


_PLAIN = ("sqrt", "cbrt", "exp", "exp2", "log", "log2", "log10", "fabs", "erf")
_UNARY: dict[str, Callable[..., float]] = {
    **{
        name: getattr(math, name) for name in (*_PLAIN, "sin", "cos", "tan", "atan", "acos", "tanh")
    },
    **{name: _whole(getattr(math, name)) for name in ("floor", "ceil", "trunc")},
    "round": _round,
}
_BINARY: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("pow", "fmod", "atan2", "hypot")},
    "fmin": min,
    "fmax": max,
    "ldexp": lambda value, power: math.ldexp(value, int(power)),
}


def _apply(
    name: str, function: Callable[..., float], type_: Type | None, m: Machine, *args: Number
) -> Value:
    type_ = type_ or (FLOAT if all(arg.type is FLOAT for arg in args) else DOUBLE)
    try:
        return Number(as_type(function(*[as_type(arg.get(), type_) for arg in args]), type_), type_)
    except (ValueError, OverflowError):
        raise unsupported(
            f"`{name}` where it has no finite result", "use std::numeric_limits"
        ) from None


def _add_c_form(name: str, signature: str, function: Callable[..., Value]) -> None:
    NAMES[name].in_c = Builtin(name)
    NAMES[name].in_c.forms.append((signature, function))


for _signature, _functions in (("n", _UNARY), ("nn", _BINARY)):
    for _name, _function in _functions.items():
        builtin(_name, _signature)(partial(_apply, _name, _function, None))
        _add_c_form(_name, _signature, partial(_apply, _name, _function, DOUBLE))
        builtin(f"{_name}f", _signature)(partial(_apply, _name, _function, FLOAT))


def _constant(type_: Type, m: Machine, number: Number) -> Value:
    return converted(number, promoted(type_))


for _name in (f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)):
    builtin(f"{_name.upper()}_C", "n")(partial(_constant, TYPES[f"{_name}_t"]))


@builtin("abs labs llabs", "n")
def _absolute(m: Machine, number: Number) -> Value:
    return apply_prefix("-" if math.copysign(1, number.get()) < 0 else "+", number)


def _absolute_in_c(m: Machine, number: Number) -> Value:
    if number.type.kind == "float":
        what = "the global `abs` of a float, which some headers round to an int"
        raise unsupported(what, "use std::abs")
    result: Value = _absolute(m, number)
    return result


_add_c_form("abs", "n", _absolute_in_c)
