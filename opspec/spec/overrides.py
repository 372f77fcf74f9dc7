"""Merging a spec with the overrides that apply to one SoC."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from opspec.facts.socs import suggest_soc
from opspec.findings import Related
from opspec.rules.spec import CONFLICTING_OVERRIDES
from opspec.spec.document import ABSENT, Node
from opspec.spec.names import check_declared, first_of_each, names_in_doubt

Fields = dict[str, Node]


class TensorEntry(NamedTuple):
    name: Node
    fields: Fields  # its own, over the defaults


class SocView(NamedTuple):
    """A spec's tensors and types as one SoC sees them."""

    types: Node
    order: Node
    inputs: list[TensorEntry]
    outputs: list[TensorEntry]
    input_names: Collection[str] | None  # None if a fault may have hidden one
    fields_in_doubt: bool  # a fault in the defaults or an override may have hidden a field


def soc_scopes(spec: Node) -> list[Node]:
    """The overrides and tensors that name their SoCs."""
    entries = (*spec["inputs"], *spec["outputs"], *spec["overrides"])
    return [entry for entry in entries if "socs" in entry.children]


def check_scopes(spec: Node, socs: Collection[str]) -> None:
    """`socs` are the sound ones. A scope may also repeat a misspelt one, or spell it right."""
    faulty = [node.text for node in spec["socs"].children.values() if node.rejected]
    excused = {*faulty, *map(suggest_soc, faulty)}
    for scope in soc_scopes(spec):
        for name, node in first_of_each(scope["socs"], "SoC").items():
            help = f"add `{name}` to the spec's `socs`, or remove it here"
            if not socs or name in excused or not check_declared(node, socs, "a SoC", help=help):
                node.reject()


def view_of(spec: Node, soc: str, scopes: Sequence[Node]) -> SocView:
    """`scopes` are those of `soc_scopes` that name this SoC."""
    overrides = _overrides(spec, scopes)
    whole = _merged(spec, overrides, soc, only=("types", "order"))

    def tensors(direction: str) -> list[TensorEntry]:
        noun = direction[:-1]
        present = [t for t in spec[direction] if "socs" not in t.children or t in scopes]
        names = first_of_each((tensor["name"] for tensor in present), noun)
        changes: dict[str, list[Node]] = {}
        for change in (change for override in overrides for change in override[direction]):
            if (name := change["name"]) and (
                names_in_doubt(spec[direction]) or check_declared(name, names, f"an {noun}")
            ):
                changes.setdefault(name.value, []).append(change)
            else:
                change.damage()
        return [
            TensorEntry(name, defaults | _merged(name.parent or ABSENT, changes.get(key, ()), soc))
            for key, name in names.items()
        ]

    defaults = merged_section(spec, "tensor_defaults", soc, scopes)
    inputs, outputs = tensors("inputs"), tensors("outputs")
    return SocView(
        whole.get("types", ABSENT),
        whole.get("order", ABSENT),
        inputs,
        outputs,
        None if names_in_doubt(spec["inputs"]) else [entry.name.value for entry in inputs],
        spec["tensor_defaults"].damaged or spec["overrides"].damaged,
    )


def merged_section(spec: Node, key: str, soc: str, scopes: Sequence[Node]) -> Fields:
    return _merged(spec[key], [override[key] for override in _overrides(spec, scopes)], soc)


def shapes_tensors(scope: Node) -> bool:
    return not scope.children.keys() <= {"socs", "flags", "extra"}


def _overrides(spec: Node, scopes: Sequence[Node]) -> list[Node]:
    return [scope for scope in scopes if scope.parent is spec["overrides"]]


def _merged(base: Node, changes: Sequence[Node], soc: str, only: Collection[str] = ()) -> Fields:
    if not changes:
        return base.entries()
    changed: Fields = {}
    for key, node in (entry for change in changes for entry in change.entries().items()):
        if key == "name" or (only and key not in only):
            continue
        if (first := changed.setdefault(key, node)) is not node:
            node.report(
                CONFLICTING_OVERRIDES,
                f"two overrides set `{key}` for {soc}",
                f"remove {soc} from one override, or this key",
                at_key=True,
                related=(Related(first.key_span, "also set here"),),
            )
    return base.entries() | changed
