"""Types, as on the 64-bit Linux hosts that the vendor's tools run on."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from opspec.cpp.refusal import over_limit

MAX_TYPE_PARTS = 1024

Kind = Literal[
    "int",  # with bool and char
    "float",
    "enum",  # unscoped, so it converts to a number
    "enum class",
    "pointer",  # with iterators
    "null",
    "list",  # vector, deque, list, initializer_list, string and string_view
    "array",
    "tuple",
    "class",  # and the library's types that bring their own constructors
    "function",
    "braces",
    "deduced",  # `auto`, or a template with no arguments
    "void",
]


class Type(NamedTuple):
    kind: Kind
    name: str
    args: tuple[Any, ...] = ()  # template arguments: types and ints
    bits: int = 0
    signed: bool = False
    scope: Any = None  # the members of a class or enum

    def __str__(self) -> str:
        if self.name == "*":
            return "const char*" if self == C_STRING else f"{self.args[0]}*"
        if self.name == "[]":
            return f"{self.args[0]}[{self.args[1] or ''}]"
        if not self.args or self in STRINGS:
            return self.name
        return f"{self.name}<{', '.join(map(str, self.args))}>"

    @property
    def position(self) -> int:
        """Code before this cannot see a class."""
        return getattr(self.scope, "position", 0)

    @property
    def element(self) -> "Type":
        first: Type = self.args[0]
        return first


_SIZES = {"char": 8, "short": 16, "int": 32, "long": 64, "long long": 64}
NUMBERS = {
    **{name: Type("int", name, (), bits, True) for name, bits in _SIZES.items()},
    **{f"unsigned {name}": Type("int", f"unsigned {name}", (), n) for name, n in _SIZES.items()},
    "signed char": Type("int", "signed char", (), 8, True),
    "bool": Type("int", "bool", (), 8),
    "float": Type("float", "float", (), 32, True),
    "double": Type("float", "double", (), 64, True),
    "long double": Type("float", "long double", (), 128, True),
}
BOOL, CHAR, INT, UNSIGNED = (NUMBERS[name] for name in ("bool", "char", "int", "unsigned int"))
LONG, SIZE, FLOAT, DOUBLE = (NUMBERS[name] for name in ("long", "unsigned long", "float", "double"))

VOID = Type("void", "void")
AUTO = Type("deduced", "auto")
NULL = Type("null", "nullptr_t")
BRACES = Type("braces", "braced list")
FUNCTION = Type("function", "function")
C_STRING = Type("pointer", "*", (CHAR,))
STRING = Type("list", "string", (CHAR,))
STRING_VIEW = Type("list", "string_view", (CHAR,))
STRINGS = (STRING, STRING_VIEW)


def check_size(arguments: Sequence[Any]) -> None:
    """Types that each use the one before twice would take for ever to compare."""
    pending = list(arguments)
    for count, argument in enumerate(pending):
        pending += argument.args if isinstance(argument, Type) else ()
        if count > MAX_TYPE_PARTS:
            message = f"this type has more than the limit of {MAX_TYPE_PARTS:,} parts"
            raise over_limit(message, "use a container in place of nested templates")


def pointer_to(target: Type) -> Type:
    return Type("pointer", "*", (target,))


def array_of(element: Type, length: int | None) -> Type:
    return Type("array", "[]", (element, length))


def vector_of(element: Type) -> Type:
    return Type("list", "vector", (element,))


def pair_of(first: Type, second: Type) -> Type:
    return Type("tuple", "pair", (first, second))


def decayed(type_: Type) -> Type:
    return pointer_to(type_.element) if type_.name == "[]" else type_


def bounds(type_: Type) -> tuple[int, int]:
    if type_ is BOOL:
        return 0, 1
    if type_.signed:
        return -(1 << type_.bits - 1), (1 << type_.bits - 1) - 1
    return 0, (1 << type_.bits) - 1
