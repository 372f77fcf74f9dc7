"""How findings about drift name things."""

import json
from collections.abc import Iterable, Sequence

from opspec.model import AttrValue, Op, shortest_float32
from opspec.phrases import listed, quoted

_MOST_ROWS = 6
_MOST_CLAUSES = 8


def sequence(names: Iterable[str]) -> str:
    return f"({', '.join(names) or 'none'})"


def rows_text(names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """`(x, y) = (int8, int32) and (bool, int32)`"""
    values = listed(dict.fromkeys(map(sequence, rows)), most=_MOST_ROWS)
    return f"{sequence(names)} = {values}"


def cell_text(dtype: str, format: str) -> str:
    return dtype if format == "ND" else f"{dtype} {format}"


def value_text(value: AttrValue) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(value_text, value))}]"
    if isinstance(value, float):
        return repr(shortest_float32(value))
    return json.dumps(value, ensure_ascii=False)


def or_generate(op: Op, advice: str) -> str:
    """Advice for a fault that `opspec generate` can mend, where the op has a spec."""
    return f"run `opspec generate`, or {advice}" if op.origin == "spec" else advice


def entries_label(count: int) -> str:
    return "only this entry" if count == 1 else f"the first of {count:,} such entries"


def clauses(texts: Iterable[str]) -> str:
    """Several differences in one message, each once."""
    distinct = list(dict.fromkeys(texts))
    rest = [f"and {len(distinct) - _MOST_CLAUSES:,} more"] if distinct[_MOST_CLAUSES:] else []
    return "; ".join(distinct[:_MOST_CLAUSES] + rest)


def here_and_there(differences: Iterable[tuple[str, str, str, str]]) -> tuple[str, list[str]]:
    """A message, and what it is about, from each (kind, name, state here, state there)."""
    groups: dict[tuple[str, str, str], dict[str, None]] = {}
    about = []
    for kind, name, here, there in differences:
        groups.setdefault((kind, here, there), {})[name] = None
        about.append(f"{name}: {here}")
    message = clauses(
        (f"{kind} {quoted(names)} is" if len(names) == 1 else f"{kind}s {quoted(names)} are")
        + f" {here} here and {there} in the definition"
        for (kind, here, there), names in groups.items()
    )
    return message, about
