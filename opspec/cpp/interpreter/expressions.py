"""Expressions, other than calls."""

from typing import Any

from opspec.cpp.interpreter.convert import blank, cast, convert
from opspec.cpp.interpreter.lookup import (
    UnresolvedName,
    entity_of,
    find,
    pack_scopes,
    resolve,
    type_of,
)
from opspec.cpp.interpreter.machine import FunctionValue, Machine, Routine, handles
from opspec.cpp.interpreter.numbers import apply_prefix, calculate, common_type, converted
from opspec.cpp.interpreter.operators import assign, operate, overloaded
from opspec.cpp.interpreter.scopes import Entity, Field, Pack, Scope
from opspec.cpp.interpreter.types import INT, NULL, NUMBERS, SIZE, STRING, STRINGS, Type, pointer_to
from opspec.cpp.interpreter.values import (
    NOTHING,
    Number,
    Object,
    Pointer,
    ReadOnly,
    Text,
    Value,
    address_of,
    boolean,
    truth,
    whole_number,
)
from opspec.cpp.interpreter.variables import variable_type
from opspec.cpp.refusal import Refusal, invalid, undefined, unsupported
from opspec.cpp.syntax.nodes import Node, is_reference, last_word
from opspec.model import float32


@handles("number")
def _number(m: Machine, node: Node, scope: Scope) -> Value:
    value, name = node.parts
    return Number(float32(value) if name == "float" else value, NUMBERS[name], node)


@handles("string")
def _string(m: Machine, node: Node, scope: Scope) -> Value:
    if len(node.parts) > 64:
        m.spend(len(node.parts) // 64)
    return Text(node.parts, node)


@handles("null")
def _null(m: Machine, node: Node, scope: Scope) -> Value:
    return Pointer(NULL, None)


@handles("this")
def _this(m: Machine, node: Node, scope: Scope) -> Value:
    return address_of(this_in(scope))


def this_in(scope: Scope) -> Value:
    this: Value | None = find(scope, "this", 0)
    if this is None:
        raise invalid("a member is used where there is no object")
    return this


@handles("name")
def _name(m: Machine, node: Node, scope: Scope) -> Value:
    entity = resolve(m, node.parts, scope, node.start)
    if isinstance(entity, Value):
        return entity.copy() if type(entity) is ReadOnly else entity
    return value_of(m, entity, node, this_in(scope) if isinstance(entity, Field) else NOTHING)


def value_of(m: Machine, entity: Entity, name: Node, this: Value) -> Value:
    if isinstance(entity, Value):
        return entity
    if isinstance(entity, Field) and m.unevaluated and not isinstance(this, Object):
        return blank(m, variable_type(m, entity.variable, entity.owner))
    if isinstance(entity, Field) and isinstance(this, Object):
        if entity not in this.fields:
            variable_type(m, entity.variable, entity.owner)  # an unknown type is the better cause
            raise undefined(f"{m.quoted(name)} is used before it is initialized")
        return this.fields[entity]
    if isinstance(entity, Routine):
        if len(name.parts) == 1 and not entity.can_be_named:
            raise UnresolvedName(last_word(name), [])
        if name.parts[-1][1] is not None:
            raise unsupported(f"{m.quoted(name)} as a value", "call it from a lambda")
        return FunctionValue(entity)
    raise invalid(f"{m.quoted(name)} is used as a value, and is not one")


@handles("unary")
def _unary(m: Machine, node: Node, scope: Scope) -> Value:
    sign, operand = node.parts
    if sign == "&":
        return _address(m, node, scope)
    return unary(m, sign, m.run(operand, scope), node, scope)


def _address(m: Machine, node: Node, scope: Scope) -> Value:
    operand = node.parts[1]
    if operand.kind == "name" and len(operand.parts) > 1:
        member = entity_of(m, operand, scope)
        if isinstance(member, Field) or (isinstance(member, Routine) and member.needs_object(m)):
            raise unsupported(f"the pointer to a member {m.quoted(node)}", "use a lambda")
    if operand.kind != "binary" or operand.parts[0] != "[]":
        return unary(m, "&", m.run(operand, scope), node, scope)
    # `&a[i]` can be moved along the array, and may stand just past its end.
    whole, index = (m.run(part, scope) for part in operand.parts[1:])
    if whole.type.kind in ("list", "array") and whole.type not in STRINGS:
        return Pointer(pointer_to(whole.type.element), whole.items, whole_number(index))
    return unary(m, "&", operate(m, "[]", [whole, index], operand, scope), node, scope)


def unary(m: Machine, sign: str, value: Value, node: Node, scope: Scope) -> Value:
    if value.type.kind not in ("int", "float"):
        if result := overloaded(m, sign, [value], node, scope):
            return result
        if isinstance(value, FunctionValue) and sign != "!":
            return value
    if sign == "!":
        return boolean(not truth(value))
    if sign == "&":
        return address_of(value)
    if isinstance(value, Number) and sign != "*":
        return apply_prefix(sign, value)
    if sign == "*" and isinstance(value, Pointer) and not m.unevaluated:
        return m.element(value, value.target())
    return operate(m, sign, [value], node, scope)


@handles("binary")
def _binary(m: Machine, node: Node, scope: Scope) -> Value:
    sign, left, right = node.parts
    if sign == "/" and left.kind == right.kind == "sizeof":
        whole, part = _sized(m, left, scope), _sized(m, right, scope)
        if isinstance(whole, Type) and whole.kind == "array" and whole.element == part:
            return Number(whole.args[1], SIZE)  # whatever the size of an element
    if left.kind == "name" and sign in "+-*&":
        first = entity_of(m, left, scope)
        if isinstance(first, Type):  # `(T)-x` is a cast after all
            if right.kind == "binary":
                raise unsupported(f"the cast in {m.quoted(node)}", "use static_cast")
            return cast(m, unary(m, sign, m.run(right, scope), node, scope), first)
        if not isinstance(first, Value):
            first = m.run(left, scope)
    else:
        first = m.run(left, scope)
    return operate(m, sign, [first, m.run(right, scope)], node, scope)


@handles("logical")
def _logical(m: Machine, node: Node, scope: Scope) -> Any:
    sign, left, right = node.parts
    return _short_circuit(m, sign, [(left, scope), (right, scope)])


def _short_circuit(m: Machine, sign: str, operands: list[tuple[Node, Scope]]) -> Value:
    value = NOTHING
    for operand, scope in operands:
        value = m.run(operand, scope)
        if sign != "," and truth(value) == (sign == "||"):
            return boolean(sign == "||")
    return value if sign == "," else boolean(sign == "&&")


@handles("fold")
def _fold(m: Machine, node: Node, scope: Scope) -> Value:
    sign, left, right = node.parts
    from_right = left is not None and any(
        isinstance(find(scope, word, node.start), Pack) for word in m.words(left)
    )
    pattern, initial = (left, right) if from_right else (right, left)
    if pattern is None:
        raise invalid(f"{m.quoted(node)} names no parameter pack")
    operands = [(pattern, inner) for inner in pack_scopes(m, pattern, scope)]
    if initial:
        operands.insert(len(operands) if from_right else 0, (initial, scope))
    if sign in (",", "&&", "||"):
        return _short_circuit(m, sign, operands)
    if not operands:
        raise invalid(f"an empty pack cannot be folded with `{sign}`")
    values = [m.run(operand, inner) for operand, inner in operands]
    result: Value = values.pop(-1 if from_right else 0)
    for value in reversed(values) if from_right else values:
        result = operate(m, sign, [value, result] if from_right else [result, value], node, scope)
    return result


@handles("assignment")
def _assignment(m: Machine, node: Node, scope: Scope) -> Value:
    sign, left, right = node.parts
    value: Value = m.run(right, scope)
    if type(value) is Number:
        value = value.copy()  # the left side may change it
    target: Value = m.run(left, scope)
    if not isinstance(target, Number) or target.type.kind not in ("int", "float"):
        if result := overloaded(m, f"{sign}=", [target, value], node, scope):
            return result
        if sign and not isinstance(target, Number | Pointer | Text):
            return operate(m, f"{sign}=", [target, value], node, scope)
    if sign:
        value = operate(m, sign, [target, value], node, scope)
    return assign(m, target, value)


@handles("update")
def _update(m: Machine, node: Node, scope: Scope) -> Value:
    sign, operand, is_postfix = node.parts
    target: Value = m.run(operand, scope)
    one = Number(1, INT)
    if target.type.kind not in ("int", "float", "pointer"):
        if result := overloaded(m, sign * 2, [target, one][: 1 + is_postfix], node, scope):
            return result
        raise invalid(f"`{sign * 2}` does not apply to `{target.type}`")
    before = target.copy() if is_postfix else target
    if isinstance(target, Number):
        assign(m, target, calculate(sign, target, one))
    else:
        assign(m, target, operate(m, sign, [target, one], node, scope))
    return before


@handles("choice")
def _choice(m: Machine, node: Node, scope: Scope) -> Value:
    """The branch that is not taken still has a say in the type."""
    test, taken, other = node.parts
    if not truth(m.run(test, scope)):
        taken, other = other, taken
    value: Value = m.run(taken, scope)
    if value.type.kind in ("int", "float") or (
        value.type.kind == "enum" and other.kind == "number"
    ):
        assert isinstance(value, Number)
        type_ = unevaluated(m, other, scope).type
        if type_ is not value.type and type_.bits:
            return converted(value, common_type(value.type, type_))
    elif isinstance(value, Text) and other.kind != "string":
        try:
            type_ = unevaluated(m, other, scope).type
            return convert(m, value, type_) if type_ in STRINGS else value
        except Refusal:
            m.spend(0)  # either type gives the same text
    return value


def unevaluated(m: Machine, node: Node, scope: Scope) -> Value:
    """Some value of an expression's type, with none of its effects."""
    before, m.unevaluated = m.unevaluated, True
    try:
        value: Value = m.run(node, scope)
    finally:
        m.unevaluated = before
    return value


@handles("cast")
def _cast(m: Machine, node: Node, scope: Scope) -> Value:
    target, operand = node.parts
    return cast(m, m.run(operand, scope), type_of(m, target, scope), is_reference(target))


@handles("decltype")
def _decltype(m: Machine, node: Node, scope: Scope) -> Type:
    return unevaluated(m, node.parts, scope).type


@handles("sizeof")
def _sizeof(m: Machine, node: Node, scope: Scope) -> Value:
    sized = _sized(m, node, scope)
    return Number(_size_of(sized) if isinstance(sized, Type) else sized, SIZE)


def _sized(m: Machine, node: Node, scope: Scope) -> Type | int:
    """The type that a `sizeof` measures, or else its result."""
    operand = node.parts
    entity: Entity = None
    if operand.kind == "name":
        entity = find(scope, f"{last_word(operand)}...", 0) or entity_of(m, operand, scope)
    if isinstance(entity, Pack):
        return len(entity)
    if operand.kind == "string":
        return len(operand.parts) + 1
    if not isinstance(entity, Type):
        entity = unevaluated(m, operand, scope)
    return entity if isinstance(entity, Type) else entity.type


def _size_of(type_: Type) -> int:
    if type_.bits:
        return type_.bits // 8
    if type_.kind == "array" and type_.args[1]:
        return int(type_.args[1]) * _size_of(type_.element)
    if type_.name == "*":
        return 8
    if type_ == STRING or type_.name == "vector":
        return 32 if type_ == STRING else 24
    raise unsupported(f"`sizeof` for `{type_}`", "count an array's elements with std::size")
