"""From `types` to a column of values for each variable."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from opspec.facts.dtypes import DTYPES, dtype_named
from opspec.facts.formats import FORMATS, format_named, suggest_format
from opspec.findings import NOWHERE, Related, Span
from opspec.limits import MAX_CELLS, MAX_ROWS
from opspec.phrases import closest, counted, listed
from opspec.rules.spec import (
    INVALID_VALUE,
    MISSING_KEY,
    SPEC_TOO_LARGE,
    UNKNOWN_VARIABLE,
    UNUSED_VARIABLE,
)
from opspec.spec.document import ABSENT, Node
from opspec.spec.names import report_unknown_value, suggest
from opspec.spec.overrides import SocView

COLUMN_KINDS = {
    "dtype": "dtype",
    "format": "format",
    "unknown_format": "format",
    "bin_dtype": "dtype",
    "bin_format": "format",
}
_FORMATS = frozenset(FORMATS)


class Rows(NamedTuple):
    length: int
    columns: dict[str, tuple[str, ...]]
    span: Span  # a value that repeats, or else `types` itself


class _Block(NamedTuple):
    """A product of variables. A table is a block for each row."""

    node: Node
    values: dict[str, list[Node]]


def _needs_types(value: object, kind: str) -> bool:
    return isinstance(value, str) and value not in (DTYPES if kind == "dtype" else _FORMATS)


def read_rows(view: SocView) -> Rows | None:
    """The rows on one SoC, or None after a finding."""
    blocks = _blocks(view.types)
    declared = _declarations(view.types)
    uses = [
        (node, kind)
        for tensor in view.inputs + view.outputs
        for field, kind in COLUMN_KINDS.items()
        if (node := tensor.fields.get(field)) and _needs_types(node.value, kind)
    ]
    used: dict[str, Node] = {}
    checked = set()
    for node, kind in uses:
        used.setdefault(node.value, node)
        if (node.value, kind) not in checked:
            checked.add((node.value, kind))
            _check_use(node, kind, view.types, declared, blocks)
    _check_order(view.order, view.types, declared)
    for block in blocks:
        _check_order(block.node["order"], view.types, declared)
    if view.types.damaged or view.order.damaged or any(node.damaged for node, _ in uses):
        return None

    orders = [
        [name for name in _order(block.node["order"] or view.order, used) if name in used]
        for block in blocks
    ]
    length = sum(math.prod(len(block.values[name]) for name in used) for block in blocks)
    if length > MAX_ROWS or length * len(view.inputs + view.outputs) > MAX_CELLS:
        view.types.report(
            SPEC_TOO_LARGE,
            f"`types` gives {length:,} rows; the limit is {MAX_ROWS:,}, "
            f"and {MAX_CELLS:,} for rows times tensors",
            "if some variables go together, list their combinations instead of their product",
            at_key=True,
        )
        return None
    columns: dict[str, list[str]] = {name: [] for name in used}
    for block, order in zip(blocks, orders, strict=True):
        rows = product(*([node.value for node in block.values[name]] for name in order))
        for name, column in zip(order, zip(*rows, strict=True), strict=True):
            columns[name] += column
    span = _first_repeat(blocks) or (view.types.key_span if view.types else NOWHERE)
    return Rows(length, {name: tuple(column) for name, column in columns.items()}, span)


def check_all_used(spec: Node) -> None:
    """Call last: a tensor with a wrong variable, or none, is why another looks unused."""
    if any(f.rule in (UNKNOWN_VARIABLE.name, MISSING_KEY.name) for f in spec.document.findings):
        return
    scopes = [spec, *spec["overrides"]]
    texts = map(str.upper, _field_texts(spec))
    unseen = {name.upper() for scope in scopes for name in _declarations(scope["types"])}
    while unseen and (text := next(texts, None)) is not None:
        unseen.discard(text)
    for scope in scopes:
        for name, node in _declarations(scope["types"]).items():
            if (name.upper() in unseen or name in _FORMATS) and not node.rejected:
                help = f"remove it, or give a tensor `dtype: {name}` or `format: {name}`"
                if name in _FORMATS:
                    help = f"`{name}` is a format; give the variable another name"
                node.report(UNUSED_VARIABLE, f"no tensor uses `{name}`", help, at_key=True)


def _field_texts(node: Node) -> Iterator[str]:
    """The text of each field that may hold a variable, even in a part that was rejected."""
    for key, child in node.children.items():
        if child.children:
            if key not in ("types", "attrs", "example"):
                yield from _field_texts(child)
        elif child.source is not None and (key in COLUMN_KINDS or child.rejected):
            yield child.text


def _is_table(types: Node) -> bool:
    return "columns" in types.children or "rows" in types.children


def _declarations(types: Node) -> dict[str, Node]:
    if _is_table(types):
        return {node.value: node for node in types["columns"]}
    mappings = reversed(types.one_or_many())
    return {k: node for block in mappings for k, node in block.entries().items() if k != "order"}


def _blocks(types: Node) -> list[_Block]:
    if not _is_table(types):
        return [
            _Block(block, {k: v.one_or_many() for k, v in block.entries().items() if k != "order"})
            for block in types.one_or_many() or [ABSENT]
        ]
    if types["columns"].damaged or not types["columns"]:
        return []
    names = types["columns"].value
    for row in types["rows"]:
        if len(row.value) != len(names):
            message = f"this row has {counted(len(row.value), 'value')} for {len(names)} columns"
            row.report(INVALID_VALUE, message, f"give one value each for {listed(names)}")
            row.reject()
    return [
        _Block(row, {name: row[index].one_or_many() for index, name in enumerate(names)})
        for row in types["rows"]
    ]


def _check_use(
    use: Node, kind: str, types: Node, declared: dict[str, Node], blocks: list[_Block]
) -> None:
    name = use.value
    if name not in declared:
        _report_undeclared(use, kind, types, declared)
        return
    for block in blocks:
        if name not in block.values and not block.node.damaged:
            block.node.report(
                UNKNOWN_VARIABLE,
                f"these rows give `{name}` no value",
                f"add `{name}: ...`; every entry of `types` sets every variable",
                related=(Related(use.span, f"`{name}` is used here"),),
            )
            block.node.damage()
    values = [node for block in blocks for node in block.values.get(name, ())]
    wrong = [node for node in values if (node.value in DTYPES) != (kind == "dtype")]
    if wrong and len(wrong) == len(values):
        other = "format" if kind == "dtype" else "dtype"
        related = (Related(declared[name].key_span, "declared here"),)
        help = f"use a variable that lists {kind}s"
        use.report(INVALID_VALUE, f"`{name}` holds {other}s, not {kind}s", help, related=related)
        use.damage()
        return
    for node in wrong:
        report_unknown_value(node, kind)
        node.damage()


def _report_undeclared(use: Node, kind: str, types: Node, declared: dict[str, Node]) -> None:
    name = use.value
    use.damage()
    literal = dtype_named(name) if kind == "dtype" else format_named(name) or suggest_format(name)
    if literal or name in _FORMATS:
        report_unknown_value(use, kind)
    elif types.rejected or (types.damaged and _lost_a_variable(types)):
        pass
    elif types and types.parent is not None and types.parent.parent is not None:
        types.report(
            UNKNOWN_VARIABLE,
            f"this override's `types` does not set `{name}`",
            f"add `{name}`: an override replaces `types` whole",
            at_key=True,
            related=(Related(use.span, f"`{name}` is used here"),),
        )
        types.damage()
    else:
        likely = closest(name, declared) or (next(iter(declared)) if len(declared) == 1 else None)
        help = f"declare it under `types`, as in `{name}: [...]`"
        help += f", or use {listed(declared, 'or')}" if declared else ""
        suggest(use, UNKNOWN_VARIABLE, f"`{name}` is not a variable in `types`", likely, help)


def _lost_a_variable(types: Node) -> bool:
    """Whether a fault in `types` may have hidden a declaration, rather than just a value."""
    if _is_table(types):
        return types["columns"].damaged or not types["columns"]
    if isinstance(types.value, list):
        return any(block.rejected for block in types.children.values())
    return not any(node.damaged for node in types.children.values())


def _check_order(order: Node, types: Node, declared: dict[str, Node]) -> None:
    # An override may drop a variable that the spec's own `order` names.
    inherited = order.parent is not None and order.parent.parent is None
    if types.damaged or (inherited and types and types.parent is not order.parent):
        return
    for node in order:
        if node.value not in declared:
            message = f"`{node.value}` is not a variable in `types`"
            likely = closest(node.value, declared)
            suggest(node, UNKNOWN_VARIABLE, message, likely, "remove it from `order`")
            node.damage()


def _order(stated: Node, used: dict[str, Node]) -> dict[str, None]:
    return dict.fromkeys([*(stated.value or ()), *used])


def _first_repeat(blocks: list[_Block]) -> Span | None:
    seen_blocks = set()
    for block in blocks:
        for nodes in block.values.values():
            firsts: dict[str, Node] = {}
            for node in nodes:
                if firsts.setdefault(node.value, node) is not node:
                    return node.span
        if (content := repr(block.node.value)) in seen_blocks:
            return block.node.span
        seen_blocks.add(content)
    return None
