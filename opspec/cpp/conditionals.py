"""What #if does to a definition: the SoCs that depend on it, and the branches left unread."""

import re
from collections.abc import Container, Iterable, Iterator

from opspec.cpp.builder.state import Added
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.source import decoded, excerpt
from opspec.cpp.syntax.nodes import Node, Parsed
from opspec.cpp.unit import Branch, Conditional, Extent, Unit
from opspec.facts.socs import is_known
from opspec.findings import Finding, Related, Span
from opspec.rules.cpp import CONDITIONAL_SOC

_OP_ADD = rb"\bOP_ADD\s*\(\s*(\w+)"
_REGISTRATION = rb"\bREGISTER_OP_AICORE_CONFIG\s*\(\s*(\w+)\s*,\s*(\w+)"
_GIVEN_A_VALUE = rb"\b(\w+)\s*(?:=(?!=)|\{)"
_COMPOUND = ("compound_statement", "if_statement", "else_clause", "for_statement", "_loop")
_KEYWORDS = {"if", "for", "while", "switch"}
_ADD_CONFIG = rb'\bAddConfig\s*\(\s*("\s*")?'


def touching(m: Machine) -> list[Conditional]:
    """The conditionals in or around the code that an op has just used."""
    spans = [(node.start, node.end) for node in m.used if node.kind != "class"]
    classes = [node for node in m.used if node.kind == "class"]
    unused = [
        (member.start, member.end)
        for node in classes
        for member in node.parts[2].get()
        if member.kind == "function" and member not in m.used
    ]

    def is_touched(each: Conditional) -> bool:
        if any(each.start < end and start < each.end for start, end in spans):
            return True
        in_class = any(node.start < each.start < node.end for node in classes)
        return in_class and not any(start < each.start < end for start, end in unused)

    first = min(node.start for node in m.used)
    last = max(node.end for node in m.used)
    near = [each for each in m.unit.conditionals if each.start < last and first < each.end]
    m.spend(len(near) * (len(spans) + len(unused)) // 32)
    return [each for each in near if is_touched(each)]


def unread(conditionals: list[Conditional]) -> list[Branch]:
    branches = dict.fromkeys(branch for each in conditionals for branch in each.branches)
    return [
        b for b in branches if not b.active and b.body.file.code[b.body.start : b.body.end].strip()
    ]


def as_uncarried(branches: list[Branch]) -> Iterator[Related]:
    for branch in branches:
        yield Related(branch.span(), f"the code under {_quoted(branch)}, which is not active")


def active_warnings(configs: Iterable[Added]) -> Iterator[Finding]:
    for added in configs:
        starts = [(n.parts[0] if n.kind == "call" else n).start for n in added.nodes]
        for each in added.call.m.unit.conditionals:
            if each.start < each.end and any(each.start <= at < each.end for at in starts):
                branch = next((b for b in each.branches if b.active), each.branches[0])
                yield _warning(added.span, added.soc, branch)
                break


def inactive_warnings(m: Machine, branches: list[Branch]) -> Iterator[Finding]:
    """Code that is not active cannot be evaluated, so it is searched as text."""
    for branch in branches:
        if not _matches(_OP_ADD, branch.body):
            found = _socs(branch.body) or _socs_by_name(m, branch)
            yield from (_warning(span, soc, branch) for soc, span in found.items())


def indirect_warnings(
    m: Machine, conditionals: list[Conditional], kept: Container[str]
) -> Iterator[Finding]:
    """For the SoCs that an #if decides on from afar, through a flag or an early `return`."""
    bodies = [n.parts.body.parsed for n in m.used if n.kind == "function" and n.parts.body]
    for conditional in conditionals:
        first = conditional.branches[0]
        for start, end in _ruled_by(m, conditional, bodies):
            text = m.unit.extent(start, end)
            socs = _socs(text) if text and _matches(_ADD_CONFIG, text) else {}
            for soc in filter(None, socs):
                outcome = "kept" if soc in kept else "left out"
                message = (
                    f"whether {soc} is added depends on {_quoted(first)}: here it is {outcome}"
                )
                yield _warning(socs[soc], soc, first)._replace(message=message)


def _ruled_by(
    m: Machine, conditional: Conditional, bodies: list[Parsed]
) -> Iterator[tuple[int, int]]:
    """The `if`s that test what a conditional sets, and the rest of a function that it may leave."""
    texts = [branch.body for branch in conditional.branches]
    m.spend(sum([text.end - text.start for text in texts]) // 64)
    names = {match[1] for text in texts for match in _matches(_GIVEN_A_VALUE, text)}
    returns = any(_matches(rb"\breturn\s*;", text) for text in texts)
    for body in bodies:
        if returns and body.start_byte < conditional.start <= conditional.end < body.end_byte:
            yield conditional.end, body.end_byte
    pending = list(bodies)
    for statement in pending:
        m.spend(1)
        pending += [c for c in statement.named_children if c.type.endswith(_COMPOUND)]
        if statement.type == "if_statement" and (
            test := statement.child_by_field_name("condition")
        ):
            is_inside = test.start_byte < conditional.start < test.end_byte
            if is_inside or names.intersection(re.findall(rb"\w+", test.text or b"")):
                yield statement.start_byte, statement.end_byte


def inactive_registrations(unit: Unit) -> list[Finding]:
    """For each REGISTER_OP_AICORE_CONFIG that is not active, whatever its op."""
    return [
        _warning(branch.body.file.span(*match.span(2)), decoded(match[2]), branch)._replace(
            op=decoded(match[1])
        )
        for branch in unread(unit.conditionals)
        for match in _matches(_REGISTRATION, branch.body)
    ]


def unregistered_warnings(unit: Unit, registered: list[str]) -> Iterator[Finding]:
    """For each op whose OP_ADD is not active, or is active in another form."""
    for branch in unread(unit.conditionals):
        matches = _matches(_OP_ADD, branch.body) if branch.body.file is unit.main else []
        start = branch.body.start
        for match in matches:
            op, socs = (
                decoded(match[1]),
                _socs(branch.body._replace(start=start, end=match.start())),
            )
            start = match.end()
            if not socs and op not in registered:
                socs = {"": unit.main.span(*match.span(1))}
            for soc, span in socs.items():
                yield _warning(span, soc, branch, f"{op} is defined")._replace(op=op)


def _matches(pattern: bytes, text: Extent) -> list[re.Match[bytes]]:
    return list(re.compile(pattern).finditer(text.file.mask, text.start, text.end))


def _socs(text: Extent) -> dict[str, Span]:
    """The SoCs that some code names. One that it adds through a variable is the empty name."""
    file, calls = text.file, _matches(_ADD_CONFIG, text)
    found: dict[str, Span] = {}
    for literal in _matches(rb'"\s*"', text):
        name = decoded(file.code[literal.start() + 1 : literal.end() - 1])
        if is_known(name) or any(call.start(1) == literal.start() for call in calls[:1000]):
            found.setdefault(name, file.span(*literal.span()))
    return {"": file.span(*calls[0].span())} if calls and not found else found


def _socs_by_name(m: Machine, branch: Branch) -> dict[str, Span]:
    """The SoCs in the functions that a branch calls, be they active or not."""
    called = {decoded(match[1]) for match in _matches(rb"\b(\w+)\s*\(", branch.body)}
    classes = [node for node in m.used if node.kind == "class"]
    nodes: list[Node] = [member for node in classes for member in node.parts[2].get()]
    nodes += [node for _, node in m.declarations]
    functions = [n for n in nodes if n.kind == "function" and n.parts.name.parts[-1][0] in called]
    texts = [m.unit.extent(node.start, node.end) for node in functions]
    for other in unread(m.unit.conditionals):
        m.spend(1 + (other.body.end - other.body.start) // 64)
        heads = _matches(rb"\b(\w+)\s*\([^(){};]*\)[\s\w]{0,40}\{", other.body)
        if other is not branch and called & {decoded(head[1]) for head in heads} - _KEYWORDS:
            texts.append(other.body)
    adding = [text for text in texts if text and _matches(_ADD_CONFIG, text)]
    return {soc: span for text in adding for soc, span in _socs(text).items()}


def _quoted(branch: Branch) -> str:
    return f"`{excerpt(branch.body.file.code[branch.directive.start : branch.directive.end])}`"


def _warning(span: Span, soc: str, branch: Branch, unnamed: str = "a SoC is added") -> Finding:
    what = f"{soc} is added" if soc else unnamed
    outcome = "is active, so it is kept" if branch.active else "is not active, so that is left out"
    return CONDITIONAL_SOC.at(
        span,
        f"{what} under {_quoted(branch)}, which {outcome}",
        "pass -D NAME[=VALUE] as your build does, or set `defines` in opspec.toml",
        soc=soc or None,
        related=[Related(branch.span(), "the condition")],
    )
