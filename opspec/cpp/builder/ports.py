"""The calls on an input or an output."""

from functools import partial
from typing import Any

from opspec.cpp.builder.enums import DATA_TYPE, FORMAT, OPTION, SCOPED, WORDS, word_for
from opspec.cpp.builder.state import PORT, SCALAR_VAR, Listed, Port, ScalarVar, span_of
from opspec.cpp.interpreter.host import Call
from opspec.cpp.interpreter.numbers import as_type
from opspec.cpp.interpreter.types import (
    C_STRING,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    SIZE,
    UNSIGNED,
    vector_of,
)
from opspec.cpp.interpreter.values import Container, Number, Text, bytes_of
from opspec.cpp.source import decoded
from opspec.findings import Related
from opspec.model import Fill, Follow
from opspec.rules.cpp import IGNORED_CALL

LIST_SETTERS = {
    "DataType": "dtypes",
    "DataTypeList": "dtypes",
    "Format": "formats",
    "FormatList": "formats",
    "UnknownShapeFormat": "unknown_formats",
    "DataTypeForBinQuery": "bin_dtypes",
    "FormatForBinQuery": "bin_formats",
}


def text_of(text: Text) -> str:
    return decoded(bytes_of(text))


def setter_of(role: str, listed: Listed) -> str:
    """The name of the call that gives such a list."""
    return next(name for name, each in LIST_SETTERS.items() if each == role) + "List" * listed.axis


def _ignore(port: Port, call: Call, message: str, help: str, *related: Related) -> None:
    finding = IGNORED_CALL.at(span_of(call), message, help, related=related)
    if finding not in port.faults and len(port.faults) < 16:
        port.faults += (finding,)


def _set_list(setter: str, port: Port, call: Call, given: Container) -> None:
    role, axis = LIST_SETTERS[setter], setter.endswith("List")
    words = WORDS[given.type.element.name]
    has_placeholder = False
    try:
        values = tuple([words[number.value] for number in given.items])
    except KeyError:
        has_placeholder = True
        # DT_MAX and FORMAT_END serve as placeholders in tensors that every config replaces.
        values = tuple([words.get(number.get(), str(number.value)) for number in given.items])
    earlier: Listed | None = getattr(port, role)
    if not values and role != "unknown_formats":
        message = f"the {setter} of {port} is empty, so the call is ignored"
        _ignore(port, call, message, "give it elements, or remove the call")
    elif earlier and earlier.axis != axis:
        other = setter_of(role, earlier)
        _ignore(
            port,
            call,
            f"{port} has both {other} and {setter}, so the second is ignored",
            "keep one: a plain list goes row by row, and a ...List is crossed with all else",
            Related(span_of(earlier.call), f"{other} is here"),
        )
    elif axis and len(set(values)) < len(values):
        repeat = next(value for value in dict.fromkeys(values) if values.count(value) > 1)
        _ignore(
            port,
            call,
            f"the {setter} of {port} holds {repeat} more than once, so the call is ignored",
            f"list each once, or use {setter.removesuffix('List')} to give one for each row",
        )
    else:
        setattr(port, role, Listed(values, axis, call, given.origin, has_placeholder))


for _setter, _role in LIST_SETTERS.items():
    _element = DATA_TYPE if _role.endswith("dtypes") else FORMAT
    PORT.method(_setter, vector_of(_element))(partial(_set_list, _setter))


def _set(setting: str, value: Any, port: Port, call: Call) -> None:
    setattr(port, setting, value)
    port.calls[setting] = call


PORT.method("AutoContiguous")(partial(_set, "auto_contiguous", True))
PORT.method("IgnoreContiguous")(partial(_set, "ignore_contiguous", True))
PORT.method("OutputShapeDependOnCompute")(partial(_set, "shape_depends_on_compute", True))
PORT.method("Scalar")(partial(_set, "scalar", "value"))
PORT.method("ScalarList")(partial(_set, "scalar", "list"))


@PORT.method("ParamType", OPTION)
def _presence(port: Port, call: Call, option: Number) -> None:
    _set("presence", word_for(option), port, call)


@PORT.method("ValueDepend", OPTION)
@PORT.method("ValueDepend", OPTION, SCOPED["DependScope"])
def _value_depend(port: Port, call: Call, option: Number, scope: Number | None = None) -> None:
    word = word_for(option)
    _set("value_depend", word if word in ("required", "optional") else None, port, call)
    port.depend_scope = word_for(scope) if scope else "all"


@PORT.method("Version", UNSIGNED)
def _version(port: Port, call: Call, version: Number) -> None:
    _set("version", version.get(), port, call)


@PORT.method("Comment", C_STRING)
def _comment(port: Port, call: Call, text: Text) -> None:
    port.comment = text_of(text) if text.value else port.comment


@PORT.method("To", DATA_TYPE)
@PORT.method("To", C_STRING)
def _to(port: Port, call: Call, target: Number | Text) -> None:
    if not port.scalar:
        message = f"To is ignored, since {port} is not yet a scalar"
        _ignore(port, call, message, "call Scalar() or ScalarList() before To")
    elif port.follow:
        _ignore(port, call, f"To is ignored, since {port} already has a Follow", "keep one of them")
    elif isinstance(target, Text):
        _set("to_input", text_of(target) or None, port, call)
    else:
        dtype = word_for(target)
        _set("to_dtype", None if dtype == "undefined" else dtype, port, call)


@PORT.method("Follow", C_STRING)
@PORT.method("Follow", C_STRING, SCOPED["FollowType"])
def _follow(port: Port, call: Call, target: Text, kind: Number | None = None) -> None:
    if port.to_dtype or port.to_input:
        _ignore(port, call, f"Follow is ignored, since {port} already has a To", "keep one of them")
    else:
        word: Any = word_for(kind) if kind else "all"
        _set("follow", Follow(text_of(target), word), port, call)


@PORT.method("InitValue", SIZE)
def _plain_fill(port: Port, call: Call, value: Number) -> None:
    _set("plain_fill", value.get(), port, call)


@PORT.method("InitValue", SCALAR_VAR.type)
@PORT.method("InitValue", vector_of(SCALAR_VAR.type))
def _typed_fills(port: Port, call: Call, given: ScalarVar | Container) -> None:
    scalars = given.items if isinstance(given, Container) else [given]
    _set("fills", tuple(scalar.fill for scalar in scalars), port, call)


@SCALAR_VAR.method("ScalarVar")
def _scalar(
    _: None, call: Call, kind: Number | None = None, number: Number | None = None
) -> ScalarVar:
    if kind is None or number is None:
        return ScalarVar(None)
    word = word_for(kind)
    if word.startswith("float"):
        return ScalarVar(Fill(as_type(number.get(), FLOAT), word))
    # Whatever its stated width, an integer is kept in 64 bits.
    whole = as_type(number.get(), LONG)
    return ScalarVar(Fill(as_type(whole, SIZE) if word.startswith("u") else whole, word))


for _number in (SIZE, LONG, INT, UNSIGNED, FLOAT, DOUBLE):
    SCALAR_VAR.method("ScalarVar", SCOPED["ScalarType"], _number)(_scalar)
