"""Operators on values: numbers here, then the program's overloads, then the library's."""

from opspec.cpp.interpreter.convert import convert
from opspec.cpp.interpreter.functions import Overloads, by_arguments
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.numbers import calculate, result_type
from opspec.cpp.interpreter.scopes import Scope
from opspec.cpp.interpreter.types import STRINGS
from opspec.cpp.interpreter.values import Container, Number, Object, Value, element_at, truth
from opspec.cpp.refusal import unsupported
from opspec.cpp.syntax.nodes import Node

_PLAIN = ("int", "float")


def operate(m: Machine, sign: str, args: list[Value], node: Node, scope: Scope) -> Value:
    """A unary or binary operator other than plain assignment."""
    if len(args) == 2 and isinstance(right := args[1], Number):
        left = args[0]
        if isinstance(left, Number):
            plain = left.type.kind in _PLAIN and right.type.kind in _PLAIN
            if not plain and (result := overloaded(m, sign, args, node, scope)):
                return result
            if m.unevaluated and not (left.value and right.value):  # which may divide by zero
                return Number(1, result_type(sign, left.type, right.type))
            return calculate(sign, left, right)
        indexed = sign == "[]" and isinstance(left, Container) and right.type.kind == "int"
        if indexed and left.type.kind in ("list", "array") and not m.unevaluated:
            assert isinstance(left, Container)
            if left.type not in STRINGS:
                return m.element(left, element_at(left.items, right.get()))
    if result := overloaded(m, sign, args, node, scope):
        return result
    if (routine := m.std.member(f"operator{sign}")) is None:
        raise unsupported(f"`{sign}` on `{args[0].type}`")
    value: Value = routine.call(m, args, node)
    return value


def overloaded(m: Machine, sign: str, args: list[Value], node: Node, scope: Scope) -> Value | None:
    """The result of the program's own operator, if it has one for these operands."""
    name, first = f"operator{sign}", args[0]
    if name not in m.operators:
        return None
    if isinstance(first, Object):
        member = first.type.scope.member(name)
        if isinstance(member, Overloads) and member.viable(m, args[1:]):
            return member.call(m, args[1:], node, first)
    if (free := by_arguments(m, name, args, scope, len(m.unit.text))) and free.viable(m, args):
        return free.call(m, args, node)
    return None


def assign(m: Machine, target: Value, value: Value) -> Value:
    if not m.unevaluated:
        fresh = convert(m, value, target.type)
        if value in m.expiring and type(target) is Container and target.type.kind == "list":
            assert isinstance(fresh, Container)
            target.items, target.origin = fresh.items, fresh.origin  # the storage itself moves
        else:
            target.assign(fresh)
        m.note_write(target)
    return target


def compare(m: Machine, sign: str, left: Value, right: Value) -> bool:
    m.spend(1)
    return truth(operate(m, sign, [left, right], m.calls[-1], m.globals))
