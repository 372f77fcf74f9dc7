"""What a change would take away: `generate` does none of it without `--force`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opspec.findings import Related, Span, span_at
from opspec.generation.demands import named_tensors
from opspec.generation.edits import common_length
from opspec.generation.syntax import Syntax, text_of
from opspec.model import Op, Row, Target, Tensor
from opspec.phrases import counted, listed

MOVE_IT = "move it out of the code that changes, or make the change by hand"
_MOST_SHOWN = 20
_MESSAGE = re.compile(rb"(?:std::)?\w*(?:printf|puts|cout|cerr|assert|LOG|CHECK)")
_DIRECTIVE = re.compile(rb"^[ \t]*+(#[ \t]*+(?:if|el|define|pragma|include)[^\r\n]*)", re.MULTILINE)


class Loss(NamedTuple):
    what: str  # follows "remove"
    span: Span
    instead: str = "put it in the spec"  # how to keep it
    related: tuple[Related, ...] = ()


def model_losses(old: Op, new: Op) -> Iterator[Loss]:
    """The SoCs, tensors, rows and attributes that only `old` has."""
    gone: dict[str, list[Target]] = {}
    spans: dict[str, Span] = {}
    for soc, target in old.targets.items():
        if soc not in new.targets:
            yield Loss(f"the SoC {soc}", target.span)
            continue
        for what, span in _target_losses(target, new.targets[soc]):
            gone.setdefault(what, []).append(target)
            spans.setdefault(what, span)
    for what, targets in gone.items():
        yield Loss(f"{what} on {listed(target.soc for target in targets)}", spans[what])
    names = {attr.name for attr in new.attrs}
    yield from (Loss(f"attribute `{a.name}`", a.span) for a in old.attrs if a.name not in names)


def _target_losses(old: Target, new: Target) -> Iterator[tuple[str, Span]]:
    had, has = named_tensors(old), named_tensors(new)
    for (direction, name), tensor in had.items():
        if (direction, name) not in has:
            yield f"{direction} `{name}`", tensor.span
    common = [port for port in had if port in has]
    before, after = (_rows([tensors[port] for port in common]) for tensors in (had, has))
    if rows := [row for row in before if row not in after]:
        texts = (
            "(" + ", ".join(d if f == "ND" else f"{d} {f}" for d, f in row) + ")" for row in rows
        )
        what = "the row" if len(rows) == 1 else f"{counted(len(rows), 'row')},"
        yield f"{what} {listed(texts, most=3)}", had[common[0]].span


def _rows(tensors: Sequence[Tensor]) -> dict[Row, None]:
    return dict.fromkeys(Target("", tuple(tensors), (), {}).rows)


def text_losses(path: str, before: bytes, after: bytes) -> Iterator[Loss]:
    """What an edit of a C++ file leaves out, of the things that never reach the model."""
    unchanged = common_length(before, after)
    remaining = _asides(after)
    for noun, asides in _asides(before).items():
        missing = Counter(asides.values()) - Counter(remaining[noun].values())
        lost = []
        # Of several that read alike, those ahead of the first change are the least likely.
        for start, text in sorted(asides.items(), key=lambda a: a[0] + len(a[1]) <= unchanged):
            if missing[text]:
                missing[text] -= 1
                lost.append((start, text))
        if lost:
            first, *others = (_span(path, before, *aside) for aside in lost[:_MOST_SHOWN])
            related = tuple(Related(span, "and this") for span in others)
            yield Loss(counted(len(lost), noun), first, MOVE_IT, related)


def _asides(data: bytes) -> dict[str, dict[int, bytes]]:
    """Their texts, by kind and offset."""
    syntax = Syntax(data)
    statements = syntax.of_type("expression_statement", "static_assert_declaration")
    return {
        "comment": {node.start_byte: text_of(node).rstrip() for node in syntax.of_type("comment")},
        "preprocessor line": {at.start(1): at[1].rstrip() for at in _DIRECTIVE.finditer(data)},
        "logging or checking statement": {
            node.start_byte: text_of(node) for node in statements if _MESSAGE.match(text_of(node))
        },
    }


def _span(path: str, data: bytes, start: int, text: bytes) -> Span:
    ahead, first_line = (
        part.decode("utf-8-sig", "surrogateescape") for part in (data[:start], text.splitlines()[0])
    )
    return span_at(path, ahead, len(ahead), len(first_line))
