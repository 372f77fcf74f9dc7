"""Telling `T x(a, b);` the variable from `T x(A, B);` the function, which takes name lookup."""

from opspec.cpp.interpreter.lookup import entity_of
from opspec.cpp.interpreter.machine import Machine, Routine
from opspec.cpp.interpreter.scopes import Field, Scope
from opspec.cpp.interpreter.values import Value
from opspec.cpp.refusal import Refusal
from opspec.cpp.syntax.nodes import Function, Node


def is_variable(m: Machine, function: Function, scope: Scope) -> bool:
    """Whether `T x(a, b);` declares a variable: it does unless `a` and `b` are types."""
    if function.as_variable is None:
        return False
    for parameter in function.parameters:
        root = parameter.type
        while root is not None and root.kind != "name":
            if root.kind == "signature":
                return True  # as in `x(size_t(n), y)`
            if root.kind not in ("array", "pointer", "reference"):
                return False
            root = root.parts[0] if root.kind == "array" else root.parts
        if root is not None and _names_value(m, root, scope):
            return True
    # Names that are not found at all are better reported as a variable's arguments.
    return all(
        p.type and p.type.kind == "name" and not p.name for p in function.parameters
    ) and any(p.type and not _is_known(m, p.type, scope) for p in function.parameters)


def _names_value(m: Machine, name: Node, scope: Scope) -> bool:
    try:
        return isinstance(entity_of(m, name, scope, False), Value | Routine | Field)
    except Refusal:
        return True


def _is_known(m: Machine, name: Node, scope: Scope) -> bool:
    return entity_of(m, name, scope, False) is not None
