"""Statements. Each gives None, or the jump that it makes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from opspec.cpp.interpreter.convert import bind, convert, elements_between
from opspec.cpp.interpreter.declarations import declare
from opspec.cpp.interpreter.functions import Returned
from opspec.cpp.interpreter.lookup import find
from opspec.cpp.interpreter.machine import FunctionValue, Machine, Routine, handles
from opspec.cpp.interpreter.operators import compare
from opspec.cpp.interpreter.scopes import Entity, Lazy, Scope
from opspec.cpp.interpreter.statics import static_local
from opspec.cpp.interpreter.types import AUTO
from opspec.cpp.interpreter.values import NOTHING, Container, Object, Value, truth
from opspec.cpp.interpreter.variables import initial_value, variable_type
from opspec.cpp.interpreter.vexing import is_variable
from opspec.cpp.refusal import Refusal, invalid, undefined, unsupported
from opspec.cpp.syntax.nodes import Node, Variable, is_reference, last_word
from opspec.rules.cpp import INVALID_CPP

BREAK, CONTINUE = "break", "continue"


def _run_all(m: Machine, statements: Iterable[Node], scope: Scope) -> Any:
    for statement in statements:
        if (jump := m.run(statement, scope)) is not None:
            return jump
    return None


@handles("expression")
def _expression(m: Machine, node: Node, scope: Scope) -> None:
    m.run(node.parts, scope)
    if m.expiring:
        m.expiring = []


@handles("block")
def _block(m: Machine, node: Node, scope: Scope) -> Any:
    return _run_all(m, node.parts, Scope(scope))


@handles("group")
def _group(m: Machine, node: Node, scope: Scope) -> Any:
    return _run_all(m, node.parts, scope)


@handles(BREAK, CONTINUE)
def _jump(m: Machine, node: Node, scope: Scope) -> str:
    return node.kind


@handles("return")
def _return(m: Machine, node: Node, scope: Scope) -> Returned:
    return Returned(m.run(node.parts, scope) if node.parts else NOTHING)


@handles("throw")
def _throw(m: Machine, node: Node, scope: Scope) -> None:
    raise invalid(f"the definition reaches {m.quoted(node)}", "opspec does not follow exceptions")


@handles("assertion")
def _assertion(m: Machine, node: Node, scope: Scope) -> None:
    try:
        holds = truth(m.run(node.parts, scope))
    except Refusal as refusal:
        if refusal.rule is INVALID_CPP or m.steps_left < 0:
            raise
        return  # one that cannot be checked still changes no value
    if not holds:
        raise invalid(f"the static_assert {m.quoted(node.parts)} fails")


@handles("variable")
def _variable(m: Machine, node: Node, scope: Scope) -> None:
    variable: Variable = node.parts
    if variable.specifiers & {"static", "thread_local"}:
        scope.define(variable, static_local(m, node, scope))
    elif "extern" in variable.specifiers:
        outer = find(scope.namespace(), variable.word, node.start)
        scope.define(variable, outer)
    else:
        itself = None
        if variable.value and variable.value.kind == "lambda":  # which may call itself
            itself = scope.names[variable.word] = FunctionValue(None)
        value = initial_value(m, variable, scope, zeroed=False)
        if itself and isinstance(value, FunctionValue):
            itself.type, itself.routine, value = value.type, value.routine, itself
        scope.define(variable, value)
    if m.expiring:
        m.expiring = []


@handles("bindings")
def _bindings(m: Machine, node: Node, scope: Scope) -> None:
    words, variable = node.parts
    _unpack(scope, words, initial_value(m, variable, scope, zeroed=False))


def _unpack(scope: Scope, words: list[str], value: Value) -> None:
    if isinstance(value, Container) and value.type.kind in ("tuple", "array"):
        parts = value.items
    elif isinstance(value, Object):
        parts = list(value.fields.values())
    else:
        raise unsupported(f"a structured binding to `{value.type}`")
    if len(parts) != len(words):
        raise invalid(f"`{value.type}` has {len(parts)} parts, and not {len(words)}")
    scope.names.update(zip(words, parts, strict=True))


@handles("function", "class", "enum", "alias", "template", "using", "using namespace")
@handles("namespace alias", "namespace", "friend")
def _declaration(m: Machine, node: Node, scope: Scope) -> None:
    m.spend(10)
    if node.kind == "function" and not is_variable(m, node.parts, scope):
        if node.parts.body is not None:
            raise unsupported(f"{m.quoted(node)}, which reads as a function inside a function")
        if (
            not node.parts.parameters
            and find(scope, last_word(node.parts.name), node.start) is None
        ):
            declare(m, node, scope)  # `T x();`, whose later use must fail
    elif node.kind == "function":
        _variable(m, Node("variable", node.start, node.end, node.parts.as_variable), scope)
    else:
        declare(m, node, scope)
        if node.kind in ("alias", "enum"):
            word = node.parts[0] if node.kind == "alias" else last_word(node.parts[0])
            _settle(m, scope.names.get(word))


def _settle(m: Machine, entity: Entity) -> None:
    """Now, since a later local may hide a name that it uses. A fault waits for its use."""
    if isinstance(entity, Lazy):
        with suppress(Refusal):
            m.force(entity)


@handles("if")
def _if(m: Machine, node: Node, scope: Scope) -> Any:
    setup, test, consequence, alternative = node.parts
    scope = Scope(scope)
    _run_all(m, setup, scope)
    branch = consequence if truth(m.run(test, scope)) else alternative
    return m.run(branch, scope) if branch else None


@handles("switch")
def _switch(m: Machine, node: Node, scope: Scope) -> Any:
    setup, test, labels, statements = node.parts
    scope = Scope(scope)
    _run_all(m, setup, scope)
    value = m.run(test, scope)
    start = next((index for label, index in labels if label is None), len(statements))
    for label, index in labels:
        if label and compare(m, "==", value, m.run(label, scope)):
            start = index
            break
    for skipped in statements[:start]:
        if skipped.kind == "variable" and skipped.parts.value is None:
            m.run(skipped, scope)
    jump = _run_all(m, statements[start:], scope)
    return None if jump == BREAK else jump


@handles("loop")
def _loop(m: Machine, node: Node, scope: Scope) -> Any:
    first, setup, test, step, body, tests_first = node.parts
    scope = Scope(scope)
    if first:
        m.run(first, scope)
    while not m.unevaluated:  # with no changes, a loop would never end
        inner = Scope(scope) if setup else scope
        if tests_first and test:
            _run_all(m, setup, inner)
            if not truth(m.run(test, inner)):
                return None
        tests_first = True
        jump = m.run(body, inner)
        if jump is not None and jump != CONTINUE:
            return None if jump == BREAK else jump
        if step:
            m.run(step, scope)
    return None


@handles("for each")
def _for_each(m: Machine, node: Node, scope: Scope) -> Any:
    first, element, source, body = node.parts
    scope = Scope(scope)
    if first:
        m.run(first, scope)
    words, variable = element.parts if element.kind == "bindings" else (None, element.parts)
    type_, by_reference = variable_type(m, variable, scope), is_reference(variable.type)
    for item in _elements(m, m.run(source, scope), source):
        m.spend(3)
        inner, value = Scope(scope), bind(m, item, type_, by_reference)
        if words:
            _unpack(inner, words, value)
        else:
            inner.define(variable, value)
        jump = m.run(body, inner)
        if jump is not None and jump != CONTINUE:
            return None if jump == BREAK else jump
    return None


def _elements(m: Machine, source: Value, node: Node) -> Iterator[Value]:
    if source.type.kind == "braces":
        source = convert(m, source, AUTO)
    ends = [source.type.scope.member(w) for w in ("begin", "end") if isinstance(source, Object)]
    if ends and all(isinstance(end, Routine) for end in ends):
        yield from elements_between(m, *[end.call(m, [], node, source) for end in ends])
        return
    if not isinstance(source, Container) or source.type.kind == "tuple":
        raise unsupported(f"a loop over a value of type `{source.type}`")
    if source.type.kind == "class":
        m.std.member("begin").call(m, [source], node)  # refuses if the order is not defined
    count = len(source.items)
    for index in range(count):
        yield m.element(source, source.items[index])
        if len(source.items) != count:
            raise undefined("a container changes its size while a loop runs over it")
