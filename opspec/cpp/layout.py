"""Where the parts of a definition lie in its file, for edits in place."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from opspec.config import Config
from opspec.cpp.builder.build import configs_in_force
from opspec.cpp.builder.enums import WORDS
from opspec.cpp.builder.follow import resolve_follows
from opspec.cpp.builder.rows import counted_lists, ports_on
from opspec.cpp.builder.state import Added, Definition, Listed
from opspec.cpp.conditionals import active_warnings
from opspec.cpp.interpreter.convert import Repeated
from opspec.cpp.interpreter.values import Braces, Number, Value
from opspec.cpp.preprocess.expand import CONDITIONAL_DIRECTIVES
from opspec.cpp.program import Program, with_headers
from opspec.cpp.refusal import Refusal
from opspec.cpp.source import SourceFile, decoded
from opspec.cpp.syntax.nodes import Node, last_word
from opspec.cpp.unit import Unit
from opspec.errors import OpspecError
from opspec.tree import DISK, Tree

Direction = Literal["input", "output"]
ListRole = Literal["dtypes", "formats", "unknown_formats", "bin_dtypes", "bin_formats"]
"""Named as the fields of `model.Tensor`."""


class Range(NamedTuple):
    """Byte offsets into the file as stored, BOM and CRs included. `end` is exclusive."""

    start: int
    end: int


class ListKey(NamedTuple):
    soc: str
    direction: Direction
    tensor: str
    role: ListRole


class ListSource(NamedTuple):
    """Where one list came from. Tensors and SoCs that share a list get the same ranges."""

    # literal: `{a, b}`, inline or through constants, parameters or a macro's body.
    # repeated: `vector(n, value)`. computed: anything else, which has no ranges.
    kind: Literal["literal", "repeated", "computed"]
    values: tuple[str, ...]  # as the builder got them, before rows are expanded
    axis: bool  # from DataTypeList or FormatList (or parallel to one), and not a column
    followed: bool = False  # the tensor does not state it, but takes it through Follow
    other_file: str | None = None  # the header that holds the ranges, if not the file itself
    braces: Range | None = None  # literal: from `{` to just after `}`
    elements: tuple[Range, ...] = ()  # literal: one per value. repeated: the one value
    # repeated: the number that n comes from; None for `x.size()`
    count: Range | None = None  # type: ignore[assignment]  # it hides tuple.count


class ConfigCall(NamedTuple):
    """One `AddConfig` that ran. A range is None where a header or a macro holds that part."""

    soc: str
    statement: Range | None  # the whole statement with its `;`, shared by chained calls
    call: Range | None  # from the word `AddConfig` to just after its `)`
    soc_literal: Range | None  # with its quotes; None unless the argument itself is a literal
    config: str | None  # the text of the second argument, if there is one
    conditional: bool  # under #if
    direct: bool  # the statement stands in the constructor itself: in no loop, branch or helper


class Layout(NamedTuple):
    """A range is None where that part is in a header or comes from a macro."""

    class_range: Range | None  # from `class` to just after the `;`
    constructor_body: Range | None  # from `{` to just after `}`; outside the class if out of line
    comments: tuple[Range, ...]  # in the class or the constructor; `//` ones lack the line end
    conditionals: tuple[Range, ...]  # the #if, #elif, #else and #endif lines in the same places
    # Absent: lists that are not stated, and formats forced to ND or dtypes set by `To`.
    lists: Mapping[ListKey, ListSource]
    configs: tuple[ConfigCall, ...]  # in the order in which they ran


def read_layout(path: str, op_name: str, config: Config, tree: Tree = DISK) -> Layout:
    """Raises OpspecError unless `read_cpp` can evaluate this op."""

    def attempt(unit: Unit) -> Layout | None:
        program = Program(unit)
        for registration in sorted(program.ops, key=lambda each: each.op != op_name):
            try:
                definition, class_node = program.construct(registration)
            except Refusal:
                if registration.op == op_name:
                    raise
                continue
            if definition.name == op_name:
                return _layout(program, definition, class_node)
        return None

    try:
        file = SourceFile(path, tree.utf8(path))
        layout = with_headers(file, config, tree, attempt, lambda found: found is None)
    except Refusal as refusal:
        raise OpspecError(f"cannot read {path}: {refusal.message}", refusal.help) from None
    if layout is None:
        raise OpspecError(f"{path} does not define {op_name}", f"look for `OP_ADD({op_name})`")
    return layout


def _layout(program: Program, definition: Definition, class_node: Node) -> Layout:
    unit, name = program.unit, last_word(class_node.parts[0])
    bodies = [
        node.parts.body
        for node in program.machine.used
        if node.kind == "function" and last_word(node.parts.name) == name and node.parts.body
    ]
    parsed = bodies[0].parsed if bodies else None
    body = _range(unit, parsed.start_byte, parsed.end_byte) if parsed else None
    whole = _range(unit, class_node.start, class_node.end)
    if whole and unit.main.mask[whole.end :].lstrip().startswith(b";"):
        whole = Range(whole.start, unit.main.mask.index(b";", whole.end) + 1)
    parts = [part for part in (whole, body) if part]

    def inside(ranges: list[tuple[int, int]]) -> tuple[Range, ...]:
        return tuple(Range(*each) for each in ranges if any(a <= each[0] < b for a, b in parts))

    lines = [
        (
            directive.start,
            directive.start + len(unit.main.code[directive.start : directive.end].rstrip()),
        )
        for directive in unit.main.directives
        if directive.name in CONDITIONAL_DIRECTIVES
    ]
    statements = bodies[0].get() if bodies else []
    return Layout(
        whole,
        body,
        inside(unit.main.comments),
        inside(lines),
        _lists(unit, definition, program.registered(definition.name)),
        tuple(_config_call(unit, added, statements) for added in definition.ai_core.added),
    )


def _range(unit: Unit, start: int, end: int) -> Range | None:
    extent = unit.extent(start, end)
    return Range(extent.start, extent.end) if extent and extent.file is unit.main else None


def _lists(
    unit: Unit, definition: Definition, registered: list[Added]
) -> dict[ListKey, ListSource]:
    resolve_follows(definition)
    lists = {}
    for soc, added in configs_in_force(definition, registered).items():
        ports = ports_on(definition, added.config)
        stated = counted_lists(ports) + [
            (port, role, listed)
            for port in ports
            for role in ("unknown_formats", "bin_dtypes", "bin_formats")
            if (listed := getattr(port, role))
        ]
        for port, role, listed in stated:
            beside = getattr(port, role.removeprefix("bin_")) or listed
            source = _list_source(unit, listed)._replace(axis=beside.axis)
            lists[ListKey._make((soc, port.direction, port.name, role))] = source
    return lists


def _list_source(unit: Unit, listed: Listed) -> ListSource:
    """The origin counts only if nothing has changed the list since."""
    origin, values = listed.origin, listed.values
    computed = ListSource("computed", values, listed.axis, listed.followed)
    if isinstance(origin, Braces):
        given = _words(origin.items)
        nodes = [origin.node, *origin.node.parts[1].get()]
        is_tie = listed.followed and listed.axis  # which keeps only the first value
        unchanged = (given[:1] if is_tie else given) == values and len(nodes) == len(given) + 1
    elif isinstance(origin, Repeated) and origin.node is not None:
        given = _words([origin.value]) * origin.times.value
        count = origin.times.origin
        nodes = [origin.node, *([count] if isinstance(count, Node) else [])]
        unchanged = given == values
    else:
        return computed
    extents = [unit.extent(node.start, node.end, in_macros=True) for node in nodes]
    files = {extent.file if extent else None for extent in extents}
    file = files.pop()
    if not unchanged or files or file is None or not file.path:
        return computed
    first, *rest = [Range(extent.start, extent.end) for extent in extents if extent]
    found = computed._replace(values=given, other_file=None if file is unit.main else file.path)
    if isinstance(origin, Braces):
        return found._replace(kind="literal", braces=first, elements=tuple(rest))
    return found._replace(kind="repeated", elements=(first,), count=next(iter(rest), None))


def _words(items: list[Value]) -> tuple[str, ...]:
    return tuple(
        WORDS.get(item.type.name, {}).get(item.value, "") if isinstance(item, Number) else ""
        for item in items
    )


def _config_call(unit: Unit, added: Added, statements: list[Node]) -> ConfigCall:
    node = added.call.node
    callee, (soc, *config) = node.parts
    statement = _statement_around(added)
    text = _range(unit, config[0].start, config[0].end) if config else None
    expanded = unit.text[config[0].start : config[0].end] if config else None
    return ConfigCall(
        added.soc,
        _range(unit, *statement) if statement else None,
        _range(unit, callee.start, node.end),
        _range(unit, soc.start, soc.end) if soc.kind == "string" else None,
        None if expanded is None else decoded(unit.main.data[slice(*text)] if text else expanded),
        any(active_warnings([added])),
        any((each.start, each.end) == statement for each in statements),
    )


def _statement_around(added: Added) -> tuple[int, int] | None:
    node = added.call.node
    bodies = [
        used.parts.body.parsed
        for used in added.call.m.used
        if used.kind == "function" and used.parts.body and used.start <= node.start < used.end
    ]
    parsed = bodies[0].descendant_for_byte_range(node.start, node.end) if bodies else None
    while parsed is not None and not parsed.type.endswith(("_statement", "declaration")):
        parsed = parsed.parent
    is_plain = parsed is not None and parsed.type == "expression_statement"
    return (parsed.start_byte, parsed.end_byte) if parsed and is_plain else None
