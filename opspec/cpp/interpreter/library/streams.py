"""Output: string streams and snprintf build text, and printing changes nothing."""

import re
from typing import Any

from opspec.cpp.interpreter.convert import string
from opspec.cpp.interpreter.library.iterators import write
from opspec.cpp.interpreter.library.registry import NAMES, builtin
from opspec.cpp.interpreter.library.strings import text_in
from opspec.cpp.interpreter.machine import ClassScope, Machine
from opspec.cpp.interpreter.types import INT, Type
from opspec.cpp.interpreter.values import Container, Number, Text, Value, chars, whole_number
from opspec.cpp.refusal import unsupported


class _Stream(ClassScope):
    def construct(self, m: Machine, type_: Type, args: list[Value], braces: Any = None) -> Value:
        return super().construct(m, type_, args) if args else Container(type_, [])


_STREAM = Type("class", "ostream", scope=_Stream(None))
_NO_LIMIT = Number(2**31 - 1, INT)
_CONSOLE = Container(_STREAM, [])
NAMES |= dict.fromkeys(("ostream", "ostringstream", "stringstream"), _STREAM)
NAMES |= dict.fromkeys(("cout", "cerr", "clog", "stdout", "stderr"), _CONSOLE)
NAMES |= {"endl": Text(b"\n"), "flush": Text(b"")}

builtin("printf puts", "s*")(lambda m, *args: None)
builtin("fprintf", "zs*")(lambda m, *args: None)
builtin(".str", "z")(lambda m, stream: string(m, bytes([c.value & 255 for c in stream.items])))


builtin(".clear", "z")(lambda m, stream: None)  # of its error flags, not of its text


@builtin(".str", "zs")
def _empty(m: Machine, stream: Container, text: Value) -> None:
    if text_in(m, text):
        raise unsupported("giving a stream any text but an empty one", "write it with `<<`")
    stream.items.clear()


@builtin("operator<<", "zs", "zn")
def _put(m: Machine, stream: Container, value: Value) -> Value:
    if isinstance(value, Number) and "char" not in value.type.name:
        data = (b"%g" if value.type.kind == "float" else b"%d") % value.get()
    else:
        data = text_in(m, value)
    if stream is not _CONSOLE:
        stream.items += string(m, data).items
    return stream


@builtin("snprintf", "pns*")
def _format_into(m: Machine, buffer: Value, size: Value, pattern: Value, *args: Value) -> Value:
    pending = list(args)

    def formatted(match: re.Match[bytes]) -> bytes:
        flags, letter = match[1], match[2]
        if letter == b"%":
            return letter
        value = pending.pop(0) if pending else None
        if value and letter in (b"s", b"c"):
            return (b"%" + flags + b"s") % text_in(m, value)
        if isinstance(value, Number) and letter and letter in b"diufge":
            is_float = value.type.kind == "float"
            if is_float == (letter in b"fge") and (letter != b"u" or value.get() >= 0):
                return (b"%" + flags + letter) % value.get()  # type: ignore[no-any-return]
        raise unsupported(f"`{match[0].decode(errors='replace')}` with this argument in a format")

    data = re.sub(rb"%([-+0]?\d{0,2}(?:\.\d{1,2})?)(?:ll|l|z)?(.?)", formatted, text_in(m, pattern))
    if (room := whole_number(size)) > 0:
        m.spend(len(data))
        write(m, buffer, chars(data[: room - 1] + b"\0"))
    return Number(len(data), INT)


builtin("sprintf", "ps*")(lambda m, buffer, *rest: _format_into(m, buffer, _NO_LIMIT, *rest))


@builtin("strcpy", "ps")
def _copy(m: Machine, buffer: Value, text: Value) -> Value:
    _format_into(m, buffer, _NO_LIMIT, Text(b"%s"), text)
    return buffer


@builtin("strcat", "ps")
def _concatenate(m: Machine, buffer: Value, text: Value) -> Value:
    _format_into(m, buffer, _NO_LIMIT, Text(b"%s%s"), buffer, text)
    return buffer
