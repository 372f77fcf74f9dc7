"""Variables that outlive a call: globals, static members and static locals."""

from opspec.cpp.interpreter.lookup import UnresolvedName
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.scopes import Entity, Lazy, Namespace, Scope, TemplateScope
from opspec.cpp.interpreter.templates import arguments_in
from opspec.cpp.interpreter.values import Value
from opspec.cpp.interpreter.variables import initial_value
from opspec.cpp.refusal import Refusal
from opspec.cpp.syntax.nodes import Node, Variable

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
            _run_initializers_that_reach(m, node, word)
        return lazy.entity

    lazy = owner.names[word] = Lazy(make, getattr(earlier, "position", node.start))
    owner.mark(variable)
    if isinstance(owner, Namespace) and not only_declared:
        m.initializers.append((node, lazy))


def static_local(m: Machine, node: Node, scope: Scope) -> Lazy:
    """One for each instance of the templates around it."""
    key: list[object] = ["static", node.start]
    outer: Scope | None = scope
    while outer is not None:
        if isinstance(outer, TemplateScope):
            key.append(arguments_in(outer))
        outer = outer.parent
    if (lazy := m.cache.get(tuple(key))) is None:
        lazy = m.cache[tuple(key)] = Lazy(lambda: _value(m, node, scope))
        lazy.force()
        if not node.parts.is_constant:
            _run_initializers_that_reach(m, node, "")
    return lazy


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


def _run_initializers_that_reach(m: Machine, node: Node, word: str) -> None:
    """In a real program all globals are initialized first, which may change this variable."""
    reaching = {word} | {
        name for name, other in m.declarations if other.start <= node.start < other.end
    }
    pending = [(name, m.words(other)) for name, other in m.declarations]
    while found := {name for name, words in pending if name not in reaching and words & reaching}:
        m.spend(len(pending) // 16)
        reaching |= found
    for other, lazy in m.initializers:
        name = other.parts.word
        if name in reaching and lazy.is_untouched and not name.startswith(RESERVED):
            lazy.force()
