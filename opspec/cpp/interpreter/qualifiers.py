"""Types record neither `const` nor `&`, so what depends on them is refused."""

from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.scopes import Scope, TemplateScope
from opspec.cpp.refusal import Refusal, unsupported
from opspec.cpp.syntax.nodes import Node, Variable, innermost, is_reference, last_word


def check_unqualified(m: Machine, types: list[Node]) -> None:
    """For types that are about to be compared."""
    for node in types:
        before = m.unit.text[max(node.start - 64, 0) : node.start].split()[-1:]
        after = m.unit.text[node.end : node.end + 64].lstrip()
        is_const = b"".join(before).endswith(b"const") or after.startswith(b"const")
        if node.kind == "decltype" or (node.kind == "name" and is_const):
            raise _maybe_qualified(m, node)


def check_not_forwarded(m: Machine, types: list[Node], scope: Scope) -> None:
    """The `T` of a parameter `T&&` is a reference if the argument is a variable."""
    for template in scope.templates():
        for node in types if template.maybe_reference else ():
            bare = node.parts if node.kind == "expansion" else node
            if bare.kind == "name" and bare.parts[0][0] in template.maybe_reference:
                raise _maybe_qualified(m, node)


def check_not_deduced_const(m: Machine, types: list[Node], scope: Scope) -> None:
    """The `T` of a parameter `T&` or `T*` is `const` if the argument is."""
    for template in scope.templates():
        for node in types:
            words = m.words(node)
            is_stripped = any(w.startswith(("decay", "remove_cv", "remove_const")) for w in words)
            if words & template.maybe_const and not is_stripped:
                raise _maybe_qualified(m, node)


def _maybe_qualified(m: Machine, node: Node) -> Refusal:
    return unsupported(f"whether {m.quoted(node)} is `const` or a reference", "use std::decay_t")


def note_lost_qualifiers(
    m: Machine, scope: TemplateScope, parameters: list[Variable], deduced: set[str]
) -> None:
    for parameter in parameters:
        node = parameter.type
        if node is None or node.kind not in ("reference", "pointer") or parameter.is_constant:
            continue
        if (bare := innermost(node)).kind == "name" and last_word(bare) in deduced:
            scope.maybe_const.add(last_word(bare))
            if reference_sign(m, parameter) == "&&":
                scope.maybe_reference.add(last_word(bare))


def reference_sign(m: Machine, parameter: Variable) -> str:
    """`&` or `&&` for a reference that is not `const`, and so does not bind to every argument."""
    node = parameter.type
    if node is None or not is_reference(node) or parameter.is_constant:
        return ""
    return "&&" if m.unit.text.startswith(b"&&", node.start) else "&"
