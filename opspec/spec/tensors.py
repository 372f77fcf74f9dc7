"""From a tensor's fields to the model."""

from collections.abc import Collection
from typing import Any

from opspec.facts.dtypes import DTYPES
from opspec.model import Fill, Follow, Presence, Tensor, float32
from opspec.phrases import listed
from opspec.rules.spec import INVALID_VALUE, MISSING_KEY
from opspec.spec.document import ABSENT, Node
from opspec.spec.names import check_declared, first_of_each
from opspec.spec.overrides import SocView, TensorEntry
from opspec.spec.rows import Rows

_PRESENCES: tuple[Presence, ...] = ("optional", "dynamic", "virtual")


def check_dtypes_given(view: SocView) -> None:
    for tensor in view.inputs + view.outputs:
        entry = tensor.name.parent or ABSENT
        if "dtype" not in tensor.fields and not view.fields_in_doubt:
            help = "add `dtype: float16`, or a variable from `types`"
            entry.report(MISSING_KEY, "`dtype` is missing", help)
            entry.damage()


def read_tensor(entry: TensorEntry, rows: Rows, inputs: Collection[str] | None) -> Tensor:
    """`inputs` are the names that it may refer to, or None if they are in doubt."""
    given: dict[str, Any] = {key: node.value for key, node in entry.fields.items() if node}

    def column(name: str) -> tuple[str, ...]:
        return rows.columns.get(name) or (name,) * rows.length

    formats = column(given.get("format", "ND"))
    if (given.get("value_depend") or given.get("scalar")) and set(formats) != {"ND"}:
        _refuse_own_format(entry.fields["format"])
        formats = column("ND")
    dtypes = column(given.get("dtype", ""))
    has_fill = given.get("init_value") is not None
    unknown = given.get("unknown_format", formats)
    return Tensor(
        name=entry.name.value,
        dtypes=dtypes,
        formats=formats,
        unknown_formats=column(unknown) if isinstance(unknown, str) else unknown and tuple(unknown),
        presence=_presence(entry, given),
        bin_dtypes=column(given["bin_dtype"]) if given.get("bin_dtype") else None,
        bin_formats=column(given["bin_format"]) if given.get("bin_format") else None,
        value_depend=given.get("value_depend"),
        depend_scope=given.get("depend_scope", "all") if given.get("value_depend") else "all",
        init_value=_fills(entry.fields["init_value"], dtypes) if has_fill else (),
        shape_depends_on_compute=given.get("shape_depends_on_compute", False),
        contiguous=given.get("contiguous"),
        scalar=given.get("scalar"),
        to=_conversion(entry, inputs) if given.get("to") is not None else None,
        follow=_follow(entry.fields["follow"], inputs) if given.get("follow") else None,
        version=int(given.get("version", 0)),
        comment=given.get("comment", ""),
        span=entry.name.span,
    )


def _presence(entry: TensorEntry, given: dict[str, Any]) -> Presence:
    stated = [presence for presence in _PRESENCES if given.get(presence)]
    if "dynamic" in stated and len(stated) > 1:
        other = next(presence for presence in stated if presence != "dynamic")
        message = f"a tensor cannot be both `{other}` and `dynamic`"
        help = "keep one; a dynamic tensor is a list, which may be empty"
        entry.fields["dynamic"].report(INVALID_VALUE, message, help, at_key=True)
    return stated[-1] if stated else "required"


def _refuse_own_format(stated: Node) -> None:
    """A format from `tensor_defaults` just gives way to ND."""
    if stated.parent is not None and "name" in stated.parent.children and not stated.damaged:
        message = "the format of a scalar or `value_depend` tensor is always ND"
        stated.report(INVALID_VALUE, message, "remove `format`", replacement="ND")


def _conversion(entry: TensorEntry, inputs: Collection[str] | None) -> str:
    node = entry.fields["to"]
    scalar = entry.fields.get("scalar", ABSENT)
    if scalar.value is None and not scalar.rejected:
        node.report(INVALID_VALUE, "`to` is for scalars", "add `scalar: value`", at_key=True)
    elif inputs is not None and node.value not in DTYPES:
        check_declared(node, inputs, "a dtype or an input")
    return str(node.value)


def _follow(node: Node, inputs: Collection[str] | None) -> Follow:
    name = node["input"] if isinstance(node.value, dict) else node
    if name and inputs is not None:
        check_declared(name, inputs, "an input")
    return Follow(name.value, node["kind"].value or "all")


def _fills(node: Node, dtypes: tuple[str, ...]) -> tuple[Fill, ...]:
    if node.damaged or node.value == 0:
        return (Fill(),)
    per_dtype = isinstance(node.value, list)
    first_of_each((entry["dtype"] for entry in node.one_or_many()), "dtype")
    fills = []
    for entry in node.one_or_many():
        if per_dtype != bool(entry["dtype"]):
            message = "each value in a list needs a `dtype`, and a single value takes none"
            entry.report(INVALID_VALUE, message, "write `[{dtype: int8, type: int8, value: 1}]`")
        fills.append(Fill(_fill_value(entry), entry["type"].value, entry["dtype"].value))
    covered = {fill.dtype for fill in fills}
    if None not in covered and (lacking := sorted((DTYPES.keys() & dtypes) - covered)):
        help = f"add `{{dtype: {lacking[0]}, type: ..., value: ...}}`"
        node.report(INVALID_VALUE, f"`init_value` has no value for {listed(lacking)}", help)
    fills = [fill for fill in fills if fill.dtype is None or fill.dtype in dtypes]
    return tuple(sorted(fills, key=lambda fill: fill.dtype or ""))


def _fill_value(entry: Node) -> int | float:
    kind, value = entry["type"].value, entry["value"].value
    if kind.startswith("float") and type(value) in (int, float):
        return float32(value)
    if type(value) is not int or not -(2**63) <= value < 2**64:
        wanted = "a number" if kind.startswith("float") else "a whole number of at most 64 bits"
        entry["value"].report(INVALID_VALUE, f"this is not a value of {kind}", f"write {wanted}")
        return 0
    return value
