"""The value of a constant expression, such as a default in a prototype."""

from opspec.config import Config
from opspec.cpp.builder.api import TOOLKIT
from opspec.cpp.interpreter.run import deep_stack, evaluate_alone, start
from opspec.cpp.interpreter.statics import RESERVED
from opspec.cpp.interpreter.types import BOOL
from opspec.cpp.interpreter.values import Braces, Container, Number, Value, bytes_of, is_text
from opspec.cpp.preprocess.headers import header_file
from opspec.cpp.program import with_headers
from opspec.cpp.refusal import Refusal, unsupported
from opspec.cpp.source import SourceFile, decoded
from opspec.cpp.unit import Unit
from opspec.model import AttrValue
from opspec.tree import DISK, Tree


def constant_value(
    expression: str, path: str, config: Config, tree: Tree = DISK
) -> AttrValue | None:
    """As seen from `namespace ge` at the end of the header at `path`; None if not certain."""
    code = expression.encode("utf-8", "surrogateescape")
    try:
        if b";" in SourceFile(path, code).mask:
            return None
        with deep_stack():
            try:
                return _plain(evaluate_alone(code, TOOLKIT, inside="ge"))
            except Refusal:
                return _in_header(code, path, config, tree)
    except Refusal:
        return None


def _in_header(code: bytes, path: str, config: Config, tree: Tree) -> AttrValue:
    def attempt(unit: Unit) -> AttrValue:
        m = start(unit, TOOLKIT)
        for node, _ in m.initializers:
            if node.parts.word == RESERVED:
                return _plain(m.run(node.parts.value, m.globals.names["ge"]))
        raise unsupported("this expression")

    added = b"\n\n;namespace ge { auto %s = %s\n; }" % (RESERVED.encode(), code)
    # A prototype ends in no `;`, so it would run into whatever follows it.
    config = config._replace(defines={**config.defines, "OP_END_FACTORY_REG(op)": ";"})
    file = SourceFile(path, header_file(path, tree).data + added)
    return with_headers(file, config, tree, attempt, lambda _: False)


def _plain(value: Value) -> AttrValue:
    """Unlike a builder's default, it has no declared type, so a double is not rounded."""
    if is_text(value):
        return decoded(bytes_of(value))
    if isinstance(value, Braces) or (isinstance(value, Container) and value.type.kind != "class"):
        return tuple(_plain(item) for item in value.items)
    if not isinstance(value, Number):
        raise unsupported(f"a constant of type `{value.type}`")
    number: int | float = value.get()
    return bool(number) if value.type is BOOL else number
