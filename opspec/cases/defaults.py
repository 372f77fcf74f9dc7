"""The default cases: each row at the example's sizes, and at sizes that trouble device kernels."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any

from opspec.cases.case import Case, CaseResult
from opspec.model import snake_case
from opspec.runner.choices import Choices
from opspec.runner.example import (
    Draft,
    draft,
    free_templates,
    full_example,
    main_template,
    wanted_dtypes,
)
from opspec.runner.names import members
from opspec.runner.rows import Rows
from opspec.tensors.dtypes import CannotHold

LARGE_ELEMENTS = 2**20

Sizes = Mapping[str, int]
Resize = Callable[[Sizes], Draft]


def default_cases(
    rows: Rows, choices: Choices, attrs: Mapping[str, Any], values: Mapping[str, Any]
) -> Iterator[Case | CaseResult]:
    """A size or shape of the caller's own is the only one that is made."""
    example = draft(rows, choices, attrs, values)
    sized = choices.sizes or choices.shapes or choices.shape is not None
    variants = {} if sized else _variants(rows, choices, attrs, values)
    main = rows.tensors[rows.main(example.inputs)]
    present = [rows.inputs[name] for name in example.inputs] + list(rows.outputs.values())
    digits = len(str(len(rows.all)))
    seen = set()
    for row in rows.matching(wanted_dtypes(rows, choices, example.inputs)):
        signature = tuple((tensor.dtypes[row], tensor.formats[row]) for tensor in present)
        if signature in seen:  # a repeat, or it differs only in an absent input
            continue
        seen.add(signature)
        stem = f"{snake_case(rows.op.name)}_{row + 1:0{digits}}_{main.dtypes[row]}"
        try:
            rows.held([row], example.inputs)
        except CannotHold as refusal:
            yield CaseResult(f"{stem}_example", "skipped", error=refusal)
            continue
        yield Case(f"{stem}_example", row, [example])
        for kind, drafts in variants.items():
            yield Case(f"{stem}_{kind}", row, drafts, varies=f"{stem}_example")


def _variants(
    rows: Rows, choices: Choices, attrs: Mapping[str, Any], values: Mapping[str, Any]
) -> dict[str, list[Draft]]:
    """For each kind of case, the calls to try, from the boldest change to the mildest."""
    example = full_example(rows, choices, values)
    main = main_template(example)
    if names := [size for size in dict.fromkeys(main) if isinstance(size, str)]:
        usual = dict(example.sizes)

        def resize(sizes: Sizes) -> Draft:
            return draft(rows, choices._replace(sizes=sizes), attrs, values)

    elif len(set(free_templates(example))) == 1:  # no names tie the shapes, but all are alike
        usual = {str(axis): int(size) for axis, size in enumerate(main)}
        names = list(usual)

        def resize(sizes: Sizes) -> Draft:
            shape = tuple({**usual, **sizes}.values())
            return draft(rows, choices._replace(shape=shape), attrs, values)

    else:
        return {}

    groups = [names, *([name] for name in names)]
    candidates: dict[str, list[Sizes]] = {
        "smallest": [dict.fromkeys(group, 1) for group in (list(usual), *groups)],
        "tail": [_odd(usual, group) for group in groups],
        "large": [_grown(usual, group, resize) for group in groups],
    }
    variants: dict[str, list[Draft]] = {}
    seen = [resize({})]
    for kind, changes in candidates.items():
        for call in map(resize, changes):
            if call not in seen:
                seen.append(call)
                variants.setdefault(kind, []).append(call)
    return variants


def _odd(usual: Sizes, names: Sequence[str]) -> Sizes:
    """Odd sizes, so that neither a row nor the whole is a multiple of 32 bytes."""
    sizes = {name: usual[name] | 1 for name in names}
    sizes[names[-1]] += 32  # at least one full block before the tail, even of single bytes
    return sizes


def _grown(usual: Sizes, names: Sequence[str], resize: Resize) -> Sizes:
    """Double the sizes in turn, which keeps their alignment, until an input is large."""
    sizes = {name: usual[name] for name in names}
    for name, _ in zip(cycle(reversed(names)), range(LARGE_ELEMENTS.bit_length()), strict=False):
        inputs = members(resize(sizes).inputs)
        if any(math.prod(recipe.shape) >= LARGE_ELEMENTS for _, _, recipe in inputs):
            break
        sizes[name] *= 2
    return sizes
