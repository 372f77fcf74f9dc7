"""Running the parser, so that code it cannot read harms only what needs that code."""

import re
from functools import cache
from time import thread_time

import tree_sitter
import tree_sitter_cpp

from opspec.cpp.refusal import over_limit
from opspec.cpp.source import SourceFile
from opspec.cpp.syntax import literals, statements  # noqa: F401  (they fill in the lowerings)
from opspec.cpp.syntax.brackets import beyond_the_parser
from opspec.cpp.syntax.declarations import namespace_node
from opspec.cpp.syntax.nodes import Node, Parsed, lower, lower_children, syntax_error
from opspec.cpp.syntax.respell import LESS, respelt
from opspec.cpp.unit import CLOSING, OPENING

PARSE_SECONDS = 0.5  # of CPU time, and as much again for each 2 MiB
_ALWAYS_QUICK = 12_000

_NAMESPACE = rb'\s*((?:inline\s+)?namespace\b[\w\s:]*|extern\s*"\s*"\s*)\{'
# A macro from an absent header, used with no `;` after it.
_BARE_MACRO = (
    rb"\s*[A-Z][A-Z0-9]*_[A-Z0-9_]*\s*(?:\((?:[^(){};]++|\([^(){};]*+\))*+\)\s*(?=[A-Za-z_}]|\Z)"
    rb"|(?<=\s)(?=(?:class|struct|namespace|template|using)\b|\}))"
)


@cache
def _language() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_cpp.language())


def _parse(text: bytes, *ranges: tuple[int, int], deadline: float = 0) -> Parsed:
    included = [tree_sitter.Range((0, start), (0, end), start, end) for start, end in ranges]
    parser = tree_sitter.Parser(_language(), included_ranges=included)
    if sum([end - start for start, end in ranges]) < _ALWAYS_QUICK:
        return parser.parse(text).root_node
    deadline = deadline or _deadline(text)

    # On long runs of nonsense the parser takes quadratic time, and only its input can stop it.
    def chunk(offset: int, _: object) -> bytes:
        return text[offset : offset + 512] if is_done or thread_time() < deadline else b""

    is_done = False
    root = parser.parse(chunk).root_node
    is_done = True
    _check_time(deadline)
    return root


def _deadline(text: bytes) -> float:
    return thread_time() + PARSE_SECONDS * (1 + len(text) / 2**21)


def _check_time(deadline: float) -> None:
    if thread_time() >= deadline:
        raise over_limit(
            "parsing this file and its headers takes too long",
            "look for text that is not C++, or move the definition to a file of its own",
        )


def parse_unit(text: bytes) -> list[Node]:
    if fault := beyond_the_parser(text):
        return [fault]
    text, deadline = respelt(text), _deadline(text)
    root = _parse(text, (len(OPENING), len(text) - len(CLOSING)), deadline=deadline)
    if not root.has_error:
        return lower_children(root)
    return _parse_in_pieces(text, deadline)


def parse_expression(text: bytes, start: int, end: int) -> Node:
    """Read part of a unit as an expression or a braced list."""
    if fault := beyond_the_parser(text[start:end]):
        return Node(fault.kind, start, end, fault.parts)
    if LESS.encode() in text[start:end]:
        return Node("broken", start, end, "")
    root = _parse(text, (0, OPENING.index(b"=") + 1), (start, end), (len(text) - 1, len(text)))
    if not root.has_error and root.named_child_count == 1:
        declarators = root.named_children[0].children_by_field_name("declarator")
        if len(declarators) == 1 and (value := declarators[0].child_by_field_name("value")):
            return lower(value)
    return Node("broken", start, end, "")


def _parse_in_pieces(text: bytes, deadline: float) -> list[Node]:
    """Parse each declaration alone: the parser's own recovery may swallow the next ones."""
    mask = SourceFile("", text).mask
    namespace, bare_macro = re.compile(_NAMESPACE), re.compile(_BARE_MACRO)
    position, end = len(OPENING), len(text) - len(CLOSING)
    nodes: list[Node] = []
    enclosing: list[tuple[re.Match[bytes], list[Node]]] = []
    visible = re.compile(rb"[^\s;]")
    while first := visible.search(mask, position, end):
        position = first.start()
        if head := namespace.match(mask, position, end):
            enclosing.append((head, nodes))
            nodes, position = [], head.end()
        elif first[0] == b"}":
            if not enclosing:
                return [Node("unbalanced", position, position + 1, "this `}` closes nothing")]
            (head, outer), position = enclosing.pop(), position + 1
            outer.append(namespace_node(Node("", head.start(), position), head[1].decode(), nodes))
            nodes = outer
        elif macro := bare_macro.match(mask, position, end):
            position = macro.end()
        else:
            piece = _piece(mask, position, end)
            if piece.kind == "unbalanced":
                return [piece]
            _check_time(deadline)
            root = _parse(text, (position, piece.end), deadline=deadline)
            whole = root.type != "ERROR" and root.named_child_count == 1
            lowered = lower_children(root) if whole or not root.has_error else [syntax_error(root)]
            nodes.append(Node("piece", position, piece.end, lowered))
            position = piece.end
    if enclosing:
        return [_never_closed(enclosing[-1][0].end() - 1, "{")]
    return nodes


def _piece(mask: bytes, start: int, end: int) -> Node:
    """One declaration: up to a `;`, or to the `}` of a function's body."""
    opened: list[int] = []
    head = b""
    for mark in re.compile(rb"[{};]").finditer(mask, start, end):
        if mark[0] == b"{":
            head = head or mask[start : mark.end()]
            opened.append(mark.start())
        elif not opened:
            return Node("piece", start, mark.end() - (mark[0] == b"}"))
        elif mark[0] == b"}":
            opened.pop()
            if not opened and _is_function(head) and _next_byte(mask, mark.end()) not in b",{().":
                return Node("piece", start, mark.end())
    return _never_closed(opened[-1], "{") if opened else Node("piece", start, end)


def _is_function(head: bytes) -> bool:
    head = re.sub(rb"<[^<>]*>|operator\s*[^\s(]+", b"", head[:2000])
    before, parenthesis, _ = head.partition(b"(")
    return (
        bool(parenthesis) and b"=" not in before and not re.search(rb"\b(class|struct)\b", before)
    )


def _next_byte(mask: bytes, position: int) -> bytes:
    found = re.compile(rb"\S").search(mask, position)
    return found[0] if found else b";"


def _never_closed(position: int, bracket: str) -> Node:
    return Node("unbalanced", position, position + 1, f"this `{bracket}` is never closed")
