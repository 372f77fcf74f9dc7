"""The vendor's per-SoC tables: aic-<soc>-ops-info.ini and .json."""

import math
from collections.abc import Iterable
from json.encoder import encode_basestring_ascii as quoted

from opspec.facts.dtypes import DTYPES
from opspec.facts.opdef import ATTR_SETTERS
from opspec.model import AttrValue, Fill, Op, Target, Tensor

Section = list[tuple[str, str, str]]
"""One op in one table: (group, key, value) for each `group.key=value` line."""


def section(op: Op, target: Target) -> Section:
    lines: Section = []
    for direction, tensors in (("input", target.inputs), ("output", target.outputs)):
        for index, tensor in enumerate(tensors):
            group = f"{direction}{index}"
            lines += [(group, key, value) for key, value in _tensor_keys(tensor) if value]
    if op.attrs:
        lines.append(("attr", "list", ",".join(attr.name for attr in op.attrs)))
    for attr in op.attrs:
        group, setter = f"attr_{attr.name}", ATTR_SETTERS[attr.type]
        lines += [
            (group, "type", "str" if attr.type == "str" else setter[0].lower() + setter[1:]),
            (group, "value", "all"),
            (group, "paramType", "optional" if attr.optional else "required"),
        ]
        if attr.optional and attr.default is not None:
            lines.append((group, "defaultValue", _default_text(attr.default)))
    for dotted, value in target.settings.items():
        group, _, key = dotted.partition(".")
        lines.append((group, key, value))
    if op.hccl_groups:
        contexts = (f"mc2_context_{index}" for index in range(len(op.hccl_groups)))
        lines.append(("mc2", "ctx", ",".join(contexts)))
    return lines


def ini_text(op_name: str, lines: Section) -> str:
    return f"[{op_name}]\n" + "".join([f"{group}.{key}={value}\n" for group, key, value in lines])


def json_member(op_name: str, lines: Section) -> str:
    """One op's part of the JSON table. `json.dumps` with an indent is five times slower."""
    groups: dict[str, list[str]] = {}
    for group, key, value in sorted(lines):
        groups.setdefault(group, []).append(f"{quoted(key)}:{quoted(value.rstrip())}")
    members = [f"{quoted(group)}:{_braced(keys, 3)}" for group, keys in groups.items()]
    return f"{quoted(op_name)}:{_braced(members, 2)}"


def json_text(members: Iterable[str]) -> str:
    return _braced(members, 1)


def _braced(members: Iterable[str], depth: int) -> str:
    indent = "\n" + "    " * depth
    return "{" + indent + ("," + indent).join(members) + indent[:-4] + "}"


def _tensor_keys(tensor: Tensor) -> tuple[tuple[str, str | None], ...]:
    return (
        ("name", tensor.name),
        ("dtype", ",".join(tensor.dtypes)),
        ("for_bin_dtype", ",".join(tensor.bin_dtypes or ())),
        ("format", ",".join(tensor.formats)),
        ("for_bin_format", ",".join(tensor.bin_formats or ())),
        ("unknownshape_format", ",".join(tensor.unknown_formats or ())),
        ("shape", "all"),
        ("paramType", "optional" if tensor.optional else tensor.presence),
        ("virtual", "true" if tensor.presence == "virtual" else None),
        ("valueDepend", tensor.value_depend),
        ("initValue", _init_value_text(tensor) if tensor.init_value else None),
        ("outputShapeDependOnCompute", "true" if tensor.shape_depends_on_compute else None),
    )


def _default_text(value: AttrValue) -> str:
    if isinstance(value, tuple):
        return f"[{','.join(map(_default_text, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def _init_value_text(tensor: Tensor) -> str:
    first = tensor.init_value[0]
    if first.type is None:
        return "0"
    if first.dtype is None:
        return f'{{ "is_list" : false, {_fill_text(first)}}}'
    fills = {fill.dtype: fill for fill in tensor.init_value}
    entries = (
        f'"{dtype}": {{ {_fill_text(fills[dtype])} }}'
        for dtype in _hash_map_order(tensor.dtypes)
        if dtype in fills
    )
    return f'{{ "is_list" : true, {", ".join(entries)}}}'


def _fill_text(fill: Fill) -> str:
    is_float = str(fill.type).startswith("float") or not math.isfinite(fill.value)
    return f'"type": "{fill.type}", "value": {fill.value:{"f" if is_float else "d"}}'


def _hash_map_order(dtypes: Iterable[str]) -> list[str]:
    """The order in which the vendor's libstdc++ map, of 13 buckets, lists these dtypes."""
    order: list[str] = []
    for dtype in dict.fromkeys(dtypes):
        buckets = [DTYPES[earlier].number % 13 for earlier in order]
        bucket = DTYPES[dtype].number % 13
        order.insert(buckets.index(bucket) if bucket in buckets else 0, dtype)
    return order
