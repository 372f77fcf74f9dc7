"""Reading an msopgen JSON prototype into the model, as the definition that msopgen would write."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress

from opspec.facts.dtypes import dtype_named
from opspec.facts.formats import format_named
from opspec.facts.opdef import ATTR_SETTERS, attr_type_named
from opspec.findings import Related, Span
from opspec.limits import MAX_CELLS, MAX_ROWS, MAX_TENSORS
from opspec.model import (
    ANY_SOC,
    BLANK_VALUES,
    Attr,
    AttrValue,
    Op,
    Presence,
    Reading,
    Target,
    Tensor,
)
from opspec.phrases import closest, counted, listed
from opspec.rules.definitions import INVALID_MSOPGEN
from opspec.settings import DEFAULT_FLAGS, in_force
from opspec.spec.attrs import attr_value
from opspec.spec.document import Document, GiveUp, Node
from opspec.spec.names import described, first_of_each, report_unknown_value, suggest
from opspec.spec.parsing import parse
from opspec.tree import Tree, UnreadableFile

_PRESENCES: dict[str, Presence] = {
    "required": "required",
    "optional": "optional",
    "dynamic": "dynamic",
}
_DTYPE_SETS = (
    "numbertype",
    "realnumbertype",
    "quantizedtype",
    "basictype",
    "indexnumbertype",
    "all",
)
_OP_KEYS = ("op", "language", "input_desc", "output_desc", "attr")
_TENSOR_KEYS = ("name", "param_type", "type", "format")
_ATTR_KEYS = ("name", "param_type", "type", "default_value")


def read_msopgen(path: str, socs: Sequence[str], tree: Tree) -> Reading:
    """With no `socs`, each op has the one target ANY_SOC."""
    try:
        text = tree.utf8(path).decode("utf-8-sig", "replace")
        json.loads(text, parse_int=str)
    except UnreadableFile as error:
        return Reading(findings=(error.finding(path),))
    except json.JSONDecodeError as error:
        span = Span(path, error.lineno, error.colno)
        help = "JSON takes no comments, single quotes or trailing commas"
        return Reading(findings=(INVALID_MSOPGEN.at(span, f"invalid JSON: {error.msg}", help),))
    except RecursionError:
        pass  # `parse` refuses it by its limit

    # JSON is YAML once its tabs are gone, and the YAML reader knows where each value lies.
    document = Document(path)
    ops = []
    with suppress(GiveUp):
        for entry in parse(document, text.replace("\t", " ")).one_or_many():
            before = len(document.findings)
            op = _op(entry, socs or [ANY_SOC])
            faults = document.findings[before:]
            document.findings[before:] = [fault._replace(op=op.name or None) for fault in faults]
            if not faults and not entry.damaged:
                ops.append(op)
    return Reading(tuple(ops), tuple(document.findings))


def _op(entry: Node, socs: Sequence[str]) -> Op:
    if not _is_named(entry, "op", _OP_KEYS):
        return Op("", {})
    name = entry["op"].value
    inputs, outputs = (_items(entry[key], _TENSOR_KEYS) for key in ("input_desc", "output_desc"))
    tensors = [_tensor(node) for node in inputs + outputs]
    _check_lengths(inputs + outputs, tensors)
    settings = in_force(name, DEFAULT_FLAGS, fallback=False)
    ports = tuple(tensors[: len(inputs)]), tuple(tensors[len(inputs) :])
    return Op(
        name,
        {soc: Target(soc, *ports, settings, entry["op"].span) for soc in socs},
        tuple(filter(None, map(_attr, _items(entry["attr"], _ATTR_KEYS)))),
        origin="msopgen",
        span=entry["op"].span,
    )


def _is_named(node: Node, name_key: str, keys: Sequence[str]) -> bool:
    # Other keys are ignored, as msopgen does, unless one looks like a slip for a missing key.
    missing = [key for key in keys if key not in node.children]
    for key, child in node.entries().items():
        if key not in keys and (likely := closest(key, missing)):
            suggest(
                child, INVALID_MSOPGEN, f"`{key}` is not a key here", f'"{likely}"', "", at_key=True
            )
            return False
    name = node[name_key].value
    if isinstance(name, str) and name.isidentifier() and name.isascii():
        return True
    help = f'write `"{name_key}": "..."`, with letters, digits and `_`'
    (node[name_key] or node).report(INVALID_MSOPGEN, "this entry has no valid name", help)
    return False


def _items(node: Node, keys: Sequence[str]) -> list[Node]:
    if node.value is not None and not isinstance(node.value, list):
        node.report(INVALID_MSOPGEN, f"`{node.key.value}` must be a list", "write `[{...}]`")
        return []
    names = first_of_each((item["name"] for item in node if _is_named(item, "name", keys)), "name")
    return [name.parent for name in names.values() if name.parent]


def _presence(node: Node, allowed: Sequence[str]) -> Presence:
    stated = node["param_type"]
    word = stated.text.strip().lower() if stated else "required"
    if word not in allowed:
        message = f"`param_type` cannot be {described(stated)}"
        stated.report(INVALID_MSOPGEN, message, f"write {listed(allowed, 'or')}")
    return _PRESENCES.get(word, "required")


def _tensor(node: Node) -> Tensor:
    dtypes = _column(node["type"], "dtype", dtype_named)
    formats = _column(node["format"], "format", format_named) if node["format"] else ("ND",)
    if not dtypes or not formats:
        help = 'write `"type": ["float16"], "format": ["ND"]`'
        node["name"].report(INVALID_MSOPGEN, "this tensor lacks a dtype or a format", help)
        node.damage()
    elif len(formats) == 1:
        formats *= len(dtypes)
    elif len(dtypes) == 1:
        dtypes *= len(formats)
    elif len(dtypes) != len(formats):
        message = f"`type` has {len(dtypes)} entries and `format` has {len(formats)}"
        node["format"].report(INVALID_MSOPGEN, message, "give one format for each dtype")
        node.damage()
    presence = _presence(node, list(_PRESENCES))
    return Tensor(node["name"].value, dtypes, formats, formats, presence, span=node["name"].span)


def _column(node: Node, kind: str, named: Callable[[str], str | None]) -> tuple[str, ...]:
    for item in node.one_or_many():
        if kind == "dtype" and item.text.lower() in _DTYPE_SETS:
            message = f"the set `{item.text}` does not say which dtypes go together in a row"
            item.report(INVALID_MSOPGEN, message, "list the dtypes that the kernel takes")
            item.damage()
        elif not named(item.text):
            report_unknown_value(item, kind)
            item.damage()
    return tuple(named(item.text) or "" for item in node.one_or_many())


def _check_lengths(nodes: list[Node], tensors: list[Tensor]) -> None:
    sound = [(node, t) for node, t in zip(nodes, tensors, strict=True) if not node.damaged]
    for node, tensor in sound:
        first, rows = sound[0][1], len(tensor.dtypes)
        if len(sound) > MAX_TENSORS or rows > min(MAX_ROWS, MAX_CELLS // len(sound)):
            help = (
                f"the limits are {MAX_TENSORS} tensors, {MAX_ROWS:,} rows and {MAX_CELLS:,} cells"
            )
            node["type"].report(INVALID_MSOPGEN, "the op is too large", help, at_key=True)
            return
        if rows != len(first.dtypes):
            node["type"].report(
                INVALID_MSOPGEN,
                f"`{tensor.name}` has {counted(rows, 'row')} "
                f"and `{first.name}` has {len(first.dtypes)}",
                "give every tensor one dtype for each row, repeating it if need be",
                related=(Related(first.span, counted(len(first.dtypes), "row")),),
            )
            return


def _attr(node: Node) -> Attr | None:
    optional = _presence(node, ["required", "optional"]) == "optional"
    if not (kind := attr_type_named(str(node["type"].value))):
        message = "an OpDef has no attribute of this type" if node["type"] else "`type` is missing"
        (node["type"] or node).report(
            INVALID_MSOPGEN, message, f"write {listed(ATTR_SETTERS, 'or')}"
        )
        return None
    default = _default(node["default_value"], kind)
    if default is None and optional:
        default = BLANK_VALUES[kind]
    return Attr(node["name"].value, kind, optional, default, span=node["name"].span)


def _default(node: Node, kind: str) -> AttrValue | None:
    """msopgen pastes a default into C++, so it comes as JSON or as C++ text: `"{0}"`, `"1e-5"`."""
    if node.value is None or (node.value == "" and kind != "str"):
        return None
    if node.value == {} and kind.startswith("list_"):
        return ()
    if not isinstance(node.value, str) or kind == "str":
        return attr_value(node, kind)
    if kind == "int" and (dtype := dtype_named(node.value)):
        return attr_value(parse(node.document, dtype), kind)
    inner = Document(node.document.path)
    result = None
    with suppress(GiveUp):
        value = parse(inner, node.value.replace("{", "[").replace("}", "]"))
        result = attr_value(value, kind) if value and value.value is not None else None
    if inner.findings:
        help = f"write it as a JSON value of type {kind}"
        node.report(INVALID_MSOPGEN, f"{described(node)} is not a value of type {kind}", help)
    return result
