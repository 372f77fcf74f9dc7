"""Enums declared in C++."""

from functools import partial
from typing import Any

from opspec.cpp.interpreter.lookup import type_of
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.numbers import as_type
from opspec.cpp.interpreter.scopes import Entity, Lazy, Scope
from opspec.cpp.interpreter.types import INT, LONG, SIZE, UNSIGNED, Type
from opspec.cpp.interpreter.values import Number, whole_number
from opspec.cpp.syntax.nodes import Node, last_word

UNDERLYING = "underlying type"
"""The name under which an enum's scope holds it."""


def declare_enum(m: Machine, node: Node, scope: Scope) -> None:
    name, is_scoped, base, members = node.parts

    def make() -> Type:
        m.used[node] = None
        stored = type_of(m, base, scope) if base else INT
        inner, values, following = Scope(scope), {}, 0
        for word, stated in members:
            if stated:
                number = m.run(stated, inner)
                is_number = isinstance(number, Number) and number.type.kind != "float"
                following = number.get() if is_number else whole_number(number)
            values[word], following = following, following + 1
            if not base and as_type(values[word], stored) != values[word]:
                stored = UNSIGNED if min(values.values()) >= 0 and following <= 2**32 else LONG
            inner.names[word] = Number(values[word], stored)
        kind: Any = "enum class" if is_scoped else "enum"
        type_ = Type(kind, last_word(name), (), stored.bits, stored.signed, inner)
        inner.names = {word: Number(value, type_, type_) for word, value in values.items()}
        is_unsigned = not base and not is_scoped and min(values.values(), default=0) >= 0
        inner.names[UNDERLYING] = (SIZE if stored is LONG else UNSIGNED) if is_unsigned else stored
        return type_

    lazy = scope.names[last_word(name)] = Lazy(make, node.start)
    for word, _ in () if is_scoped else members:
        scope.names[word] = Lazy(partial(_enumerator, lazy, word), node.start)


def _enumerator(enum: Lazy, word: str) -> Entity:
    return enum.force().scope.names[word]
