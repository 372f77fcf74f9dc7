"""The tensors and attributes of each entry of a binary.json. A rule gives one finding per file."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from opspec.companions.binary_json import BinaryJson, EntryAttr, EntryTensor
from opspec.companions.drift.order import first_difference, first_moved
from opspec.companions.drift.wording import clauses, entries_label, or_generate, sequence
from opspec.companions.json_text import Key
from opspec.facts.opdef import attr_type_named
from opspec.findings import Finding, Related, Rule
from opspec.model import Op, Target, Tensor
from opspec.phrases import counted, quoted
from opspec.rules import companions as rules

Part = TypeVar("Part")
EntryTensors = tuple[EntryTensor | None, ...]


class _Fault(NamedTuple):
    keys: tuple[Key, ...]  # from the entry to the value at fault
    text: str
    about: Sequence[str]  # as a baseline stores it
    related: Related


def misshapen(file: BinaryJson, op: Op, target: Target) -> Finding | None:
    advice = (
        "give each entry one item per tensor, in the definition's order: `null` for an absent "
        "optional one, and a list around a dynamic one"
    )
    faults = _tensor_faults(file, target, partial(_shape_faults, target))
    return next(_merged(rules.BINARY_TENSORS, file, faults, or_generate(op, advice)), None)


def tensor_findings(file: BinaryJson, op: Op, target: Target) -> Iterator[Finding]:
    """For entries that are not misshapen."""
    for rule, find, advice in (
        (rules.BINARY_INDEX, _index_faults, "number the inputs from 0, and the outputs likewise"),
        (rules.BINARY_PARAM_TYPE, _param_type_faults, "make `paramType` the same in both files"),
    ):
        yield from _merged(rule, file, _tensor_faults(file, target, find), or_generate(op, advice))


def attr_findings(file: BinaryJson, op: Op) -> Iterator[Finding]:
    order = sequence(attr.name for attr in op.attrs)
    listing = f"list the attributes as {order}" if op.attrs else 'remove "attrs"'
    for rule, find, advice in (
        (rules.BINARY_ATTR_SET, _attr_set_faults, f"{listing} in every entry"),
        (rules.BINARY_ATTR_ORDER, _attr_order_faults, f"{listing} in every entry"),
        (rules.BINARY_ATTR_TYPE, _attr_type_faults, "give `dtype` the definition's type"),
    ):
        faults = _faults((entry.attrs for entry in file.entries), partial(find, op))
        yield from _merged(rule, file, faults, or_generate(op, advice))


def _faults(
    parts: Iterable[Part], find: Callable[[Part], Iterator[_Fault]]
) -> list[tuple[int, _Fault]]:
    """The faults in one part of each entry, with the entry's number. Most parts repeat."""
    known: dict[Part, list[_Fault]] = {}
    faults: list[tuple[int, _Fault]] = []
    for number, part in enumerate(parts):
        if (found := known.get(part)) is None:
            found = known[part] = list(find(part))
        faults += ((number, fault) for fault in found)
    return faults


def _tensor_faults(
    file: BinaryJson,
    target: Target,
    find: Callable[[str, Sequence[Tensor], EntryTensors], Iterator[_Fault]],
) -> list[tuple[int, _Fault]]:
    inputs = _faults((e.inputs for e in file.entries), partial(find, "input", target.inputs))
    outputs = _faults((e.outputs for e in file.entries), partial(find, "output", target.outputs))
    return inputs + outputs


def _merged(
    rule: Rule, file: BinaryJson, faults: list[tuple[int, _Fault]], advice: str
) -> Iterator[Finding]:
    if faults:
        number, first = faults[0]
        about = (item for _, fault in faults for item in fault.about)
        yield rule.at(
            file.span("op_list", number, *first.keys),
            clauses(fault.text for _, fault in faults),
            advice,
            related=[first.related],
            label=entries_label(len({number for number, _ in faults})),
            about=about,
        )


def _shape_faults(
    target: Target, kind: str, tensors: Sequence[Tensor], given: EntryTensors
) -> Iterator[_Fault]:
    names = [item and item.name for item in given]
    expected = [tensor.name for tensor in tensors]
    written = sequence(name or "null" for name in names)
    if len(given) != len(tensors):
        at = first_difference(names, expected)
        span = tensors[min(at, len(tensors) - 1)].span if tensors else target.span
        yield _Fault(
            (f"{kind}s", at, "name"),
            f"an entry has {counted(len(given), kind)} {written}, "
            f"but the definition has {len(tensors)} {sequence(expected)}",
            [f"{kind}s {written}: {len(tensors)}"],
            Related(span, f"the definition has {counted(len(tensors), kind)}"),
        )
    elif (moved := first_moved(names, expected)) is not None:
        yield _Fault(
            (f"{kind}s", moved, "name"),
            f"the {kind}s are {written}, but the definition has {sequence(expected)}",
            [f"{kind}s {written}"],
            Related(tensors[moved].span, f"`{expected[moved]}` has this position"),
        )
    else:
        for position, (tensor, item) in enumerate(zip(tensors, given, strict=True)):
            if item is None and tensor.presence == "required":
                here = "is null"
            elif item and item.in_list != (tensor.presence == "dynamic"):
                here = "is wrapped in a list" if item.in_list else "is not wrapped in a list"
            else:
                continue
            yield _Fault(
                (f"{kind}s", position),
                f"{kind} `{tensor.name}` {here}, but it is {tensor.presence} in the definition",
                [f"{kind} {tensor.name}"],
                Related(tensor.span, f"{tensor.presence} here"),
            )


def _index_faults(kind: str, tensors: Sequence[Tensor], given: EntryTensors) -> Iterator[_Fault]:
    for position, (tensor, item) in enumerate(zip(tensors, given, strict=True)):
        if item and item.number not in (None, str(position)):
            yield _Fault(
                _keys_to(kind, position, item, "index"),
                f"{kind} `{tensor.name}` has index {item.number} at position {position}",
                [f"{kind} {tensor.name}"],
                Related(tensor.span, f"{kind} {position} of the definition"),
            )


def _param_type_faults(
    kind: str, tensors: Sequence[Tensor], given: EntryTensors
) -> Iterator[_Fault]:
    for position, (tensor, item) in enumerate(zip(tensors, given, strict=True)):
        expected = "optional" if tensor.optional else tensor.presence
        if item and item.param_type not in (None, expected):
            yield _Fault(
                _keys_to(kind, position, item, "paramType"),
                f"{kind} `{tensor.name}` is {item.param_type} here "
                f"and {expected} in the definition",
                [f"{kind} {tensor.name}"],
                Related(tensor.span, f"{expected} here"),
            )


def _keys_to(kind: str, position: int, item: EntryTensor, key: str) -> tuple[Key, ...]:
    return (f"{kind}s", position, 0, key) if item.in_list else (f"{kind}s", position, key)


def _attr_set_faults(op: Op, given: tuple[EntryAttr, ...]) -> Iterator[_Fault]:
    names = [attr.name for attr in given]
    expected = [attr.name for attr in op.attrs]
    extra, missing = Counter(names) - Counter(expected), Counter(expected) - Counter(names)
    if not (extra or missing):
        return
    if extra and missing:
        text = f"an entry has {_attributes(extra)} where the definition has {quoted(missing)}"
    elif missing:
        text = f"an entry lacks {_attributes(missing)} of the definition"
    elif extra.keys() <= set(expected):
        text = f"an entry repeats {_attributes(extra)}"
    else:
        text = f"an entry has {_attributes(extra)}, which the definition lacks"
    related = next(
        (
            Related(attr.span, f"`{attr.name}` is declared here")
            for attr in op.attrs
            if attr.name in missing
        ),
        Related(op.span, f"the definition has {counted(len(expected), 'attribute')}"),
    )
    at = next((at for at, name in enumerate(names) if name in extra), None)
    keys = ("attrs",) if at is None else ("attrs", at, "name")
    yield _Fault(keys, text, [*extra, *missing], related)


def _attributes(names: Collection[str]) -> str:
    return f"the {'attribute' if len(names) == 1 else 'attributes'} {quoted(names)}"


def _attr_order_faults(op: Op, given: tuple[EntryAttr, ...]) -> Iterator[_Fault]:
    names = [attr.name for attr in given]
    expected = [attr.name for attr in op.attrs]
    if names != expected and sorted(names) == sorted(expected):
        at = first_difference(names, expected)
        yield _Fault(
            ("attrs", at, "name"),
            f"the attributes are in the order {sequence(names)}, "
            f"but the definition has {sequence(expected)}",
            [sequence(names)],
            Related(op.attrs[at].span, f"`{expected[at]}` has this position"),
        )


def _attr_type_faults(op: Op, given: tuple[EntryAttr, ...]) -> Iterator[_Fault]:
    declared = {attr.name: attr for attr in op.attrs}
    for position, (name, written) in enumerate(given):
        if (attr := declared.get(name)) and attr_type_named(written) != attr.type:
            yield _Fault(
                ("attrs", position, "dtype"),
                f"attribute `{name}` is {written} here and {attr.type} in the definition",
                [f"{name}: {written}"],
                Related(attr.span, f"{attr.type} here"),
            )
