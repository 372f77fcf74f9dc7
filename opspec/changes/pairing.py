"""Which old op is which new one."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from opspec.changes.sides import Side
from opspec.project.loading import Definition

Definitions = Sequence[Definition]
"""Those of one op in one set: several when each has its own SoCs."""


class Pair(NamedTuple):
    """One side is empty for an op that was added or removed. The names differ for a rename."""

    olds: Definitions
    news: Definitions


def pairs(old: Side, new: Side) -> Iterator[Pair]:
    olds, news = _by_op(old), _by_op(new)
    for key in [key for key in olds if key in news]:
        yield Pair(olds.pop(key), news.pop(key))
    # An op may leave experimental/ for the main set. The reverse takes it out of the build.
    for folder, name in list(olds):
        if ("", name) in news:
            yield Pair(olds.pop((folder, name)), news.pop(("", name)))
    for clue in _RENAME_CLUES:
        gone, come = _by_clue(old, olds, clue), _by_clue(new, news, clue)
        for value, keys in gone.items():
            if len(keys) == 1 == len(come.get(value, ())):
                yield Pair(olds.pop(keys[0]), news.pop(come[value][0]))
    yield from (Pair(definitions, ()) for definitions in olds.values())
    yield from (Pair((), definitions) for definitions in news.values())


_Key = tuple[str, str]
_Clue = Callable[[Side, Definition], Hashable]
_RENAME_CLUES: tuple[_Clue, ...] = (
    lambda side, found: found.op.name.lower(),
    lambda side, found: side.relative(found.op.span.path),
)


def _by_op(side: Side) -> dict[_Key, list[Definition]]:
    groups: dict[_Key, list[Definition]] = {}
    for definition in side.project.definitions:
        groups.setdefault((side.set_of(definition), definition.op.name), []).append(definition)
    return groups


def _by_clue(
    side: Side, groups: dict[_Key, list[Definition]], clue: _Clue
) -> dict[Hashable, list[_Key]]:
    keys: dict[Hashable, list[_Key]] = {}
    for key, definitions in groups.items():
        keys.setdefault((key[0], clue(side, definitions[0])), []).append(key)
    return keys
