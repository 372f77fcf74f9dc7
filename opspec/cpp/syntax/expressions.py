"""Expressions."""

import re

from opspec.cpp.syntax.names import parameters, specifiers
from opspec.cpp.syntax.nodes import (
    Deferred,
    Function,
    MissingPart,
    Node,
    Parsed,
    field,
    lower,
    lower_children,
    lowers,
    made,
    syntax_error,
    text_of,
)
from opspec.cpp.syntax.respell import LESS, UNTYPED

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_SPELLINGS = {
    "and": "&&",
    "or": "||",
    "not": "!",
    "not_eq": "!=",
    "compl": "~",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
    "and_eq": "&=",
    "or_eq": "|=",
    "xor_eq": "^=",
    LESS: "<",
}
_PREFIXED = ("unary_expression", "pointer_expression")
_PLAIN_NAMES = re.compile(rb"\{[\w\s:,]+\}")


@lowers("this")
def _this(parsed: Parsed) -> Node:
    return made("this", parsed)


@lowers("parenthesized_expression")
def _parenthesized(parsed: Parsed) -> Node:
    inner = parsed.named_children[0]
    if inner.type == "compound_statement":
        raise MissingPart
    return lower(inner)


@lowers("call_expression")
def _call(parsed: Parsed) -> Node:
    function, arguments = parsed.named_children
    parts = lower(function), _argument_nodes(arguments)
    return Node("call", parsed.start_byte, parsed.end_byte, parts)


@lowers("field_expression")
def _member(parsed: Parsed) -> Node:
    owner, operator, name = parsed.children
    if operator.type not in (".", "->"):
        return made("unsupported", parsed, "pointer to a member in")
    name_node = lower(name)
    if name_node.kind != "name":
        return name_node
    # A fault in a long chain of calls is best shown at the one name.
    parts = lower(owner), name_node, operator.type == "->"
    return Node("member", name_node.start, name_node.end, parts)


@lowers("argument_list")
def _arguments(parsed: Parsed) -> Node:
    return made("arguments", parsed, _argument_nodes(parsed))


def _argument_nodes(parsed: Parsed) -> list[Node]:
    nodes = [lower(child) for child in parsed.named_children]
    for index, node in enumerate(nodes):
        if node.kind == "block":  # which the grammar allows for the sake of macros
            nodes[index] = Node("broken", node.start, node.end, "")
    return nodes


@lowers("initializer_list")
def _braces(parsed: Parsed) -> Node:
    """Most of a definition is lists of plain names, which need no node for each element."""
    text = parsed.text or b""
    words = None
    if _PLAIN_NAMES.fullmatch(text):
        words = text[1:-1].decode().replace(",", " ").split()
        if len(words) != parsed.named_child_count:
            words = None
    return made("braces", parsed, (words, Deferred(lower_children, parsed)))


@lowers("initializer_pair")
def _designated(parsed: Parsed) -> Node:
    designators = parsed.children_by_field_name("designator")
    if [each.type for each in designators] != ["field_designator"]:
        raise MissingPart
    name = text_of(designators[0]).lstrip(". ")
    return made("designated", parsed, (name, lower(field(parsed, "value"))))


@lowers("compound_literal_expression")
def _braced_value(parsed: Parsed) -> Node:
    target, braces = field(parsed, "type"), lower(field(parsed, "value"))
    return braces if text_of(target) == UNTYPED else made("cast", parsed, (lower(target), braces))


@lowers("subscript_expression")
def _subscript(parsed: Parsed) -> Node:
    indices = lower_children(field(parsed, "indices"))
    if len(indices) != 1:
        raise MissingPart
    return made("binary", parsed, ("[]", lower(field(parsed, "argument")), indices[0]))


@lowers("binary_expression", "cast_expression", *_PREFIXED)
def _operation(parsed: Parsed) -> Node:
    """Grouped anew, since the grammar may take `(a) - b` for a cast and bind it too tightly."""
    operands: list[Node] = []
    signs: list[str] = []

    def reduce(level: int) -> None:
        while signs and _PRECEDENCE[signs[-1]] >= level:
            sign, right, left = signs.pop(), operands.pop(), operands.pop()
            kind = "logical" if sign in ("&&", "||") else "binary"
            operands.append(Node(kind, left.start, right.end, (sign, left, right)))

    prefixes: list[tuple[str, int, str | Node]] = []
    pending: list[Parsed | Node | str] = [parsed]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            reduce(_PRECEDENCE[item])
            signs.append(item)
        elif isinstance(item, Parsed) and item.type == "binary_expression":
            pending += [field(item, "right"), _sign(item), field(item, "left")]
        elif isinstance(item, Parsed) and item.type in _PREFIXED:
            prefixes.append(("unary", item.start_byte, _sign(item)))
            pending.append(field(item, "argument"))
        elif isinstance(item, Parsed) and item.type == "cast_expression":
            target, value = lower(field(item, "type")), field(item, "value")
            if rest := _doubtful_cast(field(item, "type"), target, value):
                pending += [*rest, target]
            else:
                prefixes.append(("cast", item.start_byte, target))
                pending.append(value)
        else:
            operand = item if isinstance(item, Node) else lower(item)
            while prefixes:
                kind, start, first = prefixes.pop()
                operand = Node(kind, start, operand.end, (first, operand))
            operands.append(operand)
    reduce(0)
    return operands[0]


def _doubtful_cast(descriptor: Parsed, target: Node, value: Parsed) -> list[Parsed | Node | str]:
    """The right operand and the operator, if the cast could as well be a binary operation."""
    sign = (value.text or b"")[:1].decode("latin-1")
    keyword = field(descriptor, "type").type in ("primitive_type", "sized_type_specifier")
    if target.kind != "name" or keyword or sign not in _PRECEDENCE:
        return []
    if value.type in _PREFIXED:
        operand = field(value, "argument")
        if (value.text or b"").startswith(b"&&"):
            return [field(operand, "argument"), "&&"]
        return [operand, sign]
    signed = lower(value)
    return [signed.parts[1], sign] if signed.kind == "unary" else []


def _sign(parsed: Parsed) -> str:
    sign = field(parsed, "operator").type
    return _SPELLINGS.get(sign, sign)


@lowers("assignment_expression")
def _assignment(parsed: Parsed) -> Node:
    sides = lower(field(parsed, "left")), lower(field(parsed, "right"))
    return made("assignment", parsed, (_sign(parsed)[:-1], *sides))


@lowers("update_expression")
def _update(parsed: Parsed) -> Node:
    operand = field(parsed, "argument")
    is_postfix = operand.start_byte == parsed.start_byte
    return made("update", parsed, (_sign(parsed)[0], lower(operand), is_postfix))


@lowers("conditional_expression")
def _choice(parsed: Parsed) -> Node:
    names = "condition", "consequence", "alternative"
    return made("choice", parsed, [lower(field(parsed, name)) for name in names])


@lowers("comma_expression")
def _comma(parsed: Parsed) -> Node:
    return made("logical", parsed, (",", *lower_children(parsed)))


@lowers("sizeof_expression")
def _sizeof(parsed: Parsed) -> Node:
    return made("sizeof", parsed, lower(parsed.named_children[0]))


@lowers("parameter_pack_expansion")
def _expansion(parsed: Parsed) -> Node:
    return made("expansion", parsed, lower(field(parsed, "pattern")))


@lowers("fold_expression")
def _fold(parsed: Parsed) -> Node:
    sides = [field(parsed, name) for name in ("left", "right")]
    left, right = (None if side.type == "..." else lower(side) for side in sides)
    return made("fold", parsed, (_sign(parsed), left, right))


@lowers("lambda_expression")
def _lambda(parsed: Parsed) -> Node:
    default, captures = "", []
    for capture in field(parsed, "captures").named_children:
        before = capture.prev_sibling.type if capture.prev_sibling else ""
        if capture.type == "lambda_default_capture":
            default = text_of(capture)
        elif capture.type == "lambda_capture_initializer":
            name, value = text_of(field(capture, "left")), lower(field(capture, "right"))
            captures.append((name, text_of(capture).startswith("&"), value))
        elif capture.type == "identifier":
            captures.append((text_of(capture), before == "&", lower(capture)))
        elif capture.type != "this" or before == "*":
            return made("unsupported", capture, "lambda capture")
    head = parsed.child_by_field_name("declarator")
    function = Function(
        made("name", field(parsed, "captures"), (("lambda", None),)),
        trailing_result(head) if head else None,
        parameters(head.child_by_field_name("parameters")) if head else [],
        specifiers(head) if head else frozenset(),
        Deferred(body_of, field(parsed, "body")),
    )
    template = parameters(parsed.child_by_field_name("template_parameters"))
    return made("lambda", parsed, (default, captures, function, template))


def trailing_result(declarator: Parsed) -> Node | None:
    arrows = [child for child in declarator.children if child.type == "trailing_return_type"]
    return lower(arrows[0].named_children[0]) if arrows else None


def body_of(parsed: Parsed) -> list[Node]:
    """Past a syntax error, no part of a body can be trusted."""
    if parsed.has_error:
        return [syntax_error(parsed)]
    return [lower(parsed)] if parsed.type == "try_statement" else lower_children(parsed)
