"""Giving JSON text another value while keeping its layout."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import mode
from typing import Any

from opspec.companions.json_text import children
from opspec.companions.source import Extent

_MARGIN = re.compile(r"\n([ \t]+)")


def same(first: Any, second: Any) -> bool:
    """Unlike `==`, this tells `0`, `0.0` and `false` apart."""
    return first == second and json.dumps(first) == json.dumps(second)


class Restyler:
    """Writes values in the manner of one file."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._indent = found[1] if (found := _MARGIN.search(text)) else "  "

    def patched(self, text: str, old: Any, new: Any, margin: str | None = None) -> str:
        """`text`, which spells `old`, changed to spell `new`. With no `margin`, it is one line."""
        if old is new or same(old, new):
            return text
        if old and isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
            return self._patched_object(text, old, new)
        if old and new and isinstance(old, list) and isinstance(new, list):
            return self.relisted(
                text, old, [(_model_for(old, *item), item[1]) for item in enumerate(new)]
            )
        return self._written(new, margin)

    def relisted(self, text: str, old: Sequence[Any], new: Sequence[tuple[int, Any]]) -> str:
        """An array, each of whose values is written like the old one at the index beside it."""
        if not new:
            return "[]"
        extents = list(children(text, 0).values())
        opening, closing = text[: extents[0].start], text[extents[-1].end :]
        gaps = [text[one.end : two.start] for one, two in pairwise(extents)]
        gaps.append(mode(gaps or ["," + (opening[1:] or " ")]))
        pieces, gap = [opening], gaps[-1]
        for index, value in new:
            # Gaps differ in a file that was typed. What is put into one has it on both sides.
            gap = gaps[index] if value is old[index] or len(new) == len(old) else gap
            pieces += [self._child(text, extents[index], old[index], value), gap]
        return "".join([*pieces[:-1], closing])

    def _patched_object(self, text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
        pieces, done = [], 0
        extents = sorted(children(text, 0).items(), key=lambda member: member[1])
        for key, extent in extents:
            pieces += [
                text[done : extent.start],
                self._child(text, extent, old[str(key)], new[str(key)]),
            ]
            done = extent.end
        margin = _margin_of(text, extents[-1][1])
        gap = " " if margin is None else self._newline + margin
        for key in (key for key in new if key not in old):
            pieces.append(f",{gap}{json.dumps(key)}: {self._written(new[key], margin)}")
        return "".join([*pieces, text[done:]])

    def _child(self, text: str, extent: Extent, old: Any, new: Any) -> str:
        return self.patched(text[slice(*extent)], old, new, _margin_of(text, extent))

    def _written(self, value: Any, margin: str | None) -> str:
        if margin is None:
            return json.dumps(value)
        return json.dumps(value, indent=self._indent).replace("\n", self._newline + margin)


def _model_for(old: Sequence[Any], position: int, value: Any) -> int:
    """The old element of the same name, or else the nearest to the same place."""
    named = (index for index, other in enumerate(old) if _name(other) == _name(value) is not None)
    return next(named, min(position, len(old) - 1))


def _name(value: Any) -> Any:
    holder = value[0] if value and isinstance(value, list) else value
    return holder.get("name") if isinstance(holder, dict) else None


def _margin_of(text: str, extent: Extent) -> str | None:
    start = text.rfind("\n", 0, extent.start)
    if start < 0:
        return None
    return found[1] if (found := _MARGIN.match(text, start)) else ""
