"""The calls on an op, its attributes and its configs; and the names that the toolkit declares."""

from functools import partial
from typing import Any

from opspec.cpp.builder.enums import DATA_TYPE, FORMAT, OPTION, SCOPED, word_for
from opspec.cpp.builder.ports import text_of
from opspec.cpp.builder.state import (
    AI_CORE,
    AI_CPU,
    ASCEND_STRING,
    ATTRIBUTE,
    CONFIG,
    HOST_CPU,
    MC2,
    OP_DEF,
    PORT,
    SCALAR_VAR,
    Added,
    AICore,
    AscendString,
    Attribute,
    Config,
    Definition,
    HasPorts,
    Mc2,
    Part,
    Port,
    span_of,
)
from opspec.cpp.interpreter.host import CALLBACK, Call, HostClass
from opspec.cpp.interpreter.machine import FunctionValue
from opspec.cpp.interpreter.scopes import Namespace
from opspec.cpp.interpreter.types import (
    BOOL,
    C_STRING,
    CHAR,
    DOUBLE,
    FLOAT,
    FUNCTION,
    LONG,
    SIZE,
    UNSIGNED,
    vector_of,
)
from opspec.cpp.interpreter.values import (
    NOTHING,
    Container,
    Number,
    ReadOnly,
    Text,
    Value,
    bytes_of,
)
from opspec.cpp.refusal import over_limit
from opspec.facts.opdef import AICORE_CALLBACKS, ATTR_SETTERS, OP_CALLBACKS
from opspec.findings import Span
from opspec.limits import MAX_TENSORS
from opspec.model import AttrType, AttrValue, float32
from opspec.settings import DEFAULT_FLAGS, FLAGS

MAX_CONFIGS = 256


def _span(call: Call, name: Text) -> Span:
    """That of a name's literal, or else of the call."""
    return call.m.span(name.origin or call.node)


def _check_room(held: int, most: int, what: str) -> None:
    if held >= most:
        raise over_limit(f"an op may have at most {most} {what}", "look for a runaway loop")


@OP_DEF.method("OpDef", C_STRING)
def _definition(_: None, call: Call, name: Text) -> Definition:
    return Definition(text_of(name))


@CONFIG.method("OpAICoreConfig")
@CONFIG.method("OpAICoreConfig", C_STRING)
def _config(_: None, call: Call, soc: Text | None = None) -> Config:
    return Config(dict(DEFAULT_FLAGS) if soc else {})


def _port(direction: str, owner: HasPorts, call: Call, name: Text) -> Port:
    ports, word = owner.inputs if direction == "input" else owner.outputs, text_of(name)
    if word not in ports:
        _check_room(len(owner.inputs) + len(owner.outputs), MAX_TENSORS, "tensors")
        ports[word] = Port(word, direction, _span(call, name))
    return ports[word]


for _owner in (OP_DEF, CONFIG):
    _owner.method("Input", C_STRING)(partial(_port, "input"))
    _owner.method("Output", C_STRING)(partial(_port, "output"))


@OP_DEF.method("Attr", C_STRING)
def _attribute(op: Definition, call: Call, name: Text) -> Attribute:
    if (word := text_of(name)) not in op.attributes:
        _check_room(len(op.attributes), MAX_TENSORS, "attributes")
        op.attributes[word] = Attribute(word, _span(call, name))
    return op.attributes[word]


@ATTRIBUTE.method("AttrType", OPTION)
def _optional(attribute: Attribute, call: Call, option: Number) -> None:
    attribute.optional |= word_for(option) == "optional"


@ATTRIBUTE.method("Version", UNSIGNED)
def _version(attribute: Attribute, call: Call, version: Number) -> None:
    attribute.version = version.get()


@ATTRIBUTE.method("Comment", C_STRING)
def _comment(attribute: Attribute, call: Call, text: Text) -> None:
    attribute.comment = text_of(text) if text.value else attribute.comment


def _typed(kind: AttrType, attribute: Attribute, call: Call, default: Value | None = None) -> None:
    attribute.kind = kind
    if default is not None:
        attribute.defaults[kind] = _plain(default)
        attribute.default_names_dtype = kind == "int" and getattr(default, "origin", 0) is DATA_TYPE


def _plain(value: Value) -> AttrValue:
    if isinstance(value, Container):
        return tuple([_plain(item) for item in value.items])
    if isinstance(value, Text):
        return text_of(value) if value.value is not None else ""
    assert isinstance(value, Number)
    number: int | float = value.get()
    if value.type.kind == "float":
        return float32(number)
    return bool(number) if value.type is BOOL else number


for _kind, _setter in ATTR_SETTERS.items():
    _type = {"bool": BOOL, "float": FLOAT, "int": LONG, "str": C_STRING}[_kind.rpartition("_")[2]]
    for _ in range(_kind.count("list")):
        _type = vector_of(_type)
    ATTRIBUTE.method(_setter)(partial(_typed, _kind))
    ATTRIBUTE.method(_setter, _type)(partial(_typed, _kind))


def _flag(key: str, config: Config, call: Call, on: Number) -> None:
    config.settings[key] = "true" if on.get() else "false"


for _each in FLAGS:
    CONFIG.method(_each.setter, BOOL)(partial(_flag, _each.key))


@CONFIG.method("ExtendCfgInfo", C_STRING, C_STRING)
def _setting(config: Config, call: Call, key: Text, value: Text) -> None:
    config.settings[text_of(key)] = text_of(value)


@AI_CORE.method("AddConfig", C_STRING)
@AI_CORE.method("AddConfig", C_STRING, CONFIG.type)
def _add_config(core: AICore, call: Call, soc: Text, config: Config | None = None) -> None:
    _check_room(len(core.added), MAX_CONFIGS, "calls of AddConfig")
    kept = call.m.copy(config) if config else Config(dict(DEFAULT_FLAGS))
    nodes = (*call.m.calls[2:], call.node, *([soc.origin] if soc.origin else []))
    core.added.append(Added(text_of(soc), kept, _span(call, soc), call, nodes))


@AI_CORE.method("LaunchWithZeroEleOutputTensors", BOOL)
def _launch_on_empty(core: AICore, call: Call, on: Number) -> None:
    core.launch_on_empty_outputs = bool(on.get())


def _callback(role: str, part: Part, call: Call, function: FunctionValue) -> None:
    part.callbacks.pop(role, None)
    name = function.routine.name if function.routine else None
    if name and all(word.isidentifier() for word in name.split("::") if word) and name != "lambda":
        part.callbacks[role] = name
    elif name:
        part.uncarried[f"the {role} callback, which is not a plain function"] = span_of(call)


for _host, _callbacks in ((OP_DEF, OP_CALLBACKS), (AI_CORE, AICORE_CALLBACKS)):
    for _role, _setter in _callbacks.items():
        _host.method(_setter, CALLBACK)(partial(_callback, _role))

OP_DEF.method("AICore")(lambda op, call: op.ai_core)
OP_DEF.method("MC2")(lambda op, call: op.mc2)


def _cpu(host: HostClass, getter: str, op: Definition, call: Call) -> Part:
    if getter not in op.cpus:
        op.cpus[getter] = Part(host)
        op.uncarried[f"the {getter} config"] = span_of(call)
    return op.cpus[getter]


for _host, _getter in ((AI_CPU, "AICPU"), (HOST_CPU, "HostCPU")):
    OP_DEF.method(_getter)(partial(_cpu, _host, _getter))
    for _setter in ("Engine", "ComputeCost", "OpKernelLib", "KernelSo", "FunctionName"):
        _host.method(_setter, C_STRING)(lambda *_: None)
    for _setter in ("FlagPartial", "FlagAsync", "UserDefined"):
        _host.method(_setter, BOOL)(lambda *_: None)
    _host.method("ExtendCfgInfo", C_STRING, C_STRING)(lambda *_: None)


@OP_DEF.method("EnableFallBack")
def _fallback(op: Definition, call: Call) -> None:
    op.fallback = span_of(call)


@OP_DEF.method("FormatMatchMode", SCOPED["FormatCheckOption"])
def _format_match(op: Definition, call: Call, option: Number) -> None:
    op.strict_format = word_for(option) == "strict"


@OP_DEF.method("Comment", SCOPED["CommentSection"], C_STRING)
def _section(op: Definition, call: Call, section: Number, text: Text) -> None:
    word, comment = word_for(section), text_of(text) if text.value else ""
    if word == "category" and " " in comment:
        op.uncarried["a category with a space, which the vendor ignores"] = span_of(call)
    elif comment:
        earlier = () if word == "category" else op.comments.get(word, ())
        call.m.spend(len(earlier) // 8)
        op.comments[word] = (*earlier, comment)


@MC2.method("HcclGroup", C_STRING)
@MC2.method("HcclGroup", vector_of(C_STRING))
def _groups(mc2: Mc2, call: Call, given: Text | Container) -> None:
    for name in given.items if isinstance(given, Container) else [given]:
        mc2.groups.setdefault(text_of(name), _span(call, name))


@MC2.method("HcclServerType", SCOPED["HcclServerType"])
@MC2.method("HcclServerType", SCOPED["HcclServerType"], C_STRING)
def _server(mc2: Mc2, call: Call, server: Number, soc: Text | None = None) -> Value:
    mc2.servers[text_of(soc) if soc and soc.value else "all"] = word_for(server)
    return NOTHING


@ASCEND_STRING.method("AscendString")
@ASCEND_STRING.method("AscendString", C_STRING)
def _ascend_string(_: None, call: Call, text: Text | None = None) -> AscendString:
    return AscendString(bytes_of(text) if text and text.value else b"")


ASCEND_STRING.method("GetString")(lambda held, call: Text(held.text))
ASCEND_STRING.method("GetLength")(lambda held, call: Number(len(held.text), SIZE))


def _function_types(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, FUNCTION)


_REGISTRAR = Namespace(None)
_REGISTRAR.names = _function_types(
    "TilingKernelFunc",
    "InferShapeKernelFunc",
    "InferShapeRangeKernelFunc",
    "InferDataTypeKernelFunc",
)
_CLASSES = (OP_DEF, PORT, ATTRIBUTE, CONFIG, AI_CORE, AI_CPU, HOST_CPU, MC2, SCALAR_VAR)

TOOLKIT: dict[str, dict[str, Any]] = {
    "ge": {
        "DataType": DATA_TYPE,
        "Format": FORMAT,
        "AscendString": ASCEND_STRING.type,
        "graphStatus": UNSIGNED,
        "GRAPH_SUCCESS": ReadOnly(0, UNSIGNED),
        "GRAPH_FAILED": ReadOnly(2**32 - 1, UNSIGNED),
        "UNKNOWN_DIM": ReadOnly(-1, LONG),
        "UNKNOWN_DIM_NUM": ReadOnly(-2, LONG),
        "char_t": CHAR,
        "float32_t": FLOAT,
        "float64_t": DOUBLE,
        **DATA_TYPE.scope.names,
        **FORMAT.scope.names,
    },
    "ops": {
        **{host.type.name: host.type for host in _CLASSES},
        "Option": OPTION,
        **OPTION.scope.names,
        **SCOPED,
        **_function_types("OpAICoreConfigFunc"),
    },
    "gert": {"OpImplRegisterV2": _REGISTRAR},
    "optiling": _function_types("OP_CHECK_FUNC", "PARAM_GENERALIZE_FUNC"),
}
"""By namespace, what `register/op_def_registry.h` declares."""
