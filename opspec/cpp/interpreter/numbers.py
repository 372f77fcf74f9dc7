"""Arithmetic: promotions, conversions and operators on numbers."""

import math
import operator
from collections.abc import Callable
from typing import Any

from opspec.cpp.interpreter.types import (
    BOOL,
    FLOAT,
    INT,
    LONG,
    NUMBERS,
    SIZE,
    UNSIGNED,
    Type,
    bounds,
)
from opspec.cpp.interpreter.values import Number
from opspec.cpp.refusal import invalid, undefined
from opspec.model import float32

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}


def as_type(value: Any, type_: Type) -> Any:
    """Convert as a cast does."""
    if type_.kind == "float":
        return float32(value) if type_ is FLOAT else float(value)
    if type_ is BOOL:
        return 1 if value else 0
    if type(value) is float:
        low, high = bounds(type_)
        if not low - 1 < value < high + 1:
            raise undefined(f"{value:g} is converted to `{type_}`, where it does not fit")
        return int(value)
    if 0 <= value < 128:
        return value
    value &= (1 << type_.bits) - 1
    return value - (1 << type_.bits) if type_.signed and value >> type_.bits - 1 else value


def converted(number: Number, type_: Type) -> Number:
    return Number(as_type(number.get(), type_), type_, number.origin)


def promoted(type_: Type) -> Type:
    if type_.bits < 32:
        return INT
    if type_.kind == "enum":
        return ((UNSIGNED, INT), (SIZE, LONG))[type_.bits == 64][type_.signed]
    return type_


def common_type(left: Type, right: Type) -> Type:
    """The usual arithmetic conversions."""
    left, right = promoted(left), promoted(right)
    if left is right:
        return left
    if "enum class" in (left.kind, right.kind):
        raise invalid(f"`{left}` and `{right}` are mixed with no cast")
    if left.kind == "float" or right.kind == "float":
        return max(left, right, key=lambda type_: (type_.kind == "float", type_.bits))
    wider = max(left, right, key=lambda type_: (type_.bits, type_.name.count("long")))
    if left.bits == right.bits and left.signed != right.signed and wider.signed:
        return NUMBERS[f"unsigned {wider.name}"]
    return wider


def result_type(sign: str, left: Type, right: Type) -> Type:
    if sign in COMPARISONS:
        return BOOL
    return promoted(left) if sign in ("<<", ">>") else common_type(left, right)


def calculate(sign: str, left: Number, right: Number) -> Number:
    a, b, type_ = left.value, right.value, left.type
    if a is None or b is None:
        a, b = left.get(), right.get()
    if sign in ("<<", ">>"):
        return _shifted(sign, left, right)
    if type_ is not right.type or type_.bits < 32 or type_.kind == "enum":
        type_ = common_type(type_, right.type)
        a, b = as_type(a, type_), as_type(b, type_)
    if compare := COMPARISONS.get(sign):
        return Number(1 if compare(a, b) else 0, BOOL)
    if type_.kind == "int":
        if apply := _ARITHMETIC.get(sign) or _BITWISE.get(sign):
            return _integer(apply(a, b), type_)
        if sign in ("/", "%"):
            if b == 0:
                raise undefined("an integer is divided by zero")
            quotient = abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)
            return _integer(quotient if sign == "/" else a - quotient * b, type_)
    elif type_.kind == "float" and sign in "+-*/":
        exact = _divided(a, b) if sign == "/" else _ARITHMETIC[sign](a, b)
        return Number(as_type(exact, type_), type_)
    raise invalid(f"`{sign}` does not apply to `{left.type}` and `{right.type}`")


def apply_prefix(sign: str, number: Number) -> Number:
    type_, value = promoted(number.type), number.get()
    if number.type.kind == "enum class" or (type_.kind == "float" and sign == "~"):
        raise invalid(f"`{sign}` does not apply to `{number.type}`")
    if sign == "+":
        return Number(value, type_)
    if type_.kind == "float":
        return Number(-value, type_)
    return _integer(-value if sign == "-" else ~value, type_)


def _integer(exact: int, type_: Type) -> Number:
    if 0 <= exact < 2**31:
        return Number(exact, type_)
    wrapped = as_type(exact, type_)
    if type_.signed and wrapped != exact:
        raise undefined(f"the result, {exact}, overflows `{type_}`")
    return Number(wrapped, type_)


def _divided(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _shifted(sign: str, left: Number, right: Number) -> Number:
    type_ = promoted(left.type)
    if {left.type.kind, right.type.kind} - {"int", "enum"}:
        raise invalid(f"`{sign}` does not apply to `{left.type}` and `{right.type}`")
    if not 0 <= right.value < type_.bits:
        raise undefined(f"`{type_}` is shifted by {right.value} bits")
    exact = left.value << right.value if sign == "<<" else left.value >> right.value
    return Number(as_type(exact, type_), type_)
