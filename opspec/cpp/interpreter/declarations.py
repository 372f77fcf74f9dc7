"""Declarations. Outside a function they only note a name; its meaning waits until it is used."""

import re
from typing import Any, NamedTuple

from opspec.cpp.interpreter import templates
from opspec.cpp.interpreter.classes import Class
from opspec.cpp.interpreter.enums import declare_enum
from opspec.cpp.interpreter.faults import syntax_refusal
from opspec.cpp.interpreter.functions import Overloads
from opspec.cpp.interpreter.lookup import (
    entity_of,
    find,
    resolve,
    template_arguments,
    type_of,
)
from opspec.cpp.interpreter.machine import Machine, Template
from opspec.cpp.interpreter.matching import Declared
from opspec.cpp.interpreter.qualifiers import check_not_forwarded, check_unqualified
from opspec.cpp.interpreter.scopes import Entity, Field, Lazy, Namespace, Scope
from opspec.cpp.interpreter.statics import declare_static
from opspec.cpp.interpreter.types import Type
from opspec.cpp.interpreter.variables import initial_value
from opspec.cpp.interpreter.vexing import is_variable
from opspec.cpp.refusal import invalid, unsupported
from opspec.cpp.syntax.nodes import Node, Variable, is_reference, last_word

Parameters = list[Variable] | None
_NAMED = ("variable", "function", "class", "enum")


class _OutOfLine(NamedTuple):
    node: Node
    scope: Scope
    templates: list[list[Variable]]  # the class's, then the member's own


def declare(
    m: Machine, node: Node, scope: Scope, heads: list[list[Variable]] | None = None
) -> None:
    """`heads` holds the parameters of each `template <...>` before the declaration."""
    kind, parts = node.kind, node.parts
    if kind in ("group", "piece"):
        for member in parts:
            if member.kind in ("broken", "unsupported") and not isinstance(scope, Class):
                _note_broken(m, node if kind == "piece" else member, member, scope)
            declare(m, member, scope, heads)
    elif kind == "template":
        declare(m, parts[1], scope, [*(heads or []), parts[0]])
    elif kind == "namespace":
        _namespace(m, node, scope)
    elif kind == "friend":
        declare(m, parts, scope.namespace(), heads)
    elif kind in _NAMED:
        if kind == "function" and is_variable(m, parts, scope):
            node = Node("variable", node.start, node.end, parts.as_variable)
        _named(m, node, scope, heads or [])
    elif kind == "alias":
        _alias(m, node, scope, heads[-1] if heads else None)
    elif kind == "namespace alias":
        scope.names[parts[0]] = Lazy(lambda: entity_of(m, parts[1], scope))
    elif kind == "using namespace":
        target = entity_of(m, parts, scope, required=False)
        if isinstance(target, Type) and target.scope:
            scope.names |= target.scope.names
        elif isinstance(target, Namespace) and target not in scope.usings:
            scope.usings[target] = node.start
    elif kind == "using":
        _using(m, parts, scope)
    elif kind == "bindings":
        for word in parts[0]:
            scope.names[word] = Lazy(lambda: _bindings(m, node))
    elif kind in ("unbalanced", "over limit") or (kind == "broken" and isinstance(scope, Class)):
        raise syntax_refusal(m, node)


class _Broken(Lazy):
    """A name whose declaration does not parse."""


def _note_broken(m: Machine, declaration: Node, fault: Node, scope: Scope) -> None:
    """Its name must not quietly find an outer variable or another overload."""

    def refuse() -> None:
        raise syntax_refusal(m, fault)

    m.broken.append((declaration, fault))
    head = m.unit.text[declaration.start : min(declaration.end, declaration.start + 300)]
    if declared := re.match(rb"[^(={;]*[\w>][\s*&]+(\w+)\s*[(={[]", head):
        scope.names[declared[1].decode()] = _Broken(refuse, declaration.start)


def _bindings(m: Machine, node: Node) -> None:
    raise unsupported(f"the structured binding {m.quoted(node)} outside a function")


def _namespace(m: Machine, node: Node, scope: Scope) -> None:
    words, is_inline, members = node.parts
    for word in words:
        if not isinstance(inner := scope.names.get(word), Namespace):
            inner = scope.names[word] = Namespace(scope)
        if is_inline:
            scope.usings.setdefault(inner, node.start)
        scope = inner
    declare(m, Node("group", node.start, node.end, members), scope)


def _named(m: Machine, node: Node, scope: Scope, heads: list[list[Variable]]) -> None:
    name: Node = node.parts[0]
    word = last_word(name)
    if isinstance(scope, Namespace):
        m.declarations.append((word, node))
    if word.startswith("operator"):
        m.operators.add(word)
    if len(name.parts) == 1:
        _add(m, node, scope, scope, heads[-1] if heads else None)
        return
    owner: Entity = find(scope, name.parts[0][0], node.start) if name.parts[0][0] else m.globals
    for inner, _ in name.parts[1:-1]:
        owner = owner.member(inner) if isinstance(owner, Namespace) else None
    if isinstance(owner, Namespace):
        _add(m, node, owner, owner, heads[-1] if heads else None)
    else:
        m.out_of_line.setdefault(name.parts[-2][0], []).append(_OutOfLine(node, scope, heads))


def _add(m: Machine, node: Node, owner: Scope, scope: Scope, template: Parameters) -> None:
    """Put a name in `owner`. Names in the declaration are looked up from `scope`."""
    word = last_word(node.parts[0])
    if node.kind == "function":
        if "delete" in node.parts.specifiers or isinstance(owner.names.get(word), _Broken):
            return
        is_constructor = isinstance(owner, Class) and word == owner.name
        overloads = owner.constructors if isinstance(owner, Class) and is_constructor else None
        if not isinstance(overloads := overloads or owner.names.get(word), Overloads):
            overloads = owner.names[word] = Overloads(word, node.start)
        overloads.declarations.append(Declared(node.parts, node, scope, template))
    elif node.kind == "enum":
        declare_enum(m, node, owner)
    elif template is not None:
        if not isinstance(found := owner.names.get(word), _Specializable):
            found = owner.names[word] = _Specializable(word, scope)
        found.add(node, template)
    elif node.kind == "class":
        declared = Class(m, node, scope, lambda made: _fill(m, made))
        owner.names[word] = declared.type
        if not scope.templates() and m.unit.text.find(b"static", node.start, node.end) >= 0:
            m.classes.append(declared)
    elif isinstance(owner, Class) and scope is owner and "static" not in node.parts.specifiers:
        field = owner.names[word] = Field(owner, node.parts, is_reference(node.parts.type))
        owner.fields.append(field)
        owner.mark(node.parts)
    else:
        declare_static(m, node, owner, scope)


def _fill(m: Machine, made: Class) -> None:
    for member in made.node.parts[2].get():
        declare(m, member, made)
    for node, scope, heads in m.out_of_line.get(made.name, ()):
        qualifier = node.parts[0].parts[:-1]
        bare = (*qualifier[:-1], (made.name, None))
        if resolve(m, bare, scope, node.start, False) not in (made.type, made.template or made):
            continue
        inner = Scope(made)
        inner.usings = scope.usings
        if made.template and heads and heads[0]:
            bindings = templates.given(heads[0], made.type.args) or {}
            inner, heads = templates.completed(m, heads[0], bindings, made) or inner, heads[1:]
        elif made.template:
            spelt = template_arguments(m, qualifier[-1][1] or [], scope)
            if tuple(map(templates.plain, spelt)) != made.type.args:
                continue
            heads = heads[1:]
        is_plain = node.kind == "function" and not inner.names
        _add(m, node, made, made if is_plain else inner, heads[-1] if heads else None)


class _Specializable(Template):
    """A class or variable template, with its specializations."""

    def __init__(self, name: str, scope: Scope) -> None:
        super().__init__(name, self._instance)
        self._scope = scope
        self._primary: tuple[Node, list[Variable]] | None = None
        self._special: list[tuple[Node, list[Variable]]] = []
        self._instances: dict[tuple[Any, ...], Lazy] = {}

    def add(self, node: Node, parameters: list[Variable]) -> None:
        if node.parts[0].parts[-1][1] is None:
            self._primary = node, parameters
        else:
            self._special.append((node, parameters))
            self.is_specialized = True

    def _instance(self, m: Machine, arguments: list[Any]) -> Entity:
        found, key = None, tuple(map(templates.plain, arguments))
        if self._primary:
            scope = _bound(m, self.name, self._primary[1], arguments, self._scope)
            found, key = (self._primary[0], scope), templates.arguments_in(scope)
        if key not in self._instances:
            m.spend(50 + 10 * len(self._special))
            matches = [match for each in self._special if (match := self._match(m, *each, key))]
            exact = [match for match in matches if not match[1].names]
            chosen = exact or matches or ([found] if found else [])
            if len(chosen) != 1:
                raise unsupported(f"the choice of a specialization of `{self.name}` here")
            node, scope = chosen[0]
            self._instances[key] = Lazy(lambda: self._make(m, node, scope, key))
        return self._instances[key].force()

    def _match(
        self, m: Machine, node: Node, parameters: list[Variable], key: tuple[Any, ...]
    ) -> tuple[Node, Scope] | None:
        patterns = node.parts[0].parts[-1][1]
        check_unqualified(m, patterns)
        deduction = templates.Deduction(parameters, {})
        if deduction.match_all(patterns, key):
            scope = templates.completed(m, parameters, deduction.bindings, self._scope)
            spelt = (
                tuple(map(templates.plain, template_arguments(m, patterns, scope))) if scope else ()
            )
            if scope and spelt == key:
                return node, scope
        return None

    def _make(self, m: Machine, node: Node, scope: Scope, key: tuple[Any, ...]) -> Entity:
        if node.kind == "variable":
            m.used[node] = None
            return initial_value(m, node.parts, scope, zeroed=True)
        made = Class(m, node, scope, lambda made: _fill(m, made), key)
        made.template = self
        return made.type


def _bound(
    m: Machine, name: str, parameters: list[Variable], arguments: list[Any], parent: Scope
) -> Scope:
    bindings = templates.given(parameters, arguments)
    scope = None if bindings is None else templates.completed(m, parameters, bindings, parent)
    if scope is None:
        raise invalid(f"these are not the template arguments that `{name}` takes")
    return scope


def _alias(m: Machine, node: Node, scope: Scope, template: Parameters) -> None:
    word, target = node.parts

    def aliased(inner: Scope) -> Type:
        if is_reference(target):
            raise unsupported(
                f"`{word}`, an alias for a reference", "write the `&` where it is used"
            )
        check_not_forwarded(m, [target], inner)
        m.used[node] = None
        return type_of(m, target, inner)

    if template is not None:
        scope.names[word] = Template(
            word, lambda m, arguments: aliased(_bound(m, word, template, arguments, scope))
        )
    elif target.kind != "name" or target.parts != ((word, None),):  # `typedef struct A {} A;`
        scope.names[word] = Lazy(lambda: aliased(scope), node.end)


def _using(m: Machine, name: Node, scope: Scope) -> None:
    word = last_word(name)
    owner = resolve(m, name.parts[:-1], scope, name.start, False)
    is_constructor = isinstance(owner, Type) and word in (name.parts[-2][0], owner.name)
    if isinstance(scope, Class) and is_constructor:
        scope.inherits_constructors = True
        return
    owner = owner.scope if isinstance(owner, Type) else owner
    is_own = isinstance(owner, Scope) and owner is not m.std
    if is_own and isinstance(target := owner.member(word), Overloads):
        own = scope.names.get(word)
        scope.names[word] = target.joined([own] if isinstance(own, Overloads) else [])
    else:
        scope.names[word] = Lazy(lambda: entity_of(m, name, scope), name.end)
