"""Which of a definition's rows the entries of a binary.json serve."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from opspec.companions.binary_json import Entry, EntryTensor
from opspec.facts.dtypes import DTYPES, dtype_named
from opspec.facts.formats import PLAIN_FORMATS
from opspec.model import Target, Tensor

# `DtypeByte` matches these by their width, and any other dtype only with itself.
_MATCHED_BY_WIDTH = frozenset(
    {"int64", "uint64", "double", "complex64", "int32", "uint32", "float32", "complex32"}
    | {"int16", "uint16", "float16", "bfloat16", "int8", "uint8", "bool", "hifloat8"}
    | {name for name in DTYPES if name.startswith(("float8", "float6", "float4"))}
)


class Coverage(NamedTuple):
    missing_rows: tuple[int, ...]  # of `Target.rows`; the first of those with equal key dtypes
    spare_entries: tuple[int, ...]  # those that serve no row


def key_positions(target: Target) -> list[int]:
    """The tensors by which a kernel is looked up. Optional ones take no part."""
    return [position for position, tensor in enumerate(target.tensors) if not tensor.optional]


def fits(entry: Entry, target: Target) -> bool:
    """Whether an entry has a place for each of the target's tensors."""
    return len(entry.inputs) == len(target.inputs) and len(entry.outputs) == len(target.outputs)


def coverage(entries: Sequence[Entry], target: Target) -> Coverage:
    """A row is missing if no entry has its dtypes, and an entry is spare if no row has its dtypes
    and formats. An entry that does not fit the target serves nothing.
    """
    tensors = target.tensors
    row_count = len(tensors[0].dtypes) if tensors else 0
    columns = {position: _Column(tensors[position]) for position in key_positions(target)}
    served, spare = 0, []
    for number, entry in enumerate(entries):
        by_dtype = by_format = -1 if fits(entry, target) else 0
        given = entry.inputs + entry.outputs
        for position, column in columns.items():
            if by_dtype and (tensor := given[position]):
                by_dtype &= column.rows_with_dtype(tensor)
                by_format &= column.rows_with_format(tensor)
        served |= by_dtype
        if not by_dtype & by_format:
            spare.append(number)

    missing: dict[tuple[str, ...], int] = {}
    for row in range(row_count):
        if not served >> row & 1:
            missing.setdefault(tuple(tensors[position].dtypes[row] for position in columns), row)
    return Coverage(tuple(missing.values()), tuple(spare))


class _Column:
    """One tensor's rows as bit sets, so that an entry meets all rows in one step."""

    def __init__(self, tensor: Tensor) -> None:
        self._by_dtype = _rows_by(tensor.dtypes, _dtype)
        self._by_width = _rows_by(tensor.dtypes, _width)
        self._by_format = _rows_by(tensor.formats, _layout)

    def rows_with_dtype(self, tensor: EntryTensor) -> int:
        if tensor.by_width:
            return _union(self._by_width, map(_width, tensor.dtypes))
        return _union(self._by_dtype, map(_dtype, tensor.dtypes))

    def rows_with_format(self, tensor: EntryTensor) -> int:
        return -1 if tensor.any_format else _union(self._by_format, map(_layout, tensor.formats))


def _rows_by(column: Sequence[str], key_of: Callable[[str], str]) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, key in enumerate(map(key_of, column)):
        rows[key] = rows.get(key, 0) | 1 << row
    return rows


def _union(rows: dict[str, int], keys: Iterable[str]) -> int:
    union = 0
    for key in keys:
        union |= rows.get(key, 0)
    return union


@lru_cache(maxsize=256)
def _dtype(spelling: str) -> str:
    return dtype_named(spelling) or spelling


@lru_cache(maxsize=256)
def _width(spelling: str) -> str:
    dtype = _dtype(spelling)
    return f"{DTYPES[dtype].bits} bits" if dtype in _MATCHED_BY_WIDTH else dtype


def _layout(format: str) -> str:
    return "ND" if format in PLAIN_FORMATS else format
