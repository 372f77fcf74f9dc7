"""Giving an entry of a binary.json the op's tensors and attributes. Its other keys stay."""

from collections.abc import Iterator, Sequence
from typing import Any

from opspec.companions.drift.order import first_moved
from opspec.emit.binary_json import Json, attr_json, plain_entry
from opspec.facts.dtypes import dtype_named
from opspec.facts.opdef import attr_type_named
from opspec.model import Op, Target, Tensor

SIDES = ("inputs", "outputs")
_ABSENT: list[Json] = []  # stands for a tensor that an entry has no item for, not even null


def unwrapped(item: Any) -> Json | None:
    """A tensor of an entry, which may be null or stand in a list."""
    tensor: Json | None = next(iter(item), None) if isinstance(item, list) else item
    return tensor


def tensors_of(entry: Json) -> list[Json | None]:
    return [unwrapped(item) for side in SIDES for item in entry.get(side) or ()]


def dtype_of(tensor: Json | None) -> str | None:
    return (dtype_named(tensor["dtype"]) or tensor["dtype"]) if tensor else None


def with_tensors(entry: Json, op: Op, target: Target, before: Target) -> tuple[Json, list[str]]:
    """The entry with one item for each tensor, and the names of those that it no longer has."""
    placed: list[Any] = []
    dropped: list[str] = []
    for side in SIDES:
        given = entry.get(side) or []
        own = list(_placed(given, getattr(target, side), getattr(before, side)))
        placed += own
        left = (item for item in given if not any(item is other for other in own))
        dropped += [f"{side[:-1]} `{t['name']}`" for t in map(unwrapped, left) if t]

    known = [(t, dtype_of(unwrapped(item))) for t, item in zip(target.tensors, placed, strict=True)]
    model = next(filter(None, tensors_of(entry)), None)
    rows = range(len(target.tensors[0].dtypes) if known else 0)
    row = max(rows, key=lambda row: sum(t.dtypes[row] == dtype for t, dtype in known), default=0)
    plain = plain_entry(op, target, row)
    items = iter(placed)
    sides = {side: [_item(next(items), own, model) for own in plain[side]] for side in SIDES}
    return entry | {side: own for side, own in sides.items() if own or entry.get(side)}, dropped


def _placed(
    given: Sequence[Any], tensors: Sequence[Tensor], old: Sequence[Tensor]
) -> Iterator[Any]:
    """The entry's item for each tensor. Items may be null or differently named, so where they
    line up with the old or the new tensors, it is their position that identifies them.
    """
    names = [tensor["name"] if tensor else None for tensor in map(unwrapped, given)]
    for own in (old, tensors):
        expected = [tensor.name for tensor in own]
        if len(names) == len(expected) and first_moved(names, expected) is None:
            names = list(expected)
    by_name = dict(zip(names, given, strict=True))
    return (by_name.get(tensor.name, _ABSENT) for tensor in tensors)


def _item(item: Any, plain: Any, model: Json | None) -> Any:
    """`plain` is what the vendor's recipe has at this place, and `model` shows the file's keys."""
    wanted, tensor = unwrapped(plain) or {}, unwrapped(item)
    if tensor is None and item is not _ABSENT and wanted["paramType"] != "required":
        return item
    if tensor is None:
        tensor = {key: value for key, value in wanted.items() if not model or key in model}
    elif str(tensor.get("index", wanted["index"])) != str(wanted["index"]):
        index = wanted["index"]
        tensor = tensor | {"index": str(index) if isinstance(tensor["index"], str) else index}
    if "paramType" in tensor:
        tensor = tensor | {"paramType": wanted["paramType"]}
    if not isinstance(plain, list):
        return tensor
    return [tensor, *item[1:]] if isinstance(item, list) else [tensor]


def with_attrs(entry: Json, op: Op, may_remove: bool) -> tuple[Json, list[str]]:
    """The entry with the op's attributes, and the names of those that it no longer has."""
    given = {attr["name"]: attr for attr in entry.get("attrs") or ()}
    any_value = any(attr.get("value", 0) is None for attr in given.values())
    attrs = []
    for attr in op.attrs:
        old = given.pop(attr.name, None)
        new = attr_json(attr)
        if any_value and (old is None or old.get("value") is None):
            new["value"] = None
        keeps = old is not None and attr_type_named(old["dtype"]) == attr.type
        attrs.append(old if keeps else (old or {}) | new)
    if not may_remove:
        return entry | {"attrs": attrs + list(given.values())} if attrs else entry, []
    dropped = [f"attribute `{name}`" for name in given]
    return entry | {"attrs": attrs} if attrs or dropped else entry, dropped
