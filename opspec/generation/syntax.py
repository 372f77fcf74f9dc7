"""A C++ file as it is written, before macros: the places that an edit may need to touch.

Nothing here is evaluated, so each answer is only likely. Every edit is read back before use.
"""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from opspec.cpp.layout import ListKey, ListRole, ListSource, Range
from opspec.facts.dtypes import BY_CPP

_ROLES: dict[bytes, ListRole] = {
    b"DataType": "dtypes",
    b"DataTypeList": "dtypes",
    b"Format": "formats",
    b"FormatList": "formats",
    b"UnknownShapeFormat": "unknown_formats",
    b"DataTypeForBinQuery": "bin_dtypes",
    b"FormatForBinQuery": "bin_formats",
}
_DIRECTIONS = {b"Input": "input", b"Output": "output"}
_NAMES = ("identifier", "field_identifier", "type_identifier")
_DECLARATIONS = ("declaration", "field_declaration")
_FIXED_SIZE = re.compile(rb"\barray\s*<|\[\s*\w")


class Call(NamedTuple):
    method: Node
    arguments: list[Node]


class Site(NamedTuple):
    """Where a list is handed to a tensor."""

    method: Node
    argument: Node
    statement: Node
    at_op_level: bool


def descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def operands(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def range_of(node: Node) -> Range:
    return Range(node.start_byte, node.end_byte)


def text_of(node: Node | None) -> bytes:
    return (node.text or b"") if node else b""


def names_in(node: Node) -> set[bytes]:
    return {text_of(inner) for inner in descendants(node) if inner.type in _NAMES}


def declared_name(node: Node) -> bytes:
    """The name that a declaration or a function definition introduces."""
    while node.type not in _NAMES:
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        if inner is None and not (node.type == "reference_declarator" and node.named_children):
            return b""
        node = inner or node.named_children[-1]
    return text_of(node)


def chain(statement: Node) -> tuple[bytes, list[Call]]:
    """`config.A(x).B(y);` gives `config` and the two calls."""
    calls: list[Call] = []
    node = next(iter(operands(statement)), None)
    while node and node.type == "call_expression":
        function = node.children[0]
        method = function.child_by_field_name("field") or function
        calls.append(Call(method, operands(node.child_by_field_name("arguments"))))
        node = function.child_by_field_name("argument")
    return text_of(node), calls[::-1]


class Syntax:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.root = Parser(Language(tree_sitter_cpp.language())).parse(data).root_node
        self.nodes = list(descendants(self.root))

    @cached_property
    def names(self) -> set[str]:
        return {name.decode(errors="replace") for name in names_in(self.root)}

    def names_outside(self, parts: Collection[Node]) -> set[bytes]:
        inside = {node for part in parts for node in descendants(part)}
        return {text_of(node) for node in self.of_type(*_NAMES) if node not in inside}

    def of_type(self, *types: str) -> list[Node]:
        return [node for node in self.nodes if node.type in types]

    def node_at(self, where: Range) -> Node:
        return self.root.descendant_for_byte_range(*where) or self.root

    def site(self, key: ListKey, line: int) -> Site | None:
        """Where a list is stated, given the line at which its SoC last names the tensor."""
        sites = self._sites.get((key.direction, key.tensor, key.role), [])
        for site in sites:
            if site.statement.start_point.row < line <= site.statement.end_point.row + 1:
                return site
        return next((site for site in reversed(sites) if site.at_op_level), None)

    @cached_property
    def _sites(self) -> dict[tuple[str, str, ListRole], list[Site]]:
        sites: dict[tuple[str, str, ListRole], list[Site]] = {}
        for statement in self.of_type("expression_statement"):
            receiver, calls = chain(statement)
            direction = _DIRECTIONS.get(text_of(calls[0].method)) if calls else None
            if not (direction and calls[0].arguments):
                continue
            name = text_of(calls[0].arguments[0]).strip(b'"').decode(errors="replace")
            for method, arguments in calls[1:]:
                if (role := _ROLES.get(text_of(method))) and len(arguments) == 1:
                    site = Site(method, arguments[0], statement, receiver in (b"", b"this"))
                    sites.setdefault((direction, name, role), []).append(site)
        return sites

    @cached_property
    def constants(self) -> list[tuple[bytes, ListSource]]:
        """The named lists of plain dtypes or formats that can take another element."""
        found = []
        for node in self.of_type("initializer_list"):
            holder = self._declaration_of(node)
            if holder and (source := literal(node)) and not self.has_fixed_size(range_of(node)):
                owner = (
                    node.parent if node.parent and node.parent.type == "init_declarator" else holder
                )
                found.append((declared_name(owner), source))
        return found

    def has_fixed_size(self, braces: Range) -> bool:
        """Whether the list fills an array whose type states its length."""
        holder = self._declaration_of(self.node_at(braces))
        return bool(holder and _FIXED_SIZE.search(self.data, holder.start_byte, braces.start))

    def _declaration_of(self, node: Node) -> Node | None:
        holder = node.parent
        while holder and holder.type not in (*_DECLARATIONS, "compound_statement"):
            holder = holder.parent
        return holder if holder and holder.type in _DECLARATIONS else None


def literal(node: Node) -> ListSource | None:
    """A brace list that holds only names of dtypes or of formats."""
    elements = operands(node) if node.type == "initializer_list" else []
    values = []
    for element in elements:
        word = text_of(element).rpartition(b"::")[2].decode(errors="replace")
        if word not in BY_CPP and not word.startswith("FORMAT_"):
            return None
        values.append(BY_CPP[word].name if word in BY_CPP else word.removeprefix("FORMAT_"))
    if not values:
        return None
    ranges = tuple(map(range_of, elements))
    return ListSource("literal", tuple(values), False, braces=range_of(node), elements=ranges)
