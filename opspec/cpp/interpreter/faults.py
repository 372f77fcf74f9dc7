"""Code that does not parse, or cannot be evaluated where it stands."""

import re
import unicodedata

from opspec.cpp.interpreter.machine import Machine, handles
from opspec.cpp.interpreter.scopes import Scope
from opspec.cpp.refusal import Refusal, invalid, over_limit, unsupported
from opspec.cpp.source import SourceFile, decoded, excerpt
from opspec.cpp.syntax.brackets import mismatch
from opspec.cpp.syntax.nodes import Node
from opspec.rules.cpp import CPP_SYNTAX


def syntax_refusal(m: Machine, fault: Node) -> Refusal:
    if fault.kind == "unsupported":
        refusal = unsupported(f"the {fault.parts} {m.quoted(fault)}")
        refusal.span = m.span(fault)
        return refusal
    if fault.kind == "over limit":
        message, help = fault.parts
        return over_limit(message, help, m.span(fault))
    if stray := _stray_character(m, fault):
        return stray
    if fault.parts != '"':
        fault = mismatch(m.unit.text) or fault
    if fault.kind == "unbalanced":
        return Refusal(CPP_SYNTAX, fault.parts, "make the brackets match", m.span(fault))
    text = m.unit.text[fault.start : fault.end]
    message = f"expected `{fault.parts}` after this" if fault.parts else ""
    return Refusal(
        CPP_SYNTAX,
        message or f"cannot parse `{excerpt(text)}`",
        "look for a missing `;` just before; if a macro belongs here, pass -I for its header",
        m.span(fault),
    )


def _stray_character(m: Machine, fault: Node) -> Refusal | None:
    """Such as a full-width `;`. How much the parser's error covers before it varies by release."""
    mask = SourceFile("", m.unit.text[fault.start : fault.end]).mask
    for found in re.finditer(rb"[\xc2-\xf4][\x80-\xbf]+", mask):
        character = decoded(found[0])[0]
        in_a_name = character.isalnum() and found.start() > 0
        if not in_a_name and (name := unicodedata.name(character, "")):
            message = f"this is U+{ord(character):04X} {name}, which C++ does not take here"
            place = Node("", fault.start + found.start(), fault.start + found.end())
            return Refusal(CPP_SYNTAX, message, "type it again in ASCII", m.span(place))
    return None


@handles("broken", "unbalanced", "over limit", "unsupported")
def _broken(m: Machine, node: Node, scope: Scope) -> None:
    raise syntax_refusal(m, node)


@handles("arguments", "designated", "expansion", "initializer", "unparsed arguments")
def _misplaced(m: Machine, node: Node, scope: Scope) -> None:
    raise unsupported(f"{m.quoted(node)} here")


@handles("invalid")
def _invalid(m: Machine, node: Node, scope: Scope) -> None:
    raise invalid(f"{m.quoted(node)} {node.parts}")
