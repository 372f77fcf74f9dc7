"""What is wrong with a SoC's ports, one by one."""

from collections.abc import Iterator

from opspec.cpp.builder.follow import Tie, not_an_input
from opspec.cpp.builder.state import Definition, Port, span_of
from opspec.findings import Finding, Related
from opspec.phrases import counted
from opspec.rules.cpp import IGNORED_CALL, INCOMPLETE_TENSOR, INVALID_TENSOR_SETTING, UNEQUAL_LISTS


def port_faults(op: Definition, ports: list[Port], ties: list[Tie]) -> list[Finding]:
    tied = {tie[:3] for tie in ties}
    inputs = {port.name: port for port in ports if port.direction == "input"}
    faults: list[Finding] = []
    for port in ports:
        faults += port.faults or list(_settings(op, port, inputs)) or _lost(op, port, tied)
    # A tensor with no dtype leaves its followers with none, which is the same mistake.
    at_fault = {fault.span for fault in faults}
    followers = {
        port.span
        for port in ports
        if port.follow and not port.dtypes and not port.dropped
        if (target := inputs.get(port.follow.input))
        if target.span in at_fault and not target.follow and target is not port
    }
    return [fault for fault in faults if fault.span not in followers]


def _settings(op: Definition, port: Port, inputs: dict[str, Port]) -> Iterator[Finding]:
    if port.presence == "ignore":
        message = f"{port} has ParamType(IGNORE), which the vendor's JSON step refuses"
        yield INVALID_TENSOR_SETTING.at(port.span_for("presence"), message, "use OPTIONAL")
    if port.scalar and port.direction == "output":
        message = f"{port} is a scalar, which only an input can be"
        yield INVALID_TENSOR_SETTING.at(port.span_for("scalar"), message, "remove the call")
    elif port.to_input:
        why, help = "", ""
        if port.to_input not in op.inputs:
            why, help = not_an_input(op, port.to_input)
        elif inputs[port.to_input].to_input:
            why, help = f"`{port.to_input}` itself has a To with a name", "name a tensor input"
        if why:
            message = f"the To of {port} is ignored, since {why}"
            yield IGNORED_CALL.at(port.span_for("to_input"), message, help)
    stated = port.dtypes, port.formats, port.unknown_formats, port.bin_dtypes, port.bin_formats
    for listed in stated:
        if listed and listed.has_placeholder:
            message = f"this list of {port} holds a value that is no dtype or format"
            help = "DT_MAX and FORMAT_END can stand only in a list that every config replaces"
            yield INVALID_TENSOR_SETTING.at(span_of(listed.call), message, help)
            break
    if port.plain_fill or port.fills:
        yield from _init_value(port)


def _init_value(port: Port) -> Iterator[Finding]:
    span = port.span_for("fills" if port.fills else "plain_fill")
    typed = "give it a type, as in InitValue({ScalarType::FLOAT32, 1.5})"
    dtypes = port.dtypes.values if port.dtypes else ()
    if port.plain_fill is not None and port.fills:
        message = f"{port} has both a plain and a typed InitValue"
        yield INVALID_TENSOR_SETTING.at(span, message, "keep one of them")
    elif port.plain_fill or None in port.fills:
        message = f"the InitValue of {port} has no type, and then it can only be 0"
        yield INVALID_TENSOR_SETTING.at(span, message, typed)
    elif len(port.fills) > 1 and len(port.fills) != len(dtypes):
        yield UNEQUAL_LISTS.at(
            span,
            f"the InitValue of {port} has {len(port.fills)} elements, "
            f"but it declares {counted(len(dtypes), 'dtype')}",
            "give one value for all, or one for each dtype in a list of the tensor's own",
            related=[Related(span_of(port.dtypes.call), "the dtypes")] if port.dtypes else (),
        )
    elif len(port.fills) > 1:
        by_dtype = dict(zip(dtypes, port.fills, strict=True))
        torn = [d for d, fill in zip(dtypes, port.fills, strict=True) if by_dtype[d] != fill]
        if torn:
            message = f"the InitValue of {port} gives {torn[0]} two different values"
            yield INVALID_TENSOR_SETTING.at(span, message, "give it one in every row")


def _lost(op: Definition, port: Port, tied: set[tuple[str, str, str]]) -> list[Finding]:
    base, key = port.dropped, (port.direction, port.name)
    lost = []
    if not (port.dtypes or port.to_dtype or port.to_input or (*key, "dtypes") in tied):
        lost.append("DataType")
    if base and base.formats and not (port.formats or port.scalar or port.value_depend):
        lost += [] if (*key, "formats") in tied else ["Format"]
    if not lost:
        return []
    if base or port.has_idle_follow:
        help = f"give its {' and '.join(lost)} here too: a config's tensor inherits neither"
        if port.has_idle_follow:
            help += ", and Follow does nothing in a config"
        message = f"this config leaves {port} with no {' and no '.join(lost)}"
        related = [Related(base.span, "the op's own tensor")] if base else []
        return [INCOMPLETE_TENSOR.at(port.span, message, help, related=related)]
    help = "add DataType, DataTypeList or Follow"
    if port.follow and port.follow.kind in ("all", "dtype"):
        target = op.inputs[port.follow.input]
        if target.faults:
            return []  # that finding covers this too
        help = f"`{target.name}` has no DataType yet at this point: follow the input that has one"
    return [INCOMPLETE_TENSOR.at(port.span, f"{port} has no dtype", help)]
