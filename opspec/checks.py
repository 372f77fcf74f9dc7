"""Checks on the model, whatever kind of source it came from."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from opspec.facts import socs
from opspec.facts.dtypes import DTYPES
from opspec.facts.formats import FORMATS_OUTSIDE_TABLES
from opspec.findings import NOWHERE, Finding, Span
from opspec.model import ANY_SOC, Op, Target, Tensor
from opspec.phrases import counted, listed
from opspec.rules.definitions import (
    DUPLICATE_ROW,
    INVALID_SETTING,
    INVALID_TEXT,
    UNKNOWN_DTYPE,
    UNKNOWN_FORMAT,
    UNKNOWN_FORMAT_LENGTH,
    UNKNOWN_SOC,
)

_DTYPES_OUTSIDE_TABLES = frozenset(name for name, dtype in DTYPES.items() if not dtype.in_tables)
_FORMATS_OUTSIDE_TABLES = frozenset(FORMATS_OUTSIDE_TABLES)
# The vendor's JSON step takes only true or false for these.
_BOOLEAN_KEYS = frozenset(
    f"{group}.flag"
    for group in (
        *("dynamicFormat", "dynamicShapeSupport", "dynamicRankSupport", "precision_reduce"),
        *("heavyOp", "needCheckSupport", "enableVectorCore"),
    )
)
_KEY = re.compile(r"[\w-]+\.[\w-]+", re.ASCII)
_TAKEN_KEY = re.compile(
    r"(in|out)put\d+\.(name|dtype|format|shape|paramType)|attr\.list"
    r"|attr_.*\.(type|value|paramType|defaultValue)"
)


def check_op(op: Op, extra_socs: Collection[str] = ()) -> list[Finding]:
    findings = list(_check_attrs(op))
    first_on: dict[tuple[str, Span, str], Finding] = {}  # SoCs often share one fault
    checked: list[tuple[Tensor, ...]] = []
    for target in op.targets.values():
        if target.soc != ANY_SOC and (finding := unknown_soc(target.soc, target.span, extra_socs)):
            findings.append(finding)
        faults = list(_check_settings(op, target))
        if (tensors := target.tensors) not in checked:
            checked.append(tensors)
            faults += (*_check_tensors(target), *_check_rows(target))
        for finding in faults:
            place = NOWHERE if finding.rule == INVALID_SETTING.name else finding.span
            first_on.setdefault((finding.rule, place, finding.message), finding)
    return [finding._replace(op=op.name) for finding in (*findings, *first_on.values())]


def unknown_soc(name: str, span: Span, extra_socs: Collection[str]) -> Finding | None:
    if socs.is_known(name, extra_socs):
        return None
    message, help = f"`{name}` is not a SoC", socs.how_to_add(name)
    likely = socs.suggest_soc(name, extra_socs)
    if socs.is_ambiguous(name):
        likely, help = None, f"{socs.BOTH_MEANINGS_OF_910B}: write the one that you mean"
    elif likely:
        help = f"did you mean `{likely}`? {help}"
    is_quoted = span.length == len(name) + 2
    replacement = f'"{likely}"' if likely and is_quoted else likely
    return UNKNOWN_SOC.at(span, message, help, soc=name, replacement=replacement)


@lru_cache(maxsize=256)
def setting_fault(key: str, value: str) -> tuple[str, str] | None:
    """Why a config key cannot stand in a table, and how to mend it."""
    if not _KEY.fullmatch(key):
        example = f"{key}.value" if key.isidentifier() else "opFile.value"
        return f"config key `{key}` is not two words joined by a dot", f"write it as `{example}`"
    if _TAKEN_KEY.fullmatch(key):
        return f"the table sets `{key}` by itself", "change the tensor or attribute instead"
    if key in _BOOLEAN_KEYS and value not in ("true", "false"):
        return f"`{key}` cannot be `{value}`", "write true or false"
    if not _is_one_line(value):
        return f"the value of `{key}` holds a line break or a stray byte", "keep it to one line"
    return None


def _is_one_line(text: str) -> bool:
    return text.isprintable() or not re.search(
        "[\0-\x08\n-\x1f\x85\u2028\u2029\ud800-\udfff]", text
    )


def _check_settings(op: Op, target: Target) -> Iterator[Finding]:
    for key, value in target.settings.items():
        fault = setting_fault(key, value)
        if key == "mc2.ctx" and op.hccl_groups:
            fault = "the table sets `mc2.ctx` by itself, from the HCCL groups", "remove the key"
        if fault:
            yield INVALID_SETTING.at(target.span, *fault, soc=target.soc)


def _check_attrs(op: Op) -> Iterator[Finding]:
    for attr in op.attrs:
        if not attr.name.isidentifier() and not re.fullmatch(r"[\w-]+", attr.name):
            message = f"`{attr.name}` cannot name an attribute in a table"
            yield INVALID_TEXT.at(attr.span, message, "use letters, digits and `_`")
        if attr.optional and isinstance(attr.default, str) and not _is_one_line(attr.default):
            message = f"the default of `{attr.name}` holds a line break or a stray byte"
            yield INVALID_TEXT.at(attr.span, message, "keep it to one line of UTF-8 text")


def _check_tensors(target: Target) -> Iterator[Finding]:
    for tensor in target.tensors:
        if not tensor.name.strip() or not _is_one_line(tensor.name):
            message = f"`{tensor.name}` cannot name a tensor in a table"
            yield INVALID_TEXT.at(tensor.span, message, "use letters, digits and `_`")
        for rule, kind, refused in (
            (UNKNOWN_DTYPE, "dtype", _DTYPES_OUTSIDE_TABLES.intersection(tensor.dtypes)),
            (UNKNOWN_FORMAT, "format", _FORMATS_OUTSIDE_TABLES.intersection(tensor.formats)),
        ):
            if refused:
                yield rule.at(
                    tensor.span,
                    f"the vendor's tables cannot hold the {kind} {listed(sorted(refused))} "
                    f"of `{tensor.name}`",
                    f"remove those rows; `opspec explain {rule.name}` lists the {kind}s",
                    soc=target.soc,
                )


def _check_rows(target: Target) -> Iterator[Finding]:
    tensors = target.tensors
    if not tensors:
        return
    length = len(tensors[0].dtypes)
    soc = None if target.soc == ANY_SOC else target.soc
    uneven = [t for t in tensors if t.unknown_formats and len(t.unknown_formats) != length]
    if uneven:
        others = f"; likewise {listed(f'`{t.name}`' for t in uneven[1:])}" if uneven[1:] else ""
        yield UNKNOWN_FORMAT_LENGTH.at(
            uneven[0].span,
            f"`{uneven[0].name}` has "
            f"{counted(len(uneven[0].unknown_formats or ()), 'unknown-shape format')} "
            f"for {counted(length, 'row')}{others}",
            "give one for each row, or none",
            soc=soc,
        )
    columns = {column for tensor in tensors for column in (tensor.dtypes, tensor.formats)}
    first_at: dict[tuple[str, ...], int] = {}
    repeats = [
        (first, index)
        for index, row in enumerate(zip(*columns, strict=True))
        if (first := first_at.setdefault(row, index)) != index
    ]
    if repeats:
        first, index = repeats[0]
        values = listed((f"{t.name} {t.dtypes[index]}" for t in tensors), most=4)
        more = f", and {counted(len(repeats) - 1, 'more repeat')}" if repeats[1:] else ""
        yield DUPLICATE_ROW.at(
            tensors[0].span if target.rows_span == NOWHERE else target.rows_span,
            f"row {index + 1} repeats row {first + 1} ({values}){more}",
            "remove the repeat, or correct it to the row that was meant",
            soc=soc,
        )
