"""Comparing two lists of names by position."""

from collections.abc import Sequence


def first_moved(names: Sequence[str | None], expected: Sequence[str]) -> int | None:
    """The first position that holds a name which `expected` has at another."""
    known = set(expected)
    pairs = enumerate(zip(names, expected, strict=False))
    return next((at for at, (name, own) in pairs if name != own and name in known), None)


def first_difference(names: Sequence[str | None], expected: Sequence[str]) -> int:
    """The first position at which the lists differ; the shorter one's length if at none."""
    pairs = enumerate(zip(names, expected, strict=False))
    differing = (at for at, (name, own) in pairs if name not in (own, None))
    return next(differing, min(len(names), len(expected)))
