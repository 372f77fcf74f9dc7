"""The model as a YAML spec, the way a careful person would write it."""

from collections.abc import Mapping, Sequence
from typing import Any

from opspec.emit.spec_tensors import (
    Entry,
    Fields,
    Signature,
    Wording,
    differences,
    merge_entries,
    word,
)
from opspec.emit.yaml_text import Block, block_lines, float32_data
from opspec.facts.dtypes import BY_NUMBER
from opspec.model import Attr, ElementsOf, Example, ExampleTensor, NamedSize, Op, Target
from opspec.settings import DEFAULT_FLAGS, FLAGS, stated_extras

_BOOLEANS: dict[str | None, bool] = {"true": True, "false": False}
_DEFAULTS: Fields = {flag.name: flag.default for flag in FLAGS}
_Tensors = tuple[Fields, dict[str, Fields]]


def spec_text(op: Op) -> str:
    tensors, tensor_changes = _tensors(op)
    flags, flag_changes = _shared_and_own({s: _flags(t) for s, t in op.targets.items()}, _DEFAULTS)
    extra, extra_changes = _shared_and_own({s: _extra(op, t) for s, t in op.targets.items()}, {})
    changes: list[dict[str, Fields]] = [
        tensor_changes,
        {soc: {"flags": own} for soc, own in flag_changes.items() if own},
        {soc: {"extra": own} for soc, own in extra_changes.items() if own},
    ]
    spec = {
        "opspec": 1,
        "op": op.name,
        "summary": op.summary,
        "socs": list(op.targets),
        **tensors,
        "attrs": list(map(_attr, op.attrs)),
        "flags": flags,
        "extra": extra,
        "overrides": _overrides(list(op.targets), changes),
        "fallback": op.fallback,
        "strict_format": op.strict_format,
        "launch_on_empty_outputs": op.launch_on_empty_outputs,
        "hccl_groups": op.hccl_groups,
        "hccl_servers": dict(op.hccl_servers),
        "callbacks": dict(op.callbacks),
        "comments": {
            key: texts[0] if len(texts) == 1 else texts for key, texts in op.comments.items()
        },
        "reference": op.reference,
    }
    stated = {key: value for key, value in spec.items() if value}
    if "inputs" not in stated and "outputs" not in stated:
        stated["inputs"] = []
    if op.example:
        stated["example"] = _example(op.example)
    return "".join(line + "\n" for line in block_lines(stated))


def _tensors(op: Op) -> _Tensors:
    """The keys that give one signature, and what each other SoC must override.

    That signature is the commonest or the one with the most variables, whichever comes out shorter.
    """
    groups = sorted(op.alike_targets(), key=lambda group: (-len(group), -len(group[0].rows)))
    richest = max(
        groups,
        key=lambda group: len({t.dtypes for t in group[0].tensors if len(set(t.dtypes)) > 1}),
    )
    if richest is groups[0]:
        return _based_on_first(op, groups)
    orders = groups, [richest, *(group for group in groups if group is not richest)]
    return min((_based_on_first(op, order) for order in orders), key=_length)


def _length(tensors: _Tensors) -> int:
    stated, changes = tensors
    overrides = _overrides(list(changes), [changes])
    return sum(map(len, block_lines(stated | {"overrides": overrides})))


def _based_on_first(op: Op, groups: Sequence[Sequence[Target]]) -> _Tensors:
    entries: list[Entry] = []
    signatures = [merge_entries(entries, group[0], [t.soc for t in group]) for group in groups]
    base = word(signatures[0], None)
    defaults, fields = differences(signatures[0], base, {})
    for entry, own in zip(signatures[0].entries, fields, strict=True):
        entry.fields = own
    changes = {}
    for group, signature in zip(groups[1:], signatures[1:], strict=True):
        changes.update(dict.fromkeys((t.soc for t in group), _change(signature, base, defaults)))

    stated: Fields = {"types": base.types.data, "order": base.types.order}
    stated["tensor_defaults"] = defaults
    for direction in ("inputs", "outputs"):
        stated[direction] = [
            {"name": entry.name, **(entry.fields or {})}
            | ({"socs": entry.socs} if len(entry.socs) < len(op.targets) else {})
            for entry in entries
            if entry.direction == direction
        ]
    return stated, changes


def _change(signature: Signature, base: Wording, base_defaults: Fields) -> Fields:
    wording = word(signature, base)
    change: Fields = {}
    if wording.types.data != base.types.data:
        change["types"] = wording.types.data
    if wording.types.order != base.types.order and _order_matters(wording.types.data):
        change["order"] = wording.types.order
    defaults, fields = differences(signature, wording, base_defaults)
    if defaults:
        change["tensor_defaults"] = defaults
    restated: dict[str, list[Fields]] = {}
    for entry, own in zip(signature.entries, fields, strict=True):
        if entry.fields is None:
            entry.fields = own
        elif own:
            restated.setdefault(entry.direction, []).append({"name": entry.name, **own})
    return change | restated


def _order_matters(types: object) -> bool:
    products: list[Any] = types if isinstance(types, list) else [types]
    return any(
        "rows" not in product and sum(isinstance(values, list) for values in product.values()) > 1
        for product in products
    )


def _flags(target: Target) -> Fields:
    return {flag.name: _BOOLEANS.get(target.settings.get(flag.key)) for flag in FLAGS}


def _extra(op: Op, target: Target) -> Fields:
    odd_flags = {
        k: v for k, v in target.settings.items() if k in DEFAULT_FLAGS and v not in _BOOLEANS
    }
    stated = odd_flags | stated_extras(op, target)
    return {key: _BOOLEANS.get(value, value) for key, value in stated.items()}


def _shared_and_own(
    by_soc: Mapping[str, Fields], defaults: Fields
) -> tuple[Fields, dict[str, Fields]]:
    """What most SoCs have, less the defaults; and each SoC's exceptions.

    It is one SoC's keys as a whole, so that a SoC added to the spec later is like a real one.
    """
    choices = list(by_soc.values())
    commonest = max(choices, key=lambda values: (choices.count(values), values == defaults))
    shared = dict.fromkeys(key for values in choices for key in values) | commonest
    own = {
        soc: {key: values.get(key) for key in shared if values.get(key) != shared[key]}
        for soc, values in by_soc.items()
    }
    return {key: value for key, value in shared.items() if value != defaults.get(key)}, own


def _overrides(
    socs: Sequence[str], changes: Sequence[Mapping[str, Mapping[str, object]]]
) -> list[Fields]:
    """One override for each set of SoCs that share a change."""
    overrides: dict[tuple[str, ...], Fields] = {}
    for by_soc in changes:
        for change in filter(None, by_soc.values()):
            sharing = tuple(soc for soc in socs if by_soc.get(soc) == change)
            overrides.setdefault(sharing, Block(socs=sharing)).update(change)
    return list(overrides.values())


def _attr(attr: Attr) -> Fields:
    fields: Fields = {"name": attr.name, "type": attr.type}
    if attr.default is not None:
        fields["default"] = float32_data(attr.default)
        if attr.default_names_dtype and type(attr.default) is int and attr.default in BY_NUMBER:
            fields["default"] = BY_NUMBER[attr.default].name
        if not attr.optional:
            fields["optional"] = False
    return fields | {k: v for k, v in (("version", attr.version), ("comment", attr.comment)) if v}


def _example(example: Example) -> Fields:
    parts = {
        "sizes": dict(example.sizes),
        "inputs": {name: _example_tensor(tensor) for name, tensor in example.inputs.items()},
        "attrs": {name: _example_attr(value) for name, value in example.attrs.items()},
    }
    return Block({key: part for key, part in parts.items() if part})


def _example_tensor(tensor: ExampleTensor) -> object:
    if tensor == ExampleTensor(tensor.shape):
        return tensor.shape
    if tensor.values and tensor == ExampleTensor((1,), values=tensor.values[:1]):
        return tensor.values[0]
    return {key: value for key, value in tensor._asdict().items() if value is not None}


def _example_attr(value: object) -> object:
    if isinstance(value, ElementsOf):
        return {"elements_of": value.input}
    return value.name if isinstance(value, NamedSize) else float32_data(value)
