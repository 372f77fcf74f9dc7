"""Braced lists, before the context gives them a type."""

from opspec.cpp.interpreter.convert import changed_in_braces
from opspec.cpp.interpreter.lookup import (
    pack_scopes,
    resolve,
)
from opspec.cpp.interpreter.machine import Machine, handles
from opspec.cpp.interpreter.scopes import Scope
from opspec.cpp.interpreter.values import (
    Braces,
    Number,
    Value,
    parts_of,
)
from opspec.cpp.interpreter.variables import with_writes
from opspec.cpp.syntax.nodes import Node


@handles("braces")
def _braces(m: Machine, node: Node, scope: Scope) -> Value:
    words, elements = node.parts
    if words and (plain := _plain_numbers(m, words, node, scope)):
        return plain
    braces = Braces([], node)
    numbers: dict[int, Value] = {}  # as they were when their turn came
    last_write: dict[Value, int] = {}
    for element in elements.get():
        if element.kind == "designated":
            braces.names.append(element.parts[0])
            element = element.parts[1]
        is_pack = element.kind == "expansion"
        for inner in pack_scopes(m, element.parts, scope) if is_pack else (scope,):
            item, written = with_writes(m, element.parts if is_pack else element, inner)
            if written:
                last_write |= dict.fromkeys(written, len(braces.items))
            if type(item) is Number:
                numbers[len(braces.items)] = item.copy()
            braces.items.append(item)
    if last_write:
        _undo_later_writes(m, braces, numbers, last_write)
    return braces


def _undo_later_writes(
    m: Machine, braces: Braces, numbers: dict[int, Value], last_write: dict[Value, int]
) -> None:
    """An element may change an earlier one, as in `{i, ++i}`. Only numbers can be put back."""
    for index, item in enumerate(braces.items):
        parts = parts_of(item)
        m.spend(len(parts) // 8)
        if any(last_write.get(part, index) > index for part in parts):
            if index not in numbers:
                raise changed_in_braces()
            braces.items[index], braces.has_changed = numbers[index], True


def _plain_numbers(m: Machine, words: list[str], node: Node, scope: Scope) -> Braces | None:
    """A list such as `{ge::DT_FLOAT, ge::DT_FLOAT}`, with each name looked up once."""
    found: dict[str, Number] = {}
    for word in dict.fromkeys(words):
        path = tuple([(part, None) for part in word.split("::")])
        number = resolve(m, path, scope, node.start, required=False)
        if not isinstance(number, Number) or number.value is None:
            return None
        found[word] = number
    m.spend(len(words) // 8 + len(found))
    first, *others = [number.type for number in found.values()]
    uniform = first if all(other is first for other in others) else None
    return Braces([found[word] for word in words], node, uniform)
