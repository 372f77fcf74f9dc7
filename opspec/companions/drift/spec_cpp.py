"""An op's C++ definition against its spec. Silent exactly when the two mean the same."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from opspec.companions.drift.order import first_difference
from opspec.companions.drift.wording import cell_text, rows_text, sequence, value_text
from opspec.findings import Finding, Related, Span
from opspec.model import Attr, Op, Row, Target, Tensor
from opspec.phrases import counted, listed, quoted
from opspec.rules.companions import SPEC_CPP_MISMATCH

_HELP = "run `opspec generate` to make the C++ follow the spec, or correct the spec"
_ROW_FIELDS = ("dtypes", "formats")
# These change with the rows, and would only repeat a finding about them.
_PER_ROW_FIELDS = ("unknown_formats", "bin_dtypes", "bin_formats")
_FIELD_NAMES = {
    "unknown_formats": "unknown_format",
    "bin_dtypes": "bin_dtype",
    "bin_formats": "bin_format",
    "presence": "ParamType",
}


class _Difference(NamedTuple):
    text: str
    in_cpp: Span
    in_spec: Span
    about: Sequence[str] = ()  # the rows, fields or names that differ, as a baseline stores them


def check_spec_against_cpp(spec: Op, cpp: Op) -> list[Finding]:
    """A difference that several SoCs share is one finding."""
    spec = spec.without_spec_parts()
    if spec == cpp:
        return []
    findings = [_finding(spec, found, []) for found in _op_differences(spec, cpp)]
    findings += (_finding(spec, found, [])._replace(soc=soc) for soc, found in _socs(spec, cpp))
    shared: dict[str, tuple[_Difference, list[str]]] = {}
    for soc, target in spec.targets.items():
        for found in _target_differences(target, cpp.targets[soc]) if soc in cpp.targets else ():
            shared.setdefault(found.text, (found, []))[1].append(soc)
    return findings + [_finding(spec, found, socs) for found, socs in shared.values()]


def _finding(spec: Op, difference: _Difference, socs: list[str]) -> Finding:
    message = f"on {listed(socs)}, {difference.text}" if socs else difference.text
    return SPEC_CPP_MISMATCH.at(
        difference.in_cpp,
        message,
        _HELP,
        op=spec.name,
        soc=socs[0] if len(socs) == 1 else None,
        related=[Related(difference.in_spec, "the spec")],
        about=[*difference.about, *socs],
    )


def _op_differences(spec: Op, cpp: Op) -> Iterator[_Difference]:
    yield from _field_differences("the op", spec, cpp, ("targets", "attrs"))
    yield from _list_differences("attribute", spec.attrs, cpp.attrs, spec.span, cpp.span)
    in_cpp = {attr.name: attr for attr in cpp.attrs}
    for attr in spec.attrs:
        if other := in_cpp.get(attr.name):
            # Another type brings another default, and so does being optional.
            follows = attr.type != other.type or attr.optional != other.optional
            skipped = ("default",) if follows else ()
            yield from _field_differences(f"attribute `{attr.name}`", attr, other, skipped)


def _socs(spec: Op, cpp: Op) -> Iterator[tuple[str, _Difference]]:
    last = next((target.span for target in reversed(list(cpp.targets.values()))), cpp.span)
    for soc, target in spec.targets.items():
        if soc not in cpp.targets:
            how = "registers only under an `#if`" if soc in cpp.conditional_socs else "lacks"
            yield soc, _Difference(f"the spec has {soc}, which the C++ {how}", last, target.span)
    for soc, target in cpp.targets.items():
        if soc not in spec.targets:
            text = f"the C++ registers {soc}, which the spec lacks"
            yield soc, _Difference(text, target.span, spec.span)


def _target_differences(spec: Target, cpp: Target) -> Iterator[_Difference]:
    sides = (("input", spec.inputs, cpp.inputs), ("output", spec.outputs, cpp.outputs))
    in_rows = [
        difference
        for kind, own, other in sides
        for difference in _list_differences(kind, own, other, spec.span, cpp.span)
    ] or list(_row_differences(spec, cpp))
    yield from in_rows
    skipped = _ROW_FIELDS + _PER_ROW_FIELDS if in_rows else _ROW_FIELDS
    for kind, own, other in sides:
        in_cpp = {tensor.name: tensor for tensor in other}
        for tensor in own:
            if twin := in_cpp.get(tensor.name):
                yield from _field_differences(f"{kind} `{tensor.name}`", tensor, twin, skipped)
    for key in {**spec.settings, **cpp.settings}:
        if (wanted := spec.settings.get(key)) != (stated := cpp.settings.get(key)):
            text = f"the setting `{key}` is {stated or _shown(stated)} in the C++"
            yield _Difference(
                f"{text} and {wanted or _shown(wanted)} in the spec", cpp.span, spec.span, [key]
            )


def _list_differences(
    kind: str,
    spec: Sequence[Tensor | Attr],
    cpp: Sequence[Tensor | Attr],
    spec_span: Span,
    cpp_span: Span,
) -> Iterator[_Difference]:
    wanted, stated = [item.name for item in spec], [item.name for item in cpp]
    if wanted == stated:
        return
    lacking, further = Counter(wanted) - Counter(stated), Counter(stated) - Counter(wanted)
    if lacking and further:
        text = f"the C++ has {kind} {quoted(further)} where the spec has {quoted(lacking)}"
    elif lacking:
        text = f"the spec has {kind} {quoted(lacking)}, which the C++ lacks"
    elif further:
        text = f"the C++ has {kind} {quoted(further)}, which the spec lacks"
    else:
        text = f"the {kind}s are {sequence(stated)} in the C++ and {sequence(wanted)} in the spec"
    at = first_difference(stated, wanted)
    yield _Difference(
        text,
        cpp[min(at, len(cpp) - 1)].span if cpp else cpp_span,
        spec[min(at, len(spec) - 1)].span if spec else spec_span,
        [*lacking, *further] or [sequence(stated)],
    )


def _row_differences(spec: Target, cpp: Target) -> Iterator[_Difference]:
    wanted, stated = spec.rows, cpp.rows
    if wanted == stated:
        return

    def cells(row: Row) -> list[str]:
        return [cell_text(*cell) for cell in row]

    def shown(rows: list[Row]) -> str:
        return rows_text([tensor.name for tensor in spec.tensors], map(cells, rows))

    parts = []
    in_spec, in_cpp = dict.fromkeys(wanted), dict.fromkeys(stated)
    if lacking := [row for row in in_spec if row not in in_cpp]:
        parts.append(f"the C++ lacks {counted(len(lacking), 'row')} of the spec: {shown(lacking)}")
    if further := [row for row in in_cpp if row not in in_spec]:
        parts.append(
            f"the C++ has {counted(len(further), 'row')} that the spec lacks: {shown(further)}"
        )
    if not parts and len(wanted) != len(stated):
        parts.append(
            f"rows are repeated: the C++ has {len(stated):,} and the spec has {len(wanted):,}"
        )
    elif not parts:
        at = next(at for at, row in enumerate(stated) if row != wanted[at])
        parts.append(
            f"the rows are in another order: row {at + 1} is {shown([stated[at]])} in the C++ "
            f"and {shown([wanted[at]])} in the spec"
        )
    own, other = next(
        (own, other)
        for own, other in zip(spec.tensors, cpp.tensors, strict=True)
        if (own.dtypes, own.formats) != (other.dtypes, other.formats)
    )
    about = [sequence(cells(row)) for row in lacking + further]
    yield _Difference("; ".join(parts), other.span, own.span, about)


def _field_differences(
    subject: str, spec: Op | Tensor | Attr, cpp: Op | Tensor | Attr, skipped: Sequence[str]
) -> Iterator[_Difference]:
    """Goes by the model's own fields, so that a new one cannot be overlooked."""
    for field in fields(spec):
        wanted, stated = getattr(spec, field.name), getattr(cpp, field.name)
        shown_name = _FIELD_NAMES.get(field.name, field.name)
        if (
            field.compare
            and field.name not in skipped
            and wanted is not stated
            and wanted != stated
        ):
            yield _Difference(
                f"the `{shown_name}` of {subject} is "
                f"{_shown(stated)} in the C++ and {_shown(wanted)} in the spec",
                cpp.span,
                spec.span,
                [f"{spec.name}: {shown_name}"],
            )


def _shown(value: Any) -> str:
    if value is None:
        return "not set"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_shown(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return f"[{', '.join(_shown(item) for item in value if item is not None)}]"
    return value_text(value)
