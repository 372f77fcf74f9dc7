"""<op>_proto.h: the REG_OP prototype, which graphs bind to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from opspec.declared import Declared, Kind, declared_tensors
from opspec.emit.cpp_text import (
    INDENT,
    block_comment,
    default_text,
    dtype_text,
    paragraphs,
    standard_includes,
    wrapped,
)
from opspec.facts.opdef import ATTR_SETTERS
from opspec.model import Attr, Op, Tensor, snake_case

_CLOSING_SECTIONS = {
    "constraints": "@attention Constraints:",
    "restrictions": "@par Restrictions:",
    "see": "@see",
    "thirdpartyfwkcompat": "@par Third-party framework compatibility:",
}


def proto_text(op: Op, license_header: str = "") -> str:
    inputs, outputs = declared_tensors(op, "input"), declared_tensors(op, "output")
    chain = [
        f"REG_OP({op.name})",
        *(line for tensor in inputs for line in tensor_item("input", tensor, INDENT)),
        *(line for tensor in outputs for line in tensor_item("output", tensor, INDENT)),
        *(INDENT + attr_item(attr) for attr in op.attrs),
        f"{INDENT}.OP_END_FACTORY_REG({op.name})",
    ]
    guard = f"OP_PROTO_{snake_case(op.name).upper()}_PROTO_H_"
    comment = block_comment("\n\n".join(_description(op, inputs, outputs)))
    lines = paragraphs(
        block_comment(license_header),
        [f"#ifndef {guard}", f"#define {guard}"],
        standard_includes("".join(chain)),
        ['#include "graph/operator_reg.h"'],
        ["namespace ge {", *comment, *chain, "} // namespace ge"],
        [f"#endif // {guard}"],
    )
    return "\n".join(lines) + "\n"


def tensor_macro(kind: Kind, tensor: Declared) -> str:
    """A prototype has no macro for an optional output."""
    plain = tensor.presence == "required" or (kind, tensor.presence) == ("output", "optional")
    return (kind if plain else f"{tensor.presence}_{kind}").upper()


def tensor_item(kind: Kind, tensor: Declared, margin: str) -> list[str]:
    opening = f"{margin}.{tensor_macro(kind, tensor)}({tensor.name}, TensorType({{"
    return wrapped(opening, [dtype_text(dtype, "") for dtype in tensor.dtypes], "}))")


def attr_item(attr: Attr, type_name: str = "") -> str:
    """`type_name` is another spelling of its type, such as `Type` for an int."""
    head = f"{attr.name}, {type_name or ATTR_SETTERS[attr.type]}"
    if not attr.optional:
        return f".REQUIRED_ATTR({head})"
    names_dtype = attr.default_names_dtype or type_name == "Type"
    return f".ATTR({head}, {default_text(replace(attr, default_names_dtype=names_dtype), '')})"


def _description(op: Op, inputs: Sequence[Declared], outputs: Sequence[Declared]) -> Iterator[str]:
    if brief := "\n".join(op.comments.get("brief", ())) or op.summary:
        yield f"@brief {brief}"
    sections = {
        "@par Inputs:": _commented([tensor.first for tensor in inputs]),
        "@par Attributes:": _commented(op.attrs),
        "@par Outputs:": _commented([tensor.first for tensor in outputs]),
        **{heading: op.comments.get(key, ()) for key, heading in _CLOSING_SECTIONS.items()},
    }
    for heading, texts in sections.items():
        if texts:
            yield "\n".join([heading, *(f"@li {text}" for text in texts)])


def _commented(items: Sequence[Tensor | Attr]) -> Sequence[str]:
    return [f"{item.name}: {item.comment}" for item in items if item.comment]
