"""The shortest way to say a set of rows under `types`, in their order."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opspec.emit.yaml_text import Block, block_lines

_Row = tuple[str, ...]
_MOST_SINGLE_ROWS = 8
_LINE_COST = 25  # in characters: a shorter spec is worth somewhat longer lines


class Types(NamedTuple):
    data: object  # what goes under `types`
    order: list[str]  # empty where the order of first use is right


class _Product(NamedTuple):
    values: list[list[str]]  # for each variable
    order: list[int]  # the variables that vary, slowest first
    length: int


def types_of(columns: Mapping[str, Sequence[str]]) -> Types:
    """`columns` holds each variable's value in every row, in the order of first use."""
    names = list(columns)
    varying = [name for name in names if len(set(columns[name])) > 1]
    if len(varying) <= 1:
        listed = (varying or names)[:1]  # repeated rows need a list even if nothing varies
        values = {n: _one_or_list(c if n in listed else c[:1]) for n, c in columns.items()}
        return Types(Block(values), [])

    rows = list(zip(*columns.values(), strict=True))
    products = []
    start = 0
    while start < len(rows):
        products.append(_longest_product(rows, start))
        start += products[-1].length
    mappings = [dict(zip(names, map(_one_or_list, p.values), strict=True)) for p in products]
    orders = [[names[i] for i in p.order] if p.order != sorted(p.order) else [] for p in products]
    if len(products) == 1:
        return Types(Block(mappings[0]), orders[0])
    blocks = [
        m | {"order": order} if order else m for m, order in zip(mappings, orders, strict=True)
    ]
    table = Block(columns=names, rows=rows)
    if len(products) == len(rows) > _MOST_SINGLE_ROWS:
        return Types(table, [])
    return Types(min(blocks, table, key=_cost), [])


def _one_or_list(values: Sequence[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else list(values)


def _cost(types: object) -> int:
    return sum(len(line) + _LINE_COST for line in block_lines({"types": types}))


def _longest_product(rows: list[_Row], start: int) -> _Product:
    """Grow a product from one row, a variable at a time, the fastest-varying first."""
    first = rows[start]
    values = [[value] for value in first]
    order: list[int] = []
    length = 1
    while start + length < len(rows):
        changed = [i for i, value in enumerate(rows[start + length]) if value != first[i]]
        if len(changed) != 1 or (variable := changed[0]) in order:
            break
        unit = rows[start : start + length]
        end = start + length
        while end < len(rows):
            value = rows[end][variable]
            expected = [(*row[:variable], value, *row[variable + 1 :]) for row in unit]
            if value in values[variable] or rows[end : end + len(unit)] != expected:
                break
            values[variable].append(value)
            end += len(unit)
        if end == start + length:
            break
        order.insert(0, variable)
        length = end - start
    return _Product(values, order, length)
