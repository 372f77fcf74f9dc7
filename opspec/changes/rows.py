"""Rows lost and gained on one SoC."""

from collections.abc import Iterator, Sequence

from opspec.changes.parameters import match
from opspec.changes.sides import Variant
from opspec.findings import Finding
from opspec.model import Row, Tensor
from opspec.phrases import counted, listed
from opspec.rules.changes import ADDED_ROWS, REMOVED_ROWS

_MOST_LOST_ROWS_NAMED = 200


def row_changes(old: Variant, new: Variant) -> Iterator[Finding]:
    """Whole rows are compared, on the tensors that both sides have."""
    groups = ((old.target.inputs, new.target.inputs), (old.target.outputs, new.target.outputs))
    pairs = [(was[i], now[j]) for was, now in groups for i, j in match(was, now).items()]
    before, after = _rows([was for was, _ in pairs]), _rows([now for _, now in pairs])
    names = [now.name for _, now in pairs]
    with_formats = any(form != "ND" for pair in pairs for side in pair for form in side.formats)
    # The likeliest place of the edit: the first tensor whose own values differ.
    was, now = next(
        (pair for pair in pairs if _rows(pair[:1]).keys() != _rows(pair[1:]).keys()),
        pairs[0] if pairs else (old.op, new.op),
    )
    span, related = now.span, old.before(was.span)
    if new.target.rows_span.path:
        span = new.target.rows_span
    if old.target.rows_span.path:
        related = old.before(old.target.rows_span)
    if lost := [row for row in before if row not in after]:
        yield REMOVED_ROWS.at(
            span,
            f"{new.op.name} loses {counted(len(lost), 'row')} on {new.target.soc}: "
            + _describe(names, lost, with_formats, _MOST_LOST_ROWS_NAMED),
            "keep every old row, and add new ones beside them",
            soc=new.target.soc,
            related=related,
        )
    if gained := [row for row in after if row not in before]:
        yield ADDED_ROWS.at(
            span,
            f"{new.op.name} gains {counted(len(gained), 'row')}: "
            + _describe(names, gained, with_formats, most=12),
            "",
        )


def _rows(tensors: Sequence[Tensor]) -> dict[Row, None]:
    columns = (zip(tensor.dtypes, tensor.formats, strict=True) for tensor in tensors)
    return dict.fromkeys(zip(*columns, strict=True))


def _describe(names: Sequence[str], rows: Sequence[Row], with_formats: bool, most: int) -> str:
    """`(x/y, index) = (float16, int32) and (float32, int64)`: tensors that agree share a place."""
    columns: dict[Row, dict[str, None]] = {}
    for name, column in zip(names, zip(*rows, strict=True), strict=True):
        columns.setdefault(column, {})[name] = None
    heading = _tuple(["/".join(group) for group in columns.values()])
    values = (
        _tuple([f"{dtype} {form}" if with_formats else dtype for dtype, form in row])
        for row in zip(*columns, strict=True)
    )
    return f"{heading} = {listed(values, most=most)}"


def _tuple(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"({', '.join(items)})"
