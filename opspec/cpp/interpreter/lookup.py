"""Name lookup, and the types that names and declarators stand for."""

from typing import Any

from opspec.cpp.interpreter.faults import syntax_refusal
from opspec.cpp.interpreter.machine import ClassScope, Machine, Routine, Template, handles
from opspec.cpp.interpreter.qualifiers import (
    check_not_deduced_const,
    check_not_forwarded,
    check_unqualified,
)
from opspec.cpp.interpreter.scopes import Entity, Lazy, Namespace, Pack, Scope, opened
from opspec.cpp.interpreter.types import Type, array_of, check_size, pointer_to
from opspec.cpp.interpreter.values import Number, Value, whole_number
from opspec.cpp.refusal import Refusal, invalid, unsupported
from opspec.cpp.syntax.names import parameters
from opspec.cpp.syntax.nodes import Node, Path
from opspec.cpp.syntax.parse import parse_expression
from opspec.rules.cpp import UNRESOLVED_NAME


class UnresolvedName(Refusal):
    def __init__(self, name: str, known: list[str]) -> None:
        super().__init__(UNRESOLVED_NAME, f"`{name}` is not defined", "")
        self.name = name
        self.known = known  # the names that it might be a slip for


def find(scope: Scope | None, word: str, position: int) -> Entity:
    """What an unqualified name stands for at some place in the text, or None."""
    usings: dict[Scope, int] = {}
    last_resort = None
    while scope is not None:
        entity = scope.member(word)
        if scope.usings:
            usings = scope.usings | usings
        if usings and type(scope) is Namespace:
            # What a using-directive opens appears in the namespace that encloses both.
            visible = [other for other in opened(usings, position) if scope.encloses(other)]
            entity = _merged([entity, *[other.member(word) for other in visible]])
        if entity is not None:
            if type(scope) is Namespace:
                if getattr(entity, "position", 0) <= position:
                    return entity
            elif not scope.has_from_dependent_base(word):
                return entity
            last_resort = last_resort or entity
        scope = scope.parent
    return last_resort


def find_in(scope: Scope, word: str, position: int) -> Entity:
    entity = scope.member(word)
    if entity is None and scope.usings:
        return _merged([other.member(word) for other in opened(scope.usings, position)])
    return entity


def _merged(entities: list[Entity]) -> Entity:
    found = [entity for entity in entities if entity is not None]
    overloaded = [entity for entity in found if hasattr(entity, "joined")]
    if len(overloaded) > 1:
        return overloaded[0].joined(overloaded[1:])
    return found[0] if found else None


def resolve(m: Machine, path: Path, scope: Scope, position: int, required: bool = True) -> Entity:
    """What a name stands for. A function's template arguments are left to its call."""
    entity: Entity = None
    owner: Scope | None = None
    for index, (word, arguments) in enumerate(path):
        if index:
            owner = _as_scope(entity)
            entity = find_in(owner, word, position) if owner else _of_library_type(m, entity, word)
            if entity is None and owner is m.globals:
                entity = find(owner, word, position)
        elif word == "decltype" and arguments:
            entity = m.run(arguments[0], scope)
            continue
        else:
            entity = find(scope, word, position) if word else m.globals
        if isinstance(entity, Lazy):
            entity = m.force(entity)
        if entity is None:
            if required:
                raise _not_found(m, path, index, owner or scope)
            return None
        if arguments and not word.startswith(("forward", "decay", "remove_reference")):
            check_not_forwarded(m, arguments, scope)
        if arguments is not None and not isinstance(entity, Routine):
            if word in ("is_same", "is_same_v") or getattr(entity, "is_specialized", False):
                check_not_deduced_const(m, arguments, scope)
            if word in ("is_same", "is_same_v"):
                check_unqualified(m, arguments)
            entity = _instantiated(m, entity, word, template_arguments(m, arguments, scope))
    return entity


def _as_scope(entity: Entity) -> Scope | None:
    found = entity.scope if isinstance(entity, Type) else entity
    return found if isinstance(found, Scope) else None


def _of_library_type(m: Machine, owner: Entity, word: str) -> Entity:
    """Such as `std::string::npos`."""
    getter = m.std.member(f"::{word}") if isinstance(owner, Type) else None
    return getter(owner) if getter else None


def _instantiated(m: Machine, entity: Entity, word: str, arguments: list[Any]) -> Entity:
    if isinstance(entity, Type) and isinstance(entity.scope, ClassScope):
        entity = getattr(entity.scope, "template", None)  # a class template's own name, inside it
    if not isinstance(entity, Template):
        raise unsupported(
            f"`{word} < ... >` here, since `{word}` is not a template",
            "if these are comparisons, put each in parentheses",
        )
    return entity.instantiate(m, arguments)


def _not_found(m: Machine, path: Path, index: int, scope: Scope) -> Refusal:
    name, word = "::".join(word for word, _ in path), path[index][0]
    if path[0][0] in ("std", "reinterpret_cast", "typeid") or (index and scope is m.std):
        return unsupported(f"`{name}`")
    for declaration, fault in m.broken:
        if word in m.words(declaration):
            return syntax_refusal(m, fault)
    known = list(scope.names)
    while not index and scope.parent:
        scope = scope.parent
        known += scope.names
    prefix = "".join(f"{word}::" for word, _ in path[:index])
    return UnresolvedName(name, [prefix + word for word in known if word.isidentifier()])


def entity_of(m: Machine, node: Node, scope: Scope, required: bool = True) -> Entity:
    """For a node that could be a type or an expression."""
    if node.kind != "name":
        return m.run(node, scope)
    try:
        return resolve(m, node.parts, scope, node.start, required)
    except Refusal as refusal:
        refusal.span = refusal.span or m.span(node)
        raise


def type_of(m: Machine, node: Node, scope: Scope) -> Type:
    entity = entity_of(m, node, scope)
    if isinstance(entity, Type):
        return entity
    if isinstance(entity, Template):
        return Type("deduced", entity.name, scope=entity)
    refusal = invalid(f"{m.quoted(node)} is not a type")
    refusal.span = m.span(node)
    raise refusal


def template_arguments(m: Machine, nodes: list[Node], scope: Scope) -> list[Any]:
    arguments = [_template_argument(m, node, inner) for node, inner in expanded(m, nodes, scope)]
    m.spend(4 * len(arguments))
    check_size(arguments)
    return arguments


def _template_argument(m: Machine, node: Node, scope: Scope) -> Any:
    if node.kind == "reference":
        raise unsupported("a reference as a template argument", "use a pointer, or std::ref")
    root = node
    while root.kind in ("signature", "array"):
        root = root.parts[0]
    # The grammar reads `f()` and `a[0]` as types here.
    if root is not node and isinstance(entity_of(m, root, scope), Value | Routine):
        node = parse_expression(m.unit.text, root.start, node.end)
    entity = entity_of(m, node, scope)
    if not isinstance(entity, Type | Number):
        raise unsupported(f"{m.quoted(node)} as a template argument")
    return entity


def expanded(m: Machine, nodes: list[Node], scope: Scope) -> list[tuple[Node, Scope]]:
    """Each node with its scope, and `pattern...` once for each element of its packs."""
    result = []
    for node in nodes:
        if node.kind == "expansion":
            result += [(node.parts, inner) for inner in pack_scopes(m, node.parts, scope)]
        else:
            result.append((node, scope))
    return result


def pack_scopes(m: Machine, pattern: Node, scope: Scope) -> list[Scope]:
    found = {word: find(scope, word, pattern.start) for word in m.words(pattern)}
    packs = {word: pack for word, pack in found.items() if isinstance(pack, Pack)}
    if len({len(pack) for pack in packs.values()}) > 1:
        raise invalid("packs of different lengths are expanded together")
    scopes = []
    for elements in zip(*packs.values(), strict=True):
        names = dict(zip(packs, elements, strict=True))
        scopes.append(Scope(scope, names | {f"{word}...": pack for word, pack in packs.items()}))
    if not packs:
        raise invalid(f"{m.quoted(pattern)} names no parameter pack")
    return scopes


@handles("pointer")
def _pointer(m: Machine, node: Node, scope: Scope) -> Type:
    target = type_of(m, node.parts, scope)
    return target if target.kind == "function" else pointer_to(target)


@handles("reference")
def _reference(m: Machine, node: Node, scope: Scope) -> Type:
    return type_of(m, node.parts, scope)


@handles("array")
def _array(m: Machine, node: Node, scope: Scope) -> Type:
    element, size = node.parts
    length = whole_number(m.run(size, scope)) if size else None
    if length is not None and length < 0:
        raise invalid(f"an array cannot have {length} elements")
    return array_of(type_of(m, element, scope), length)


@handles("signature")
def _signature(m: Machine, node: Node, scope: Scope) -> Type:
    """Only numbers need converting on the way into and out of a std::function."""
    result, declarator = node.parts
    listed = parameters(declarator.child_by_field_name("parameters"))
    nodes = [result, *[parameter.type for parameter in listed]]
    types = [entity_of(m, n, scope, False) if n and n.kind == "name" else None for n in nodes]
    return Type("function", "function", tuple(t if isinstance(t, Type) else None for t in types))
