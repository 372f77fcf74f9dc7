"""Any change but the everyday ones: a new constructor body, in a file that otherwise stays."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from opspec.cpp.layout import Range
from opspec.emit.cpp import callback_declarations, constructor_lines
from opspec.emit.cpp_lists import Constants
from opspec.emit.cpp_text import INDENT, standard_includes
from opspec.facts.opdef import AICORE_CALLBACKS, OP_CALLBACKS
from opspec.generation.edits import Edit, encoded, lines_before, margin_at, newline_at, removal
from opspec.generation.syntax import (
    Syntax,
    declared_name,
    descendants,
    names_in,
    operands,
    text_of,
)
from opspec.model import Op

_CONSTANT = re.compile(rb"static\b|const")
_VECTOR = re.compile(rb"[\w\s:]*vector<")
_RECEIVERS = {
    setter.encode(): (role, receiver)
    for receiver, setters in ((b"this->", OP_CALLBACKS), (b"this->AICore().", AICORE_CALLBACKS))
    for role, setter in setters.items()
}


def rewritten(
    syntax: Syntax, body_range: Range, class_range: Range | None, op: Op, constants: Constants
) -> list[Edit]:
    data, body = syntax.data, syntax.node_at(body_range)
    newline = newline_at(data, body_range.start)
    outer = margin_at(data, body_range.end - 1)
    statements = operands(body)
    margin = margin_at(data, statements[0].start_byte) if statements else b""
    if len(margin) <= len(outer):
        margin = outer + INDENT.encode()

    members = _members(syntax, class_range, body)
    helpers = _reached(names_in(body), members)
    inline = list(_inline_callbacks([body, *helpers], op))
    code = "".join(f"{line}\n" for line in constructor_lines(op, margin.decode(), constants))
    kept = b"".join(margin + statement + newline for statement, _ in inline)
    text = b"{" + newline + encoded(code, newline) + kept + outer + b"}"

    needed = {name.rpartition("::")[2].encode() for name in op.callbacks.values()}
    needed.update(*(names_in(function) for _, function in inline))
    needed |= syntax.names_outside([body, *helpers])
    unused = set(helpers) - set(_reached(needed, helpers))
    return [
        Edit(*body_range, text),
        *_removed(data, members, unused),
        *_preamble(syntax, body, op, code),
    ]


def unused_constants(syntax: Syntax) -> set[str]:
    """The file-level variables that no code in the file leads to."""
    variables = _file_constants(syntax)
    used = set(_reached(syntax.names_outside(variables), variables))
    return {declared_name(node).decode(errors="replace") for node in variables if node not in used}


def list_constants(syntax: Syntax, body: Range) -> Constants:
    """The file-level vectors of dtypes or formats that the body uses, as a new one may."""
    vectors = {declared_name(n) for n in _file_constants(syntax) if _VECTOR.match(text_of(n))}
    vectors &= names_in(syntax.node_at(body))
    lists = ((name, source) for name, source in reversed(syntax.constants) if name in vectors)
    return {source.values: name.decode(errors="replace") for name, source in lists}


def _file_constants(syntax: Syntax) -> list[Node]:
    scopes = ("translation_unit", "declaration_list")
    return [
        node
        for node in syntax.of_type("declaration")
        if node.parent and node.parent.type in scopes and _CONSTANT.match(text_of(node))
    ]


def _members(syntax: Syntax, class_range: Range | None, body: Node) -> list[Node]:
    """What the class holds besides the constructor."""
    if class_range is None:
        return []
    inside = descendants(syntax.node_at(class_range))
    fields = next((node for node in inside if node.type == "field_declaration_list"), None)
    return [member for member in operands(fields) if member != body.parent]


def _reached(names: Iterable[bytes], members: Sequence[Node]) -> list[Node]:
    """The members that these names lead to, directly or through each other."""
    by_name: dict[bytes, list[Node]] = {}
    for member in members:
        by_name.setdefault(declared_name(member), []).append(member)
    reached, pending = [], list(names)
    while pending:
        for member in by_name.pop(pending.pop(), ()):
            reached.append(member)
            pending += names_in(member)
    return reached


def _inline_callbacks(holders: Iterable[Node], op: Op) -> Iterator[tuple[bytes, Node]]:
    """A statement for each callback that a spec cannot name, such as a lambda, and its code."""
    for node in (inner for holder in holders for inner in descendants(holder)):
        function = node.child_by_field_name("function")
        setter = text_of(function and (function.child_by_field_name("field") or function))
        arguments = node.child_by_field_name("arguments")
        if setter in _RECEIVERS and arguments:
            role, receiver = _RECEIVERS[setter]
            if role not in op.callbacks:
                yield receiver + setter + text_of(arguments) + b";", arguments


def _removed(data: bytes, members: Sequence[Node], unused: set[Node]) -> Iterator[Edit]:
    """Takes out the members that only the old body used, and a `private:` left with none."""
    for member in members:
        emptied = member.type == "access_specifier" and _section(member) <= unused
        if member in unused or (emptied and _section(member)):
            following = member.next_sibling
            ends = following if following and following.type in (":", ";") else member
            start, end, _ = removal(data, member.start_byte, ends.end_byte)
            blank = data[:start].rstrip(b" \t\r\n")
            yield Edit(min(start, data.find(b"\n", len(blank)) + 1), end, b"")


def _section(label: Node) -> set[Node]:
    members, node = set(), label.next_named_sibling
    while node and node.type != "access_specifier":
        if node.type != "comment":
            members.add(node)
        node = node.next_named_sibling
    return members


def _preamble(syntax: Syntax, body: Node, op: Op, code: str) -> Iterator[Edit]:
    """The includes and declarations that the new body needs and the file lacks."""
    includes = [
        line
        for line in standard_includes(code)
        if line.encode() not in syntax.data and "<vector>" not in line  # op_def.h has that one
    ]
    unknown = {
        role: function
        for role, function in op.callbacks.items()
        if function.rpartition("::")[2] not in syntax.names
    }
    top = body
    while top.parent and top.parent != syntax.root and not top.parent.type.startswith("preproc"):
        top = top.parent
    if lines := includes + callback_declarations(unknown):
        yield lines_before(syntax.data, top.start_byte, [*lines, ""])
