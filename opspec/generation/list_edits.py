"""The first everyday edit: extending the dtype and format lists of a definition in place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from tree_sitter import Node

from opspec.cpp.layout import ListKey, ListSource, Range
from opspec.emit.cpp_lists import Column, NamedLists, Use
from opspec.emit.cpp_text import dtype_text, format_text
from opspec.generation.demands import Demand, Values
from opspec.generation.edits import Edit, lines_after, margin_at
from opspec.generation.sequences import alignment, relisted
from opspec.generation.syntax import Site, Syntax, operands, range_of, text_of

_PREFIX = re.compile(rb"((?:\w*::)*)(?:DT|FORMAT)_\w+")


class Approach(IntEnum):
    """What to do with the lists that are not plain literals, from the smallest edit up."""

    FOLLOW = 0  # trust them to follow from the literals
    GUESS = 1  # extend the constants that they seem to be computed from
    RESTATE_COMPUTED = 2  # give the tensor a literal instead
    RESTATE_SIZED = 3  # likewise for `vector(other.size(), value)`
    RESTATE_NAMED = 4  # likewise for every constant, since another op may use it


class ListEdits(NamedTuple):
    edits: list[Edit]
    unmet: list[ListKey]  # lists that a SoC shared with others, and must now state itself


def list_edits(demands: Sequence[Demand], syntax: Syntax, approach: Approach) -> ListEdits:
    by_site: defaultdict[object, defaultdict[ListSource, list[Demand]]]
    by_site = defaultdict(lambda: defaultdict(list))
    for demand in demands:
        by_site[demand.site or demand.key][demand.source].append(demand)
    chosen, unmet = [], []
    for sharing in (group for sources in by_site.values() for group in sources.values()):
        values = Counter(demand.values for demand in sharing).most_common(1)[0][0]
        chosen.append(next(demand for demand in sharing if demand.values == values))
        unmet += [demand.key for demand in sharing if demand.values != values and demand.counts]
    if approach == Approach.GUESS:
        chosen = [_with_guessed_source(demand, syntax) for demand in chosen]

    # Tensors may share a constant too. It goes the way that most of them need.
    needs = [_needs(demand, syntax, approach) for demand in chosen]
    votes: defaultdict[Range, Counter[object]] = defaultdict(Counter)
    for need in needs:
        for place, content in (need or {}).items():
            votes[place][content] += 1
    edits: dict[int, Edit] = {}
    restated = []
    for demand, need in zip(chosen, needs, strict=True):
        if need is not None and all(votes[p].most_common(1)[0][0] == c for p, c in need.items()):
            edits |= {edit.start: edit for edit in _source_edits(demand, syntax.data)}
        elif demand.site and len(by_site[demand.site]) == 1:  # not in a helper for several SoCs
            restated.append((demand.site, demand))
        else:
            unmet.append(demand.key)
    methods = {demand.site.method for demand in chosen if demand.unfolds and demand.site}
    renames = (Edit(*range_of(name), text_of(name).removesuffix(b"List")) for name in methods)
    return ListEdits([*edits.values(), *_site_edits(restated, syntax), *renames], unmet)


def _needs(demand: Demand, syntax: Syntax, approach: Approach) -> dict[Range, object] | None:
    """What each place behind a list must hold; None if no edit of those places will do."""
    source, values = demand.source, demand.values
    if source.kind == "computed":
        return None if approach >= Approach.RESTATE_COMPUTED and demand.changes else {}
    inline = demand.site is not None and range_of(demand.site.argument) == source.braces
    is_fixed = (
        source.other_file
        or not source.elements
        or (source.braces and syntax.has_fixed_size(source.braces))
        or (approach == Approach.RESTATE_NAMED and not inline)
    )
    if source.kind == "repeated" and not source.count and approach >= Approach.RESTATE_SIZED:
        return None
    if is_fixed:
        return None if demand.changes else {}
    if source.braces:
        return {source.braces: values}
    if len(set(values)) > 1:
        return None
    return {source.elements[0]: values[0]} | ({source.count: len(values)} if source.count else {})


def _source_edits(demand: Demand, data: bytes) -> Iterator[Edit]:
    source = demand.source
    if not demand.changes or not source.elements:
        return
    spellings = [data[start:end] for start, end in source.elements]
    known = dict(zip(source.values, spellings, strict=False))
    prefix = next((found[1] for text in spellings if (found := _PREFIX.fullmatch(text))), b"ge::")
    spell = dtype_text if _type(demand) == "DataType" else format_text
    texts = [known.get(value) or spell(value, prefix.decode()).encode() for value in demand.values]
    if braces := source.braces:
        # Values at the new rows keep parallel lists lined up. Where that touches more lines and
        # no comment depends on it, a repeated value goes at the end of its run instead.
        plans = [demand.kept]
        if b"/" not in data[slice(*braces)]:
            plans.append(alignment(source.values, demand.values))
        lists = (
            [t if old is None else old for old, t in zip(kept, texts, strict=True)]
            for kept in plans
        )
        edits = (relisted(data, source.elements, braces.end - 1, wanted) for wanted in lists)
        yield min(edits, key=lambda edit: _new_lines(data, edit))
        return
    yield Edit(*source.elements[0], texts[0])
    if source.count:
        yield Edit(*source.count, b"%d" % len(texts))


def _new_lines(data: bytes, edit: Edit) -> int:
    return (
        Counter(edit.text.splitlines()) - Counter(data[edit.start : edit.end].splitlines())
    ).total()


def _with_guessed_source(demand: Demand, syntax: Syntax) -> Demand:
    """A computed list is often a constant copied, or one crossed with others."""
    if demand.source.kind != "computed" or demand.site is None:
        return demand
    words = set(re.findall(rb"\w+", text_of(demand.site.argument)))
    for old, new in (
        (demand.source.values, demand.values),
        (_distinct(demand.source.values), _distinct(demand.values)),
    ):
        matching = [(name, source) for name, source in syntax.constants if source.values == old]
        likely = [source for name, source in matching if name in words]
        if sources := likely or [source for _, source in matching]:
            return demand._replace(source=sources[0], values=new, kept=alignment(old, new))
    return demand


def _distinct(values: Values) -> Values:
    return tuple(dict.fromkeys(values))


def _type(demand: Demand) -> str:
    return "DataType" if demand.key.role.endswith("dtypes") else "Format"


def _site_edits(restated: Sequence[tuple[Site, Demand]], syntax: Syntax) -> Iterator[Edit]:
    """Gives each tensor its own list, declared at the top of its block."""
    by_block: defaultdict[Node, list[tuple[Site, Demand]]] = defaultdict(list)
    for site, demand in restated:
        by_block[site.statement.parent or site.statement].append((site, demand))
    taken = set(syntax.names)
    for block, members in by_block.items():
        columns = [Column(_type(demand), demand.values) for _, demand in members]
        tensors = [demand.key.tensor for _, demand in members]
        lists = NamedLists(map(Use, columns, tensors), taken, name_all=True)
        taken.update(lists.names.values())
        for (site, _), column in zip(members, columns, strict=True):
            yield Edit(*range_of(site.argument), lists.names[column].encode())
        margin = margin_at(syntax.data, operands(block)[0].start_byte).decode()
        yield lines_after(syntax.data, block.start_byte + 1, list(lists.declarations(margin)))
