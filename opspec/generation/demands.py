"""What each list in a C++ definition must hold for the definition to give the spec's rows."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple, get_args

from opspec.cpp.layout import Direction, ListKey, ListRole, ListSource
from opspec.generation.sequences import alignment
from opspec.generation.syntax import Site, Syntax, literal, text_of
from opspec.model import Target, Tensor

Values = tuple[str, ...]
_PARALLEL_TO: dict[ListRole, ListRole] = {"bin_dtypes": "dtypes", "bin_formats": "formats"}


class Demand(NamedTuple):
    key: ListKey
    source: ListSource
    values: Values
    kept: list[int | None]  # for each value, the index of the old one that it continues
    site: Site | None
    counts: bool = True  # False for a list that the vendor ignores
    unfolds: bool = False  # a DataTypeList or FormatList that becomes a list of one value per row

    @property
    def changes(self) -> bool:
        return self.values != self.source.values


def named_tensors(target: Target) -> dict[tuple[Direction, str], Tensor]:
    sides: dict[Direction, tuple[Tensor, ...]] = {"input": target.inputs, "output": target.outputs}
    return {(side, tensor.name): tensor for side, tensors in sides.items() for tensor in tensors}


def demands(
    old: Target, new: Target, lists: Mapping[ListKey, ListSource], syntax: Syntax, unfold: bool
) -> Iterator[Demand]:
    """For two versions of a SoC that have the same tensors.

    An axis is a DataTypeList or FormatList, which the vendor crosses with all other lists. If the
    new rows are no such product, `unfold` turns the axes of several values into columns.
    """
    old_ports, new_ports = named_tensors(old), named_tensors(new)
    keys = [ListKey(old.soc, *port, role) for port in old_ports for role in get_args(ListRole)]
    axes = [
        key
        for key in keys
        if key.role in ("dtypes", "formats") and key in lists
        if lists[key].axis and not lists[key].followed
    ]
    # The axes vary within each row of the columns, so a column has one value per stride.
    old_stride = math.prod(len(lists[key].values) for key in axes)
    sizes = {key: len(set(getattr(new_ports[key.direction, key.tensor], key.role))) for key in axes}
    unfolded = {key for key in axes if unfold and sizes[key] > 1}
    new_stride = math.prod(size for key, size in sizes.items() if key not in unfolded)
    kept_rows = alignment(_column_rows(old, axes, old_stride), _column_rows(new, axes, new_stride))

    old_length = len(old.rows) // old_stride
    for key in keys:
        before, after = old_ports[key.direction, key.tensor], new_ports[key.direction, key.tensor]
        values: Values | None = getattr(after, key.role)
        site = syntax.site(key, before.span.line)
        source = lists.get(key) or _ignored_list(site, syntax, old_length)
        if values is None or source is None or source.followed:
            continue
        leader = key._replace(role=_PARALLEL_TO.get(key.role, key.role))
        if key.role != "unknown_formats" and source.axis and leader not in unfolded:
            values = tuple(dict(zip(getattr(after, leader.role), values, strict=False)).values())
        elif key.role != "unknown_formats":
            values = values[::new_stride]
        kept = _kept(source.values, values, kept_rows)
        yield Demand(key, source, values, kept, site, key in lists, key in unfolded)


def _column_rows(target: Target, axes: list[ListKey], stride: int) -> list[tuple[str, ...]]:
    on_axis = {(key.direction, key.tensor, key.role) for key in axes}
    columns = [
        getattr(tensor, role)[::stride]
        for port, tensor in named_tensors(target).items()
        for role in ("dtypes", "formats")
        if (*port, role) not in on_axis
    ]
    return list(zip(*columns, strict=True))


def _kept(old: Values, new: Values, kept_rows: list[int | None]) -> list[int | None]:
    """Where it can, a list gains its values at the new rows, so that parallel lists line up."""
    by_row = len(kept_rows) == len(new) and all(
        index is None or old[index : index + 1] == (value,)
        for index, value in zip(kept_rows, new, strict=True)
    )
    own = alignment(old, new)
    return kept_rows if by_row and kept_rows.count(None) <= own.count(None) else own


def _ignored_list(site: Site | None, syntax: Syntax, length: int) -> ListSource | None:
    """The formats of a ValueDepend tensor reach no table, yet a reader expects one per row."""
    if site is None:
        return None
    named = (source for name, source in syntax.constants if name == text_of(site.argument))
    source = literal(site.argument) or next(named, None)
    return source if source and len(source.values) == length else None
