"""What the vendor's later steps object to, though the tables are right."""

import keyword
import re
from collections.abc import Iterator

from opspec.cpp.builder.state import Definition, Port, span_of
from opspec.findings import Finding, Span
from opspec.model import Tensor
from opspec.rules.cpp import VENDOR_CAVEAT

_OP_NAME = re.compile(r"[A-Z][A-Za-z0-9]*")
_INTEGERS = frozenset(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
# The script that writes a binary.json generates Python, where an attribute becomes a variable.
_TAKEN_NAMES = frozenset(keyword.kwlist) - {"async", "await"} | {
    *("arg", "attr", "options", "result", "src", "os", "shutil", "isinstance", "impl_mode"),
    *("op_type", "op_info", "compile_op", "soc_version", "soc_short", "code_channel"),
}


def _aclnn(span: Span, what: str) -> Finding:
    message = f"generating the aclnn wrapper fails, since {what}"
    return VENDOR_CAVEAT.at(span, message, "change it, or build the op as aclnn_exclude")


def _binary(span: Span, what: str) -> Finding:
    message = f"generating a binary.json fails, since {what}"
    return VENDOR_CAVEAT.at(span, message, "change it, or commit a binary.json")


def op_caveats(op: Definition, span: Span) -> Iterator[Finding]:
    if not _OP_NAME.fullmatch(op.name):
        message = f"the vendor's generator warns that `{op.name}` is not in UpperCamelCase"
        yield VENDOR_CAVEAT.at(span, message, "use a capital, then only letters and digits")
    for name, attribute in op.attributes.items():
        if attribute.version and not attribute.optional:
            yield _aclnn(attribute.span, f"the required attribute `{name}` has a Version")
        if attribute.kind == "list_list_int":
            yield _aclnn(attribute.span, f"the attribute `{name}` is a ListListInt")
        if name in _TAKEN_NAMES:
            yield _binary(attribute.span, f"the script has its own use for the name `{name}`")
    for group, where in op.mc2.groups.items():
        if group not in op.attributes or op.attributes[group].kind != "str":
            yield _aclnn(where, f"the HcclGroup `{group}` is not a string attribute")


def port_caveats(op: Definition, ports: list[Port], tensors: list[Tensor]) -> Iterator[Finding]:
    for port, tensor in zip(ports, tensors, strict=True):
        is_input = port.direction == "input"
        if port.value_depend:
            yield from _value_depend(port, tensor, tensors)
        if port.version and not (is_input and port.presence == "optional"):
            yield _aclnn(port.span_for("version"), f"{port} has a Version and is no optional input")
        if port.shape_depends_on_compute and is_input:
            span = port.span_for("shape_depends_on_compute")
            yield _aclnn(span, f"{port} has OutputShapeDependOnCompute")
        if port.auto_contiguous and port.ignore_contiguous and is_input:
            yield _aclnn(port.span_for("ignore_contiguous"), f"{port} has both contiguity flags")
        if op.fallback and not is_input and port.presence == "optional":
            yield _aclnn(op.fallback, f"EnableFallBack does not allow the optional {port}")
        if tensor.init_value and is_input:
            yield _binary(port.span, f"{port} has an InitValue")
    axes = [each for port in ports for each in (port.dtypes, port.formats) if each and each.axis]
    if any(len(axis.values) > 1 for axis in axes):
        unknown = [
            p.unknown_formats for p in ports if p.unknown_formats and p.unknown_formats.values
        ]
        if unknown:
            message = "UnknownShapeFormat is not expanded with DataTypeList or FormatList"
            yield VENDOR_CAVEAT.at(span_of(unknown[0].call), message, "remove it, or use DataType")


def _value_depend(port: Port, tensor: Tensor, tensors: list[Tensor]) -> Iterator[Finding]:
    span, dtypes = port.span_for("value_depend"), set(tensor.dtypes)
    if port.direction == "output" or port.scalar:
        yield _aclnn(span, f"{port} has ValueDepend and is not an input tensor")
    elif dtypes not in ({"float32"}, {"bool"}) and not dtypes <= _INTEGERS:
        yield _aclnn(span, f"{port} has ValueDepend and is not all float32, bool or integers")
    elif dtypes <= _INTEGERS and dtypes != {"int64"}:
        columns = [each.dtypes for each in tensors]
        widened = [
            ("int64",) * len(each.dtypes)
            if each.value_depend and each.dtypes[0] in _INTEGERS
            else each.dtypes
            for each in tensors
        ]
        if not set(zip(*widened, strict=True)) <= set(zip(*columns, strict=True)):
            yield _aclnn(span, f"{port} has ValueDepend, and a row has no twin where it is int64")
