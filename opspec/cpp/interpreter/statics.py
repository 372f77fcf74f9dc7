"""Variables that outlive a call: globals, static members and static locals."""

from collections.abc import Iterator
from contextlib import suppress

from opspec.cpp.interpreter.lookup import UnresolvedName
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.scopes import Entity, Lazy, Namespace, Pack, Scope
from opspec.cpp.interpreter.templates import arguments_in
from opspec.cpp.interpreter.types import Type
from opspec.cpp.interpreter.values import Value
from opspec.cpp.interpreter.variables import initial_value
from opspec.cpp.refusal import Refusal
from opspec.cpp.syntax.nodes import Node, Variable, innermost

RESERVED = "__opspec"
"""Starts the names of variables that the host evaluates itself."""


def declare_static(m: Machine, node: Node, owner: Scope, scope: Scope) -> None:
    variable: Variable = node.parts
    word, earlier = variable.word, owner.names.get(variable.word)
    only_declared = variable.value is None and (
        "extern" in variable.specifiers
        or (
            not isinstance(owner, Namespace)
            and scope is owner
            and "inline" not in variable.specifiers
        )
    )
    # `constexpr int A::k;` repeats a definition that the class has already given.
    repeats = variable.value is None and "constexpr" in variable.specifiers
    if earlier is not None and (only_declared or repeats):
        return

    def make() -> Entity:
        if only_declared:
            refusal = UnresolvedName(word, [])
            refusal.message = f"`{word}` is declared, but its value is not in this file"
            raise refusal
        lazy.entity = _value(m, node, scope)
        if not variable.is_constant:
            _schedule_initializers(m, node, word)
        _run_due(m)
        return lazy.entity

    lazy = owner.names[word] = Lazy(make, getattr(earlier, "position", node.start))
    owner.mark(variable)
    if not only_declared and not owner.templates():
        m.initializers.append((node, lazy))


def static_local(m: Machine, node: Node, scope: Scope) -> Lazy:
    """One for each instance of the templates and generic lambdas around it."""
    key = ("static", node.start, *map(arguments_in, scope.templates()), *_auto_types(scope))
    if (lazy := m.cache.get(key)) is None:
        lazy = m.cache[key] = Lazy(lambda: _value(m, node, scope))
        lazy.force()
        if not node.parts.is_constant:
            _schedule_initializers(m, node, "")
            _run_due(m)
    return lazy


def _auto_types(scope: Scope | None) -> Iterator[Type]:
    """Those of the packs and `auto` variables in sight, such as a lambda's parameters."""
    while type(scope) is Scope:
        for word, entity in scope.names.items():
            variable = scope.names.get(f"declared {word}")
            if isinstance(entity, Pack):
                yield from [each.type for each in entity if isinstance(each, Value)]
            elif isinstance(entity, Value) and variable and _is_auto(variable.type):
                yield entity.type
        scope = scope.parent


def _is_auto(node: Node | None) -> bool:
    return node is not None and innermost(node).parts == (("auto", None),)


def _value(m: Machine, node: Node, scope: Scope) -> Value:
    m.used[node] = None
    unevaluated, m.unevaluated = m.unevaluated, False
    try:
        return initial_value(m, node.parts, scope, zeroed=True)
    except Refusal as refusal:
        refusal.span = refusal.span or m.span(node)
        raise
    finally:
        m.unevaluated = unevaluated


def _schedule_initializers(m: Machine, node: Node, word: str) -> None:
    """In a real program all globals are initialized first, which may change this variable."""
    reaching = {word} | {
        name for name, other in m.declarations if other.start <= node.start < other.end
    }
    pending = [(name, m.words(other)) for name, other in m.declarations]
    while found := {name for name, words in pending if name not in reaching and words & reaching}:
        m.spend(len(pending) // 16)
        reaching |= found
    for declared in m.classes:
        with suppress(Refusal):  # a class's fault waits for its use
            declared.bases()  # which declares its static members
    due = set(m.due)
    for other, lazy in m.initializers:
        variable: Variable = other.parts
        mentioned = [m.words(part) for part in (variable.type, variable.value) if part]
        is_due = variable.word in reaching or any(words & reaching for words in mentioned)
        if is_due and lazy.entity is None and not variable.word.startswith(RESERVED):
            due.add(lazy)
    m.due = [lazy for _, lazy in sorted(m.initializers, key=lambda e: -e[0].start) if lazy in due]


def _run_due(m: Machine) -> None:
    """One that is under way holds back the later ones, and runs them when it ends."""
    while m.due and (m.due[-1].entity is not None or m.due[-1].is_untouched):
        if m.due[-1].is_untouched:
            m.due[-1].force()
        else:
            m.due.pop()
