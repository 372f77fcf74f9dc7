"""The tree that the interpreter walks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import tree_sitter

Parsed = tree_sitter.Node

CONVERSION = "conversion operator"
"""The name that every `operator T()` of a class goes by."""


class Node:
    """An expression, type, statement or declaration. Offsets are into the unit's text."""

    __slots__ = ("end", "kind", "parts", "start")

    def __init__(self, kind: str, start: int, end: int, parts: Any = ()) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.parts = parts


Path = tuple[tuple[str, list[Node] | None], ...]
"""A qualified name: each word with its template arguments. A leading `::` is the word ""."""


class Deferred:
    """Nodes that are made only if something needs them."""

    __slots__ = ("_make", "_nodes", "parsed")

    def __init__(self, make: Callable[[Parsed], list[Node]], parsed: Parsed) -> None:
        self._make = make
        self._nodes: list[Node] | None = None
        self.parsed = parsed

    def get(self) -> list[Node]:
        if self._nodes is None:
            self._nodes = self._make(self.parsed)
        return self._nodes


class Variable(NamedTuple):
    """Also a parameter, a field or a template parameter (whose `type` is None for a type)."""

    name: Node | None
    type: Node | None
    value: Node | None = None  # of kind "arguments" for `T x(a, b)`
    specifiers: frozenset[str] = frozenset()
    is_pack: bool = False

    @property
    def word(self) -> str:
        return last_word(self.name) if self.name else ""

    @property
    def is_constant(self) -> bool:
        return "const" in self.specifiers or "constexpr" in self.specifiers


class Function(NamedTuple):
    name: Node
    result: Node | None
    parameters: list[Variable]
    specifiers: frozenset[str]  # with "default" or "delete" for a body written so
    body: Deferred | None = None
    initializers: Deferred | None = None
    as_variable: Variable | None = None  # `T x(a, b);` can also be read so


def last_word(name: Node) -> str:
    word: str = name.parts[-1][0]
    return word


def is_reference(type_node: Node | None) -> bool:
    return type_node is not None and type_node.kind == "reference"


def innermost(type_node: Node) -> Node:
    """A type less its `*` and `&`."""
    return innermost(type_node.parts) if type_node.kind in ("reference", "pointer") else type_node


def made(kind: str, parsed: Parsed, parts: Any = ()) -> Node:
    return Node(kind, parsed.start_byte, parsed.end_byte, parts)


def text_of(parsed: Parsed) -> str:
    return (parsed.text or b"").decode("utf-8", "surrogateescape")


def field(parsed: Parsed, name: str) -> Parsed:
    """A child that the grammar requires. Broken code that lacks it gives the parent's error."""
    child = parsed.child_by_field_name(name)
    if child is None:
        raise MissingPart
    return child


class MissingPart(Exception):
    pass


def not_understood(parsed: Parsed) -> Node:
    if parsed.has_error:
        return syntax_error(parsed)
    return made("unsupported", parsed, parsed.type.replace("_", " "))


def syntax_error(parsed: Parsed) -> Node:
    """The first fault inside a node, with the token that is missing there, if that is known."""
    while child := next((child for child in parsed.children if child.has_error), None):
        parsed = child
    if parsed.is_missing:
        return Node("broken", parsed.start_byte - 1, parsed.start_byte, parsed.type)
    return made("broken", parsed, "")


LOWERINGS: dict[str, Callable[[Parsed], Node]] = {}
"""By tree-sitter's name for a construct. The modules of this package fill it in."""


def lower(parsed: Parsed) -> Node:
    """What cannot be lowered becomes a node that is refused only if it is evaluated."""
    try:
        return LOWERINGS.get(parsed.type, not_understood)(parsed)
    except MissingPart:
        return not_understood(parsed)
    except (ValueError, IndexError):
        if not parsed.has_error:
            raise
        return syntax_error(parsed)  # its children are not those that the grammar promises


def lower_optional(parsed: Parsed, name: str) -> Node | None:
    child = parsed.child_by_field_name(name)
    return lower(child) if child else None


def lower_children(parsed: Parsed) -> list[Node]:
    return [lower(child) for child in parsed.named_children]


def lowers(*types: str) -> Callable[[Callable[[Parsed], Node]], Callable[[Parsed], Node]]:
    def register(function: Callable[[Parsed], Node]) -> Callable[[Parsed], Node]:
        LOWERINGS.update(dict.fromkeys(types, function))
        return function

    return register
