"""From a spec's `example` to the model."""

from collections.abc import Sequence

from opspec.facts.dtypes import DTYPES
from opspec.model import Attr, AttrValue, ElementsOf, Example, ExampleTensor, NamedSize
from opspec.rules.spec import INVALID_VALUE
from opspec.spec.attrs import attr_value
from opspec.spec.document import Node
from opspec.spec.names import check_declared, names_in_doubt


def read_example(spec: Node, attrs: Sequence[Attr]) -> Example:
    example = spec["example"]
    inputs = [tensor["name"].value for tensor in spec["inputs"] if tensor["name"]]
    types = {attr.name: attr.type for attr in attrs}

    def declared(section: str, names: Sequence[str], what: str) -> dict[str, Node]:
        return {
            name: node
            for name, node in example[section].entries().items()
            if node
            and (name in names or not names_in_doubt(spec[section]))
            and check_declared(node, names, what, at_key=True)
        }

    def check_size(node: Node) -> None:
        if isinstance(node.value, str) and not example["sizes"].damaged:
            help = f"give it a default, as in `sizes: {{{node.value}: 8}}`"
            check_declared(node, example["sizes"].entries(), "a size", help=help)

    def tensor(node: Node) -> ExampleTensor:
        if not isinstance(node.value, list | dict):
            return ExampleTensor((1,), values=(node.value,))
        shape = node if isinstance(node.value, list) else node["shape"]
        for dimension in shape:
            check_size(dimension)
        _check_content(node)
        return ExampleTensor(
            tuple(d.value if d.text.isidentifier() else _whole(d) for d in shape)
            if shape
            else (4, 8),
            tuple(node["range"].value) if node["range"] else None,
            tuple(node["values"].value) if node["values"] else None,
            int(node["list_length"].value) if node["list_length"] else None,
        )

    def value(node: Node, kind: str) -> AttrValue | NamedSize | ElementsOf:
        if kind == "int" and isinstance(node.value, dict):
            if node["elements_of"] and not names_in_doubt(spec["inputs"]):
                check_declared(node["elements_of"], inputs, "an input")
            return ElementsOf(node["elements_of"].value)
        if kind == "int" and isinstance(node.value, str) and node.value not in DTYPES:
            check_size(node)
            return NamedSize(node.value)
        return 0 if node.damaged else attr_value(node, kind)

    given_attrs = declared(
        "attrs", [a["name"].value for a in spec["attrs"] if a["name"]], "an attribute"
    )
    return Example(
        {name: int(node.value) for name, node in example["sizes"].entries().items() if node},
        {name: tensor(node) for name, node in declared("inputs", inputs, "an input").items()},
        {name: value(node, types[name]) for name, node in given_attrs.items() if name in types},
    )


def _whole(node: Node) -> int:
    """JSON Schema counts 4.0 as an integer."""
    return 0 if isinstance(node.value, str) else int(node.value)


def _check_content(node: Node) -> None:
    bounds = node["range"]
    if bounds and node["values"]:
        message = "a tensor takes `range` or `values`, not both"
        bounds.report(INVALID_VALUE, message, "remove one", at_key=True)
    elif bounds and not bounds.damaged and not bounds.value[0] <= bounds.value[1]:
        bounds.report(INVALID_VALUE, "this range is empty", "write the lowest value first")
