"""A file that is ready to evaluate, and the definitions that it registers."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from opspec.config import Config
from opspec.cpp.builder import state
from opspec.cpp.builder.api import TOOLKIT
from opspec.cpp.interpreter.convert import convert
from opspec.cpp.interpreter.faults import syntax_refusal
from opspec.cpp.interpreter.host import Call
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.run import deep_stack, start
from opspec.cpp.interpreter.scopes import Lazy
from opspec.cpp.interpreter.statics import RESERVED
from opspec.cpp.interpreter.values import Object
from opspec.cpp.preprocess.expand import preprocess
from opspec.cpp.refusal import Refusal, invalid, unsupported
from opspec.cpp.source import SourceFile, decoded
from opspec.cpp.syntax.nodes import Node
from opspec.cpp.unit import Unit
from opspec.findings import Span
from opspec.rules.cpp import CPP_SYNTAX
from opspec.tree import Tree

_OP, _CONFIG = f"{RESERVED}_op", f"{RESERVED}_config"
# Each use becomes a variable, whose value is the op or the config.
MACROS = (
    f"OP_ADD(type, ...) const auto& {_OP} = type(#type);",
    f"REGISTER_OP_AICORE_CONFIG(op, soc, f...) const auto& {_CONFIG} = (#op, #soc, (f)());",
    # The grammar allows these in few of the places that a compiler does.
    *("__attribute__(list)", "_Pragma(text)"),
)

Result = TypeVar("Result")


class Registration(NamedTuple):
    """One use of OP_ADD or REGISTER_OP_AICORE_CONFIG."""

    op: str
    soc: str
    node: Node
    value: Lazy


class Program:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.machine: Machine = start(unit, TOOLKIT)
        self._check_all_are_declarations()
        self.ops: list[Registration] = []
        self.configs: list[Registration] = []
        for node, lazy in self.machine.initializers:
            word, value = node.parts.word, node.parts.value
            if word == _OP and self.span(node).path == unit.main.path:
                self.ops.append(Registration(decoded(value.parts[1][0].parts), "", node, lazy))
            elif word == _CONFIG:
                op, soc = value.parts[1].parts, value.parts[2].parts[1].parts
                self.configs.append(Registration(decoded(op), decoded(soc), node, lazy))

    def _check_all_are_declarations(self) -> None:
        m, text = self.machine, self.unit.text
        declared = {node.parts.name.start for node, _ in m.initializers if _is_well_formed(node)}
        position = -1
        while (position := text.find(RESERVED.encode(), position + 1)) >= 0:
            if position in declared:
                continue
            for declaration, fault in m.broken:
                if declaration.start <= position < declaration.end:
                    if self.span(fault) != self.unit.span(position, position + 1):
                        raise syntax_refusal(m, fault)
                    raise Refusal(
                        CPP_SYNTAX,
                        "cannot parse this registration",
                        "look for a missing `;` just before it, as after the class",
                        self.unit.span(position, position + 1),
                    )
            refusal = unsupported(
                "a registration here", "write `OP_ADD(Name);` after the class, outside any function"
            )
            refusal.span = self.unit.span(position, position + 1)
            raise refusal

    def span(self, node: Node) -> Span:
        return self.machine.span(node)

    def construct(self, registration: Registration) -> tuple[state.Definition, Node]:
        """Run an op's constructor. The node is its class."""
        m = self.machine
        m.renew()
        made = registration.value.force()
        if not isinstance(made, Object) or not isinstance(made.host, state.Definition):
            raise invalid(f"`{registration.op}` is not a class derived from OpDef")
        return made.host, made.type.scope.node

    def registered(self, op: str) -> list[state.Added]:
        m, added = self.machine, []
        for registration in self.configs:
            if registration.op == op:
                node = registration.node
                config = convert(m, registration.value.force(), state.CONFIG.type)
                assert isinstance(config, state.Config)
                call = Call(m, node)
                added.append(state.Added(registration.soc, config, m.span(node), call, (node,)))
        return added


def has_ops(unit: Unit) -> bool:
    return _OP.encode() in unit.text


def _is_well_formed(node: Node) -> bool:
    value = node.parts.value
    if node.parts.word == _OP and value and value.kind == "call":
        return [argument.kind for argument in value.parts[1]] == ["string"]
    if node.parts.word == _CONFIG and value and value.kind == "logical":
        return [part.kind for part in value.parts[1:]] == ["string", "logical"]
    return False


@deep_stack()
def with_headers(
    file: SourceFile,
    config: Config,
    tree: Tree,
    attempt: Callable[[Unit], Result],
    failed: Callable[[Result], bool],
) -> Result:
    """Search the repository for missing headers only if they might change the result."""
    unit = preprocess(file, config, tree, MACROS)
    if not unit.missing:
        return attempt(unit)
    if not unit.tested_unknown_macro:
        try:
            if not failed(result := attempt(unit)):
                return result
        except Refusal:
            pass
    return attempt(preprocess(file, config, tree, MACROS, search=True))
