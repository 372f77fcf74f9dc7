"""C strings, and what std::string has beyond a vector of char."""

import re
from collections.abc import Callable
from functools import partial

from opspec.cpp.interpreter.convert import c_string, construct, part_of_view, string
from opspec.cpp.interpreter.library.registry import NAMES, builtin
from opspec.cpp.interpreter.library.sequences import splice
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.numbers import COMPARISONS, as_type
from opspec.cpp.interpreter.types import (
    CHAR,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    SIZE,
    STRING,
    STRING_VIEW,
    Type,
)
from opspec.cpp.interpreter.values import (
    Container,
    Number,
    ReadOnly,
    Text,
    Value,
    boolean,
    bytes_of,
    chars,
    element_at,
    is_text,
    whole_number,
)
from opspec.cpp.refusal import invalid, undefined, unsupported

NPOS = 2**64 - 1
NAMES["::npos"] = lambda owner: Number(NPOS, SIZE)


def text_in(m: Machine, value: Value) -> bytes:
    """Of a string, or of a number taken as a char."""
    if isinstance(value, Number):
        return bytes([whole_number(value) & 255])
    data = bytes_of(value)
    m.spend(len(data) // 16)
    return data


def _size(value: Value | None, default: int) -> int:
    return as_type(whole_number(value), SIZE) if value else default


def _part(held: Container, start: Value | None, count: Value | None) -> slice:
    first = _size(start, 0)
    if first > len(held.items):
        raise invalid(f"this throws, since the string has only {len(held.items)} characters")
    return slice(first, min(first + _size(count, NPOS), len(held.items)))


builtin(".c_str", "w")(c_string)


@builtin("operator+", "ws", "sw", "wn", "nw")
def _joined(m: Machine, left: Value, right: Value) -> Value:
    return string(m, text_in(m, left) + text_in(m, right))


@builtin("operator+", "sn")
def _tail(m: Machine, text: Value, offset: Value) -> Value:
    data, index = text_in(m, text), whole_number(offset)
    if not 0 <= index <= len(data):
        raise undefined(f"a pointer is moved {index} places along a string of {len(data)}")
    return Text(data[index:])


@builtin("operator[]", "sn")
@builtin("operator*", "s")
def _character(m: Machine, text: Value, index: Value | None = None) -> Value:
    place = whole_number(index) if index else 0
    if isinstance(text, Container) and 0 <= place < len(text.items):
        return element_at(text.items, place)
    data = text.get() if isinstance(text, Text) else bytes_of(text)
    if not 0 <= place <= len(data):
        raise undefined(f"character {place} of {len(data)} is used")
    return ReadOnly(as_type(data[place], CHAR) if place < len(data) else 0, CHAR)


@builtin("operator+= .append", "ws", "wn")
def _append(m: Machine, held: Container, more: Value) -> Value:
    held.items += string(m, text_in(m, more)).items
    return held


@builtin(".append", "wnn", "wpp")
def _append_many(m: Machine, held: Container, *args: Value) -> Value:
    held.items += chars(bytes_of(construct(m, STRING, list(args))))
    return held


@builtin(".substr", "w", "wn", "wnn")
def _substring(
    m: Machine, held: Container, start: Value | None = None, count: Value | None = None
) -> Value:
    data, part = text_in(m, held), _part(held, start, count)
    return part_of_view(held, part) if held.type == STRING_VIEW else string(m, data[part])


@builtin(".replace", "wnns")
@builtin(".erase", "wn", "wnn")
def _replace(
    m: Machine, held: Container, start: Value, count: Value | None = None, new: Value | None = None
) -> Value:
    part, fresh = _part(held, start, count), string(m, text_in(m, new) if new else b"")
    splice(m, held, part.start, fresh.items, part.stop - part.start)
    return held


builtin(".insert", "wns")(lambda m, held, at, new: _replace(m, held, at, Number(0, SIZE), new))


def _search(name: str, m: Machine, held: Value, wanted: Value, start: Value | None = None) -> Value:
    data, needle = text_in(m, held), text_in(m, wanted)
    backwards = name == "rfind" or "last" in name
    first = min(_size(start, NPOS if backwards else 0), len(data) + 1)
    if name in ("find", "rfind"):
        found = (
            data.rfind(needle, 0, first + len(needle)) if backwards else data.find(needle, first)
        )
    else:
        places = range(min(first, len(data) - 1), -1, -1) if backwards else range(first, len(data))
        found = next((i for i in places if (data[i] in needle) != ("not" in name)), -1)
    return Number(found % 2**64, SIZE)


for _name in (
    "find",
    "rfind",
    *(f"find_{e}{n}_of" for e in ("first", "last") for n in ("", "_not")),
):
    builtin(f".{_name}", "ws", "wn", "wsn", "wnn")(partial(_search, _name))

builtin(".starts_with", "ws", "wn")(
    lambda m, a, b: boolean(text_in(m, a).startswith(text_in(m, b)))
)
builtin(".ends_with", "ws", "wn")(lambda m, a, b: boolean(text_in(m, a).endswith(text_in(m, b))))
builtin("strlen", "s")(lambda m, text: Number(len(text_in(m, text)), SIZE))


@builtin("strcmp .compare", "ss")
@builtin("strncmp", "ssn")
def _order(m: Machine, left: Value, right: Value, count: Value | None = None) -> Value:
    most = _size(count, NPOS)
    a, b = text_in(m, left)[:most], text_in(m, right)[:most]
    return Number((a > b) - (a < b), INT)


builtin(".compare", "wnns")(lambda m, a, at, n, b: _order(m, _substring(m, a, at, n), b))


@builtin("strstr", "ss")
@builtin("strchr", "sn")
def _rest_from(m: Machine, text: Value, wanted: Value) -> Value:
    data = text_in(m, text)
    found = (data + b"\0").find(text_in(m, wanted))
    return Text(data[found:] if found >= 0 else None)


def _compare(sign: str, m: Machine, left: Value, right: Value) -> Value:
    return boolean(COMPARISONS[sign](text_in(m, left), text_in(m, right)))


def _compare_addresses(sign: str, m: Machine, left: Value, right: Value) -> Value:
    nulls = [not is_text(side) or getattr(side, "value", 0) is None for side in (left, right)]
    if not any(nulls):
        raise unsupported(
            f"`{sign}` on two C strings, which compares their addresses",
            "use strcmp, or make one of them a std::string",
        )
    return boolean(all(nulls) == (sign == "=="))


for _sign in COMPARISONS:
    builtin(f"operator{_sign}", "ws", "sw")(partial(_compare, _sign))
for _sign in ("==", "!="):
    builtin(f"operator{_sign}", "ss", "sp", "ps")(partial(_compare_addresses, _sign))


@builtin("to_string", "n")
def _to_string(m: Machine, number: Number) -> Value:
    return string(m, (b"%f" if number.type.kind == "float" else b"%d") % number.get())


def _parsed(type_: Type, throws: bool, m: Machine, text: Value) -> Value:
    is_float, data = type_.kind == "float", text_in(m, text)
    decimal = rb"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?" if is_float else rb"\d{1,30}"
    if is_float and re.match(rb"(?i)\s*[-+]?(?:0x|inf|nan)", data):
        raise unsupported("reading a float that is not in decimal")
    found = re.match(rb"\s*[-+]?" + decimal, data)
    value = (float if is_float else int)(found[0] if found else 0)
    if (throws and not found) or (not is_float and as_type(value, type_) != value):
        raise invalid(f"this throws, since the string does not hold a `{type_}`")
    return Number(as_type(value, type_), type_)


for _suffix, _type in {
    "i": INT,
    "l": LONG,
    "ll": LONG,
    "ul": SIZE,
    "f": FLOAT,
    "d": DOUBLE,
}.items():
    builtin(f"sto{_suffix}", "s")(partial(_parsed, _type, True))
for _name, _type in {"atoi": INT, "atol": LONG, "atof": DOUBLE}.items():
    builtin(_name, "s")(partial(_parsed, _type, False))


def _on_character(apply: Callable[[bytes], bytes | bool], m: Machine, character: Value) -> Value:
    result = apply(text_in(m, character))
    return boolean(result) if isinstance(result, bool) else Number(result[0], INT)


for _name in ("lower", "upper"):
    builtin(f"to{_name}", "n")(partial(_on_character, getattr(bytes, _name)))
for _name in ("islower", "isupper", "isdigit", "isalpha", "isalnum", "isspace"):
    builtin(_name, "n")(partial(_on_character, getattr(bytes, _name)))
