"""The Input and Output calls of a definition: which go at op level, and what each says."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from opspec.emit.cpp_lists import Column, NamedLists
from opspec.emit.cpp_text import INDENT, dtype_text, string_text, value_text, wrapped
from opspec.model import Fill, Op, Target, Tensor

# A config cannot take these off a port, so they stay at op level only if every SoC has them.
_STICKY = ("value_depend", "bin_dtypes", "bin_formats")


class Port(NamedTuple):
    direction: str  # "Input" or "Output"
    tensor: Tensor
    columns: dict[str, Column]  # by builder method
    to_input: bool  # whether `tensor.to` names an input


def op_level(op: Op) -> Target:
    """The ports to declare on the op: the most common signature, less what some SoC lacks."""
    targets = list(op.targets.values())
    inputs, outputs = Counter((t.inputs, t.outputs) for t in targets).most_common(1)[0][0]
    inputs = tuple(_common(inputs, [target.inputs for target in targets]))
    outputs = tuple(_common(outputs, [target.outputs for target in targets]))
    # Follow copies the op-level lists, so an input must have those that its followers need.
    leaders = {tensor.name: tensor for tensor in inputs}
    for follower in (*inputs, *outputs):
        if follower.follow and (leader := leaders.get(follower.follow.input)):
            leaders[leader.name] = replace(
                leader,
                dtypes=(follower if _follows(follower, "dtype") else leader).dtypes,
                formats=(follower if _follows(follower, "format") else leader).formats,
            )
    return Target("", tuple(leaders.values()), outputs, {})


def _common(tensors: Sequence[Tensor], everywhere: list[tuple[Tensor, ...]]) -> Iterator[Tensor]:
    for tensor, *others in zip(tensors, *everywhere, strict=False):
        if any(other.name != tensor.name for other in others):
            return
        # Follow works only at op level.
        tensor = next((each for each in (tensor, *others) if each.follow), tensor)
        for key in _STICKY:
            if any(getattr(other, key) is None for other in others):
                tensor = replace(tensor, **{key: None})
        yield tensor


def _leader(tensor: Tensor, inputs: Sequence[Tensor]) -> Tensor | None:
    name = tensor.follow.input if tensor.follow else None
    return next((other for other in inputs if other.name == name), None)


def _follows(tensor: Tensor, kind: str) -> bool:
    return tensor.follow is not None and tensor.follow.kind in ("all", kind)


def stated_ports(target: Target, base: Target | None = None) -> list[Port]:
    """The op-level ports, or, given those as `base`, the ports that a config must restate."""
    varied = (Column("DataType", tensor.dtypes) for tensor in target.tensors)
    size = next((column for column in varied if len(set(column.values)) > 1), None)
    input_names = {tensor.name for tensor in target.inputs}
    ports = []
    for direction, tensors, inherited in (
        ("Input", target.inputs, base.inputs if base else ()),
        ("Output", target.outputs, base.outputs if base else ()),
    ):
        by_name = {tensor.name: tensor for tensor in inherited}
        for tensor in tensors:
            if tensor == (before := by_name.get(tensor.name)):
                continue
            columns = _columns(tensor, size)
            if before and before.unknown_formats and not tensor.unknown_formats:
                columns["UnknownShapeFormat"] = Column("Format", ())
            leader = None if base else _leader(tensor, target.inputs)
            if leader and not leader.follow:
                for method, kind in (("DataType", "dtype"), ("Format", "format")):
                    if _follows(tensor, kind):
                        del columns[method]
            stated = replace(tensor, follow=None) if base else tensor
            ports.append(Port(direction, stated, columns, tensor.to in input_names))
    return ports


def _columns(tensor: Tensor, size: Column | None) -> dict[str, Column]:
    """A tensor's lists, by builder method. A repeated value takes its count from `size`."""
    lists = {
        "DataType": ("DataType", tensor.dtypes),
        "DataTypeForBinQuery": ("DataType", tensor.bin_dtypes),
        "Format": ("Format", tensor.formats),
        "FormatForBinQuery": ("Format", tensor.bin_formats),
        "UnknownShapeFormat": ("Format", tensor.unknown_formats),
    }
    columns = {method: Column(type, values) for method, (type, values) in lists.items() if values}
    for method, column in columns.items():
        if size and column.repeats and len(column.values) == len(size.values):
            columns[method] = column._replace(sized_by=size)
    return columns


def port_lines(port: Port, receiver: str, lists: NamedLists, margin: str) -> list[str]:
    tensor = port.tensor
    lines = [
        f"{margin}{receiver}{port.direction}({string_text(tensor.name)})",
        f"{margin}{INDENT}.ParamType({tensor.presence.upper()})",
    ]
    for method, column in port.columns.items():
        lines += lists.call(margin, method, column)
    lines += [f"{margin}{INDENT}.{call}" for call in _other_calls(port)]
    if tensor.init_value:
        lines += _init_value_lines(tensor, margin + INDENT)
    lines[-1] += ";"
    return lines


def _other_calls(port: Port) -> Iterator[str]:
    tensor = port.tensor
    if tensor.follow:
        kind = tensor.follow.kind
        argument = "" if kind == "all" else f", FollowType::{kind.upper()}"
        yield f"Follow({string_text(tensor.follow.input)}{argument})"
    if tensor.scalar:
        yield "Scalar()" if tensor.scalar == "value" else "ScalarList()"
    if tensor.to:
        yield f"To({string_text(tensor.to) if port.to_input else dtype_text(tensor.to)})"
    if tensor.value_depend:
        scope = "" if tensor.depend_scope == "all" else ", DependScope::TILING"
        yield f"ValueDepend({tensor.value_depend.upper()}{scope})"
    if tensor.shape_depends_on_compute:
        yield "OutputShapeDependOnCompute()"
    if tensor.contiguous:
        yield f"{tensor.contiguous.capitalize()}Contiguous()"
    yield from described(tensor.version, tensor.comment)


def described(version: int, comment: str) -> Iterator[str]:
    """The calls that tensors and attributes share."""
    if version:
        yield f"Version({version})"
    if comment:
        yield f"Comment({string_text(comment)})"


def _init_value_lines(tensor: Tensor, margin: str) -> list[str]:
    first = tensor.init_value[0]
    if first.dtype is None:
        return [f"{margin}.InitValue({_fill_text(first)})"]
    fills = {fill.dtype: _fill_text(fill) for fill in tensor.init_value}
    in_rows = [fills[dtype] for dtype in tensor.dtypes if dtype in fills]
    return wrapped(f"{margin}.InitValue({{", in_rows, "})")


def _fill_text(fill: Fill) -> str:
    if fill.type is None:
        return "0"
    return f"{{ScalarType::{fill.type.upper()}, {value_text(fill.value)}}}"
