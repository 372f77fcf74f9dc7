"""Giving variables their first values."""

from opspec.cpp.interpreter.convert import Repeated, bind, blank, cast, construct
from opspec.cpp.interpreter.lookup import expanded, type_of
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.qualifiers import check_not_forwarded
from opspec.cpp.interpreter.scopes import Scope
from opspec.cpp.interpreter.types import AUTO, Type
from opspec.cpp.interpreter.values import Braces, Container, Number, Value
from opspec.cpp.refusal import Refusal, unsupported
from opspec.cpp.syntax.nodes import Node, Variable, is_reference, last_word
from opspec.cpp.syntax.parse import parse_expression


def arguments(m: Machine, nodes: list[Node], scope: Scope) -> list[Value]:
    if not nodes:
        return []
    if len(nodes) == 1 and nodes[0].kind != "expansion":
        return [m.run(nodes[0], scope)]
    values: list[Value] = []
    writes: list[list[Value]] = []
    for node, inner in expanded(m, nodes, scope):
        value, written = with_writes(m, node, inner)
        values.append(value)
        writes.append(written)
    if any(writes):
        _check_any_order(m, values, writes)
    return values


def with_writes(m: Machine, node: Node, scope: Scope) -> tuple[Value, list[Value]]:
    """An expression's value, and the objects that it changed."""
    outer, m.written = m.written, []
    try:
        return m.run(node, scope), m.written
    finally:
        if outer is not None:
            outer += set(m.written)
        m.written = outer


def _check_any_order(m: Machine, values: list[Value], writes: list[list[Value]]) -> None:
    """g++ evaluates arguments from the right on x86, and from the left on Arm."""
    writer: dict[Value, int] = {}
    for index, written in enumerate(writes):
        m.spend(len(written) // 8)
        writer |= dict.fromkeys(written, index)
    for index, written in enumerate(writes):
        if any(writer.get(touched, index) != index for touched in (values[index], *written)):
            raise unsupported(
                "arguments that depend on the order of their evaluation, which C++ leaves open",
                "put each in a variable first",
            )


def declares_reference(m: Machine, node: Node | None, type_: Type, scope: Scope) -> bool:
    """Whether a variable or result of this type, which `node` spells, is a reference."""
    if node is None:
        return False
    if node.kind != "decltype":
        check_not_forwarded(m, [node], scope)
        return is_reference(node)
    operand = node.parts
    if operand.kind == "name" and (variable := scope.declaration(last_word(operand))):
        return is_reference(variable.type)
    if operand.kind in ("call", "binary", "unary") and type_.kind in ("class", "list"):
        raise unsupported(f"whether {m.quoted(node)} is a reference", "use `auto` or `auto&`")
    return False


def variable_type(m: Machine, variable: Variable, scope: Scope) -> Type:
    return type_of(m, variable.type, scope) if variable.type else AUTO


def initial_value(m: Machine, variable: Variable, scope: Scope, zeroed: bool) -> Value:
    type_ = variable_type(m, variable, scope)
    if variable.value is None:
        return blank(m, type_, zeroed)
    by_reference = declares_reference(m, variable.type, type_, scope)
    return initialized(m, type_, by_reference, variable.value, scope)


def initialized(m: Machine, type_: Type, by_reference: bool, node: Node, scope: Scope) -> Value:
    """`node` is an expression, a braced list or the arguments in parentheses."""
    try:
        if node.kind == "unparsed arguments":
            node = _parsed_arguments(m, node)
        if node.kind == "arguments":
            args = arguments(m, node.parts, scope)
            if len(args) == 1 and (by_reference or type_ is AUTO):
                return bind(m, args[0], type_, by_reference)
            return constructed(m, type_, args, node.parts)
        value = m.run(node, scope)
        if isinstance(value, Braces) and len(value.items) == 1:
            is_direct = (
                not m.unit.text[max(node.start - 200, 0) : node.start].rstrip().endswith(b"=")
            )
            if (type_ is AUTO and is_direct) or (by_reference and value.items[0].type == type_):
                value = value.items[0]
        return bind(m, value, type_, by_reference)
    except Refusal as refusal:
        refusal.span = refusal.span or m.span(node)
        raise


def constructed(m: Machine, type_: Type, args: list[Value], nodes: list[Node]) -> Value:
    """`T(args)`, as a declaration or as an expression."""
    if len(args) == 1 and (isinstance(args[0], Number) or type_.kind != "class"):
        return cast(m, args[0], type_)
    made = construct(m, type_, args)
    if len(nodes) == 2 and isinstance(made, Container) and isinstance(made.origin, Repeated):
        made.origin = made.origin._replace(node=nodes[1])
    return made


def _parsed_arguments(m: Machine, declarator: Node) -> Node:
    """`x(a, b)` was parsed as a function's declarator, and is now read as a call."""
    if declarator not in m.cache:
        call = parse_expression(m.unit.text, declarator.start, declarator.end)
        if call.kind == "call":
            call = Node("arguments", call.start, call.end, call.parts[1])
        m.cache[declarator] = call
    node: Node = m.cache[declarator]
    return node
