"""Statements."""

from opspec.cpp.syntax.declarations import variable_node
from opspec.cpp.syntax.names import declared, specifiers, type_in
from opspec.cpp.syntax.nodes import (
    MissingPart,
    Node,
    Parsed,
    field,
    lower,
    lower_children,
    lower_optional,
    lowers,
    made,
)


@lowers("expression_statement")
def _expression(parsed: Parsed) -> Node:
    children = lower_children(parsed)
    return made("expression", parsed, children[0]) if children else made("group", parsed)


@lowers("compound_statement")
def _block(parsed: Parsed) -> Node:
    return made("block", parsed, lower_children(parsed))


@lowers("attributed_statement", "else_clause", "init_statement")
def _wrapped(parsed: Parsed) -> Node:
    return lower(parsed.named_children[-1])


@lowers("try_statement")
def _try(parsed: Parsed) -> Node:
    """Whatever would throw is refused, so no handler can run."""
    return lower(field(parsed, "body"))


@lowers("break_statement", "continue_statement", "throw_statement")
def _jump(parsed: Parsed) -> Node:
    return made(parsed.type.removesuffix("_statement"), parsed)


@lowers("return_statement")
def _return(parsed: Parsed) -> Node:
    return made("return", parsed, next(iter(lower_children(parsed)), None))


def _condition(parsed: Parsed) -> tuple[list[Node], Node]:
    """The declarations in a statement's parentheses, and the value to test."""
    clause = field(parsed, "condition")
    setup = [node] if (node := lower_optional(clause, "initializer")) else []
    value = field(clause, "value")
    if value.type != "declaration":
        return setup, lower(value)
    name, type_node = declared(type_in(value), field(value, "declarator"))
    if name is None:
        raise MissingPart
    initial = lower(field(value, "value"))
    return [*setup, variable_node(value, name, type_node, initial, specifiers(value))], lower(name)


@lowers("if_statement")
def _if(parsed: Parsed) -> Node:
    branches = lower(field(parsed, "consequence")), lower_optional(parsed, "alternative")
    return made("if", parsed, (*_condition(parsed), *branches))


@lowers("switch_statement")
def _switch(parsed: Parsed) -> Node:
    labels: list[tuple[Node | None, int]] = []
    statements: list[Node] = []
    for child in field(parsed, "body").named_children:
        if child.type != "case_statement":
            statements.append(lower(child))
            continue
        value = child.child_by_field_name("value")
        labels.append((value and lower(value), len(statements)))
        statements += lower_children(child)[bool(value) :]
    # A label inside a nested statement would be missed.
    if _count_labels(field(parsed, "body")) != len(labels):
        return made("unsupported", parsed, "switch with a label inside a block")
    return made("switch", parsed, (*_condition(parsed), labels, statements))


def _count_labels(parsed: Parsed) -> int:
    inner = [
        child
        for child in parsed.named_children
        if child.type.endswith(("_statement", "_clause", "_loop"))
        and child.type != "switch_statement"
    ]
    return (parsed.type == "case_statement") + sum([_count_labels(child) for child in inner])


# A loop's parts: first, before each test, the test, the step, the body, and whether to test first.


@lowers("while_statement")
def _while(parsed: Parsed) -> Node:
    return made("loop", parsed, (None, *_condition(parsed), None, _body(parsed), True))


@lowers("do_statement")
def _do(parsed: Parsed) -> Node:
    test = lower(field(parsed, "condition"))
    return made("loop", parsed, (None, [], test, None, _body(parsed), False))


@lowers("for_statement")
def _for(parsed: Parsed) -> Node:
    first, test, step = (lower_optional(parsed, n) for n in ("initializer", "condition", "update"))
    if first and field(parsed, "initializer").type != "declaration":
        first = Node("expression", first.start, first.end, first)
    return made("loop", parsed, (first, [], test, step, _body(parsed), True))


@lowers("for_range_loop")
def _for_each(parsed: Parsed) -> Node:
    name, type_node = declared(type_in(parsed), field(parsed, "declarator"))
    if name is None:
        raise MissingPart
    element = variable_node(name, name, type_node, None, specifiers(parsed))
    first = lower_optional(parsed, "initializer")
    return made("for each", parsed, (first, element, lower(field(parsed, "right")), _body(parsed)))


def _body(parsed: Parsed) -> Node:
    return lower(field(parsed, "body"))
