"""The standard names that most definitions need. The rest of the library is loaded on first use."""

import math
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from opspec.cpp.interpreter.machine import Machine, Template
from opspec.cpp.interpreter.scopes import Entity
from opspec.cpp.interpreter.types import (
    AUTO,
    DOUBLE,
    FLOAT,
    INT,
    NULL,
    NUMBERS,
    STRING,
    STRING_VIEW,
    VOID,
    Type,
    bounds,
    check_size,
)
from opspec.cpp.interpreter.values import Number, whole_number
from opspec.cpp.refusal import invalid, unsupported

_WIDTHS = {8: "char", 16: "short", 32: "int", 64: "long"}
TYPES = {
    **NUMBERS,
    **{f"int{n}_t": NUMBERS["signed char" if n == 8 else name] for n, name in _WIDTHS.items()},
    **{f"uint{n}_t": NUMBERS[f"unsigned {name}"] for n, name in _WIDTHS.items()},
    **dict.fromkeys(("size_t", "uintptr_t", "uintmax_t"), NUMBERS["unsigned long"]),
    **dict.fromkeys(("ssize_t", "ptrdiff_t", "intptr_t", "intmax_t"), NUMBERS["long"]),
    "unsigned": NUMBERS["unsigned int"],
    "signed": INT,
    "void": VOID,
    "auto": AUTO,
    "string": STRING,
    "string_view": STRING_VIEW,
    "nullptr_t": NULL,
}

FLOAT_LIMITS = {
    FLOAT: {"MAX": (2 - 2.0**-23) * 2.0**127, "MIN": 2.0**-126, "EPSILON": 2.0**-23},
    DOUBLE: {"MAX": sys.float_info.max, "MIN": sys.float_info.min, "EPSILON": 2.0**-52},
}


def _limits() -> dict[str, Number]:
    prefixes = {
        **{f"{u}INT{n}": f"{u.lower()}int{n}_t" for n in _WIDTHS for u in ("", "U")},
        "CHAR": "char",
        "SCHAR": "char",
        "UCHAR": "uint8_t",
        "SIZE": "size_t",
        "SHRT": "short",
        "USHRT": "uint16_t",
        "INT": "int",
        "UINT": "unsigned",
        "LONG": "long",
        "ULONG": "size_t",
        "LLONG": "long long",
        "ULLONG": "unsigned long long",
    }
    limits = {"CHAR_BIT": Number(8, INT)}
    for prefix, name in prefixes.items():
        type_ = TYPES[name]
        for suffix, value in zip(("MIN", "MAX"), bounds(type_), strict=True):
            if value:
                limits[f"{prefix}_{suffix}"] = Number(value, INT if type_.bits < 32 else type_)
    for prefix, type_ in (("FLT", FLOAT), ("DBL", DOUBLE)):
        limits |= {f"{prefix}_{key}": Number(v, type_) for key, v in FLOAT_LIMITS[type_].items()}
    return limits


LIMITS = _limits()
_CONSTANTS = {
    "M_PI": math.pi,
    "M_PI_2": math.pi / 2,
    "M_PI_4": math.pi / 4,
    "M_E": math.e,
    "M_1_PI": 1 / math.pi,
    "M_2_PI": 2 / math.pi,
    "M_2_SQRTPI": 2 / math.sqrt(math.pi),
    "M_SQRT2": math.sqrt(2),
    "M_SQRT1_2": math.sqrt(0.5),
    "HUGE_VAL": math.inf,
    "M_LN2": math.log(2),
    "M_LN10": math.log(10),
    "M_LOG2E": math.log2(math.e),
}


def types_in(name: str, arguments: list[Any], count: int) -> tuple[Type, ...]:
    if len(arguments) > count:
        raise unsupported(f"`std::{name}` with its own comparison or allocator")
    if len(arguments) < count or not all(isinstance(each, Type) for each in arguments):
        raise invalid(f"`std::{name}` takes {count} type{'s' * (count != 1)}")
    check_size(arguments)
    return tuple(arguments)


def _container(name: str) -> Callable[[Machine, list[Any]], Type]:
    return lambda m, arguments: Type("list", name, types_in(name, arguments, 1))


def _array(m: Machine, arguments: list[Any]) -> Type:
    if len(arguments) != 2 or not isinstance(arguments[1], Number) or arguments[1].get() < 0:
        raise invalid("`std::array` takes a type and a length")
    return Type(
        "array", "array", (*types_in("array", arguments[:1], 1), whole_number(arguments[1]))
    )


_TEMPLATES: dict[str, Callable[[Machine, list[Any]], Type]] = {
    **{name: _container(name) for name in ("vector", "deque", "list", "initializer_list")},
    "array": _array,
    "pair": lambda m, arguments: Type("tuple", "pair", types_in("pair", arguments, 2)),
    "tuple": lambda m, given: Type("tuple", "tuple", types_in("tuple", given, len(given))),
    "function": lambda m, arguments: types_in("function", arguments, 1)[0],
}
_NAMES: dict[str, Entity] = {
    **TYPES,
    **LIMITS,
    **{name: Number(value, DOUBLE) for name, value in _CONSTANTS.items()},
    "INFINITY": Number(math.inf, FLOAT),
    "HUGE_VALF": Number(math.inf, FLOAT),
    "NAN": Number(math.nan, FLOAT),
    **{name: Template(name, instantiate) for name, instantiate in _TEMPLATES.items()},
}
_NOT_THE_LIBRARY = ("this", "ge", "ops")


def standard(word: str) -> Entity:
    """What `std::word` stands for, or None."""
    if (entity := _NAMES.get(word)) is not None:
        return entity.copy() if isinstance(entity, Number) else entity
    if (
        word in _NOT_THE_LIBRARY
        or not word
        or word[0].isdigit()
        or (word[0].isupper() and word[-2:] != "_C")
    ):
        return None
    return import_module("opspec.cpp.interpreter.library").NAMES.get(word)
