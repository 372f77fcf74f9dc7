"""Starting a machine."""

import gc
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from opspec.cpp.interpreter import braces, calls, statements  # noqa: F401  (they fill in the handlers)
from opspec.cpp.interpreter.declarations import declare
from opspec.cpp.interpreter.machine import MAX_CALL_DEPTH, Machine
from opspec.cpp.interpreter.scopes import Entity, Namespace
from opspec.cpp.interpreter.standard import standard
from opspec.cpp.interpreter.values import Value
from opspec.cpp.refusal import too_deep
from opspec.cpp.syntax.nodes import Node
from opspec.cpp.syntax.parse import parse_expression, parse_unit
from opspec.cpp.unit import CLOSING, OPENING, Unit, unit_of

Namespaces = Mapping[str, Mapping[str, Entity]]
"""What the host declares, by namespace."""

_PYTHON_FRAMES = MAX_CALL_DEPTH * 24


@contextmanager
def deep_stack() -> Iterator[None]:
    """Room for the deepest calls that are allowed, and a refusal for anything nested further."""
    before, collecting = sys.getrecursionlimit(), gc.isenabled()
    gc.disable()  # it would go over the growing tree again and again
    sys.setrecursionlimit(max(before, _PYTHON_FRAMES))
    try:
        yield
    except RecursionError:
        raise too_deep() from None
    finally:
        sys.setrecursionlimit(before)
        if collecting:
            gc.enable()


def empty_machine(unit: Unit, supplied: Namespaces) -> Machine:
    m = Machine(unit, standard)
    for name, members in supplied.items():
        m.globals.names[name] = namespace = Namespace(m.globals, members.get)
        namespace.names.update(members)
    return m


def start(unit: Unit, supplied: Namespaces) -> Machine:
    """A machine that knows a unit's declarations, and has evaluated none."""
    m = empty_machine(unit, supplied)
    declare(m, Node("group", 0, len(unit.text), parse_unit(unit.text)), m.globals)
    return m


def evaluate_alone(code: bytes, supplied: Namespaces | None = None, inside: str = "") -> Value:
    """An expression that needs no declarations, as seen from one of the supplied namespaces."""
    unit = unit_of(code)
    m = empty_machine(unit, supplied or {})
    node = parse_expression(unit.text, len(OPENING), len(unit.text) - len(CLOSING))
    value: Value = m.run(node, m.globals.names.get(inside, m.globals))
    return value
