"""Calls, member access and lambdas."""

from typing import Any

from opspec.cpp.interpreter.convert import bind, cast
from opspec.cpp.interpreter.expressions import this_in, unary, value_of
from opspec.cpp.interpreter.functions import (
    Closure,
    Overloads,
    by_arguments,
    call_value,
    class_around,
    invoke,
    overrider,
)
from opspec.cpp.interpreter.host import HostMethod
from opspec.cpp.interpreter.lookup import (
    UnresolvedName,
    entity_of,
    find,
    resolve,
    template_arguments,
    type_of,
)
from opspec.cpp.interpreter.machine import (
    ClassScope,
    FunctionValue,
    Machine,
    Routine,
    Template,
    handles,
)
from opspec.cpp.interpreter.matching import Declared
from opspec.cpp.interpreter.scopes import Entity, Field, Lazy, Namespace, Pack, Scope
from opspec.cpp.interpreter.types import AUTO, Type
from opspec.cpp.interpreter.values import Container, Object, Value
from opspec.cpp.interpreter.variables import arguments, constructed
from opspec.cpp.refusal import invalid, unsupported
from opspec.cpp.syntax.nodes import Node, is_reference, last_word

_CASTS = ("static_cast", "const_cast", "dynamic_cast")


def _owner(m: Machine, node: Node, scope: Scope) -> Value:
    """The object before the `.` or `->`."""
    operand, _, is_arrow = node.parts
    if is_arrow and operand.kind == "this":
        return this_in(scope)
    owner: Value = m.run(operand, scope)
    return unary(m, "*", owner, node, scope) if is_arrow else owner


def _member_of(m: Machine, owner: Value, name: Node) -> Entity:
    word, members = last_word(name), owner.type.scope
    if isinstance(owner, Container) or not isinstance(members, ClassScope):
        if entity := m.std.member(f".{word}"):
            return entity
        raise unsupported(f"the member `{word}` of `{owner.type}`")
    if len(name.parts) > 1:
        return resolve(m, name.parts, members, name.start)
    if (entity := members.member(word)) is None:
        refusal = UnresolvedName(word, members.known_names())
        refusal.message = f"`{owner.type}` has no member `{word}`"
        raise refusal
    return m.force(entity) if isinstance(entity, Lazy) else entity


@handles("member")
def _member(m: Machine, node: Node, scope: Scope) -> Value:
    owner, name = _owner(m, node, scope), node.parts[1]
    word = last_word(name)
    if isinstance(owner, Container) and owner.type.name == "pair" and word in ("first", "second"):
        part: Value = owner.items[word == "second"]
        return part
    entity = _member_of(m, owner, name)
    if isinstance(entity, Routine):
        raise invalid(f"the member function `{word}` is named, but not called")
    return value_of(m, entity, name, owner)


@handles("call")
def _call(m: Machine, node: Node, scope: Scope) -> Value:
    callee, argument_nodes = node.parts
    this: Value | None = None
    if callee.kind == "member":
        this, name = _owner(m, callee, scope), callee.parts[1]
        is_part = this.type.name == "pair" and last_word(name) in ("first", "second")
        entity = _member(m, callee, scope) if is_part else _member_of(m, this, name)
    elif callee.kind == "name":
        name = callee
        if last_word(name) in _CASTS and name.parts[-1][1] and len(argument_nodes) == 1:
            target = name.parts[-1][1][0]
            value = m.run(argument_nodes[0], scope)
            return cast(m, value, type_of(m, target, scope), is_reference(target))
        entity = entity_of(m, name, scope, required=len(name.parts) > 1)
    else:
        name, entity = callee, m.run(callee, scope)
    if type(entity) is HostMethod:
        return entity.call_on(m, this or this_in(scope), node, scope)
    args = arguments(m, argument_nodes, scope)
    if callee.kind == "name" and len(name.parts) == 1:
        entity = _with_argument_lookup(m, entity, name, args, scope)
    if isinstance(entity, Field):
        entity = value_of(m, entity, name, this or this_in(scope))
    if isinstance(entity, Routine):
        return _call_routine(m, entity, name, args, node, this, scope)
    if isinstance(entity, Type | Template):
        return constructed(m, type_of(m, name, scope), args, argument_nodes)
    if not isinstance(entity, Value):
        raise invalid(f"{m.quoted(name)} is called, and is not a function")
    return call_value(m, entity, args, node)


def _with_argument_lookup(
    m: Machine, entity: Entity, name: Node, args: list[Value], scope: Scope
) -> Entity:
    is_free = type(entity) is Overloads and isinstance(entity.declarations[0].scope, Namespace)
    if entity is None or is_free:
        entity = by_arguments(m, last_word(name), args, scope, name.start) or entity
    return entity_of(m, name, scope) if entity is None else entity


def _call_routine(
    m: Machine,
    routine: Routine,
    name: Node,
    args: list[Value],
    node: Node,
    this: Value | None,
    scope: Scope,
) -> Value:
    spelt = name.parts[-1][1]
    # The type given to std::forward is often a reference, and changes no value.
    is_forward = routine.name == "forward" and not isinstance(routine, Overloads)
    explicit = template_arguments(m, spelt, scope) if spelt and not is_forward else ()
    if not isinstance(routine, Overloads):
        if routine.name == "move" and len(args) == 1 and not m.unevaluated:
            _expire(m, args[0], node.parts[1][0], scope)
        return routine.call(m, args, node, this, explicit)
    choice = routine.seen_from(m, name.start, args).choose(m, args, explicit)
    if class_around(choice) is None or "static" in choice.declared.function.specifiers:
        return invoke(m, choice, args, node, None)
    this = this or this_in(scope)
    if isinstance(this, Object) and len(name.parts) == 1:
        choice = overrider(m, choice, this)
    return invoke(m, choice, args, node, this)


def _expire(m: Machine, value: Value, operand: Node, scope: Scope) -> None:
    """After std::move, the first copy of a container empties it, unless it is a constant."""
    while operand.kind == "member" or (operand.kind == "binary" and operand.parts[0] == "[]"):
        operand = operand.parts[operand.kind == "binary"]
    is_named = operand.kind == "name" and len(operand.parts) == 1
    variable = scope.declaration(last_word(operand)) if is_named else None
    if variable and not variable.is_constant:
        m.expiring.append(value)


@handles("lambda")
def _lambda(m: Machine, node: Node, scope: Scope) -> Value:
    default, captures, function, template = node.parts
    outer = scope
    usings: dict[Scope, int] = {}
    while outer.parent is not None and not isinstance(outer, Namespace | ClassScope):
        outer, usings = outer.parent, outer.usings | usings
    captured = Scope(outer)
    captured.usings = usings
    stated = {word for word, _, _ in captures}
    by_value = []
    words = m.words(node) | {"this"}
    m.spend(len(words))
    block: Scope | None = scope
    while block is not None and block is not outer:
        for word, entity in block.names.items():
            if word.rpartition(" ")[2] not in words or word in captured.names:
                continue
            if default == "=" and word != "this" and word not in stated:
                if isinstance(entity, Value):
                    by_value.append(word)
                entity = _copied(m, entity)
            captured.names[word] = entity
        block = block.parent
    for word, by_reference, value in captures:
        if isinstance(entity := find(scope, word, node.start), Pack) and value.kind == "name":
            captured.names[word] = entity if by_reference else _copied(m, entity)
            continue
        given = m.run(value, scope)
        is_array = given.type.name == "[]" and not by_reference
        captured.names[word] = m.copy(given) if is_array else bind(m, given, AUTO, by_reference)
        by_value += [] if by_reference else [word]
    return FunctionValue(Closure(Declared(function, node, captured, template or None), by_value))


def _copied(m: Machine, entity: Any) -> Any:
    if isinstance(entity, Pack):
        return Pack(_copied(m, each) for each in entity)
    return m.copy(entity) if isinstance(entity, Value) else entity
