"""Cases from a case file of the vendor's test kit, TTK."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

from opspec.cases.case import Case, CaseResult
from opspec.cases.cells import BadCell, Cells, Shapes
from opspec.cases.manifest import Tolerance
from opspec.cases.table import TableRow, read_table
from opspec.errors import OpspecError, UsageError
from opspec.facts.formats import format_named
from opspec.facts.socs import current_name, resolve_soc
from opspec.model import Tensor, snake_case
from opspec.phrases import counted, listed
from opspec.runner.arrays import Recipe, from_values
from opspec.runner.example import Draft, Recipes
from opspec.runner.golden import names_op
from opspec.runner.literals import shown
from opspec.runner.names import UnknownName, distinct, dtype_from, require_known
from opspec.runner.rows import Rows, Slot, Unsupported
from opspec.tensors.shapes import Shape, shape_text

_DEFAULT_RANGE = (-2, 2)
_MOST_NAME_BYTES = 200
_SYNONYMS = {"axis": "axes", "axes": "axis"}
# Keys of `attributes` that are not for the op, such as the shapes to compile it with.
_KIT_SETTING = re.compile(r"[!#@].*|dynamic_shape")
_SHORT_DTYPES = {"c32": "complex32", "c64": "complex64", "c128": "complex128"}


def ttk_cases(
    path: str, rows: Rows, attrs: Mapping[str, Any], lenient: bool = False
) -> Iterator[Case | CaseResult]:
    """One for each row of the file. `attrs` override those of every row."""
    taken: set[str] = set()
    for row in read_table(path):
        name = _folder_name(row, rows, taken)
        cells = Cells(row.cells)
        try:
            if row.surplus:
                raise OpspecError(
                    f"this row has {counted(row.surplus, 'cell')} more than the header",
                    "put double quotes around each cell that holds a comma",
                )
            if reason := _reason_to_skip(cells, rows):
                yield CaseResult(name, "skipped", row.line, error=OpspecError(reason))
            else:
                case = _case(name, cells, rows, attrs)._replace(line=row.line)
                yield _without_unknown_attributes(case, rows, lenient)
        except OpspecError as error:
            yield CaseResult(name, "failed", row.line, error=error)


def _folder_name(row: TableRow, rows: Rows, taken: set[str]) -> str:
    """The case's own name, made safe for a folder and distinct even where letter case is not."""
    given = unicodedata.normalize("NFC", row.cells.get("testcase_name", ""))
    safe = re.sub(r"[^\w.+-]+", "_", given).strip("._-")
    name = safe.encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
    name = name or f"{snake_case(rows.op.name)}_line{row.line}"
    while name.lower() in taken:
        name += f"_line{row.line}"
    taken.add(name.lower())
    return name


def _reason_to_skip(cells: Cells, rows: Rows) -> str | None:
    op_name = cells.texts.get("op_name", rows.op.name)
    if not names_op(op_name, rows.op, rows.target):
        return f"it is a case of {shown(op_name)}, not of {rows.op.name}"
    enabled = cells.value("is_enabled", "True")
    if enabled not in (None, True, False):
        raise BadCell("is_enabled", cells.texts["is_enabled"], "it is not true or false", "True")
    if enabled is not None and not enabled:
        return "it is not enabled"
    series = re.findall(r"-?\w+", cells.texts.get("soc_series", "").replace("None", ""))
    here = {word for word in series if _table_of(word.lstrip("-")) == current_name(rows.target.soc)}
    wanted = {word for word in series if not word.startswith("-")}
    if here - wanted or (wanted and not here):
        return f"its `soc_series` leaves out {rows.target.soc}"
    return None


def _table_of(series: str) -> str:
    """The kit's `Ascend910B` is the SoC, never the chip of that name."""
    with suppress(UsageError):
        return current_name(resolve_soc(series.lower()))
    return series.lower()


def _case(name: str, cells: Cells, rows: Rows, overrides: Mapping[str, Any]) -> Case:
    for column in ("manual_input_binaries", "manual_golden_binaries"):
        if cells.value(column, "()"):
            raise OpspecError(
                f"`{column}` names files, and opspec makes all of a case's data itself",
                "empty that cell, or pass the files to `opspec run`",
            )
    inputs, outputs = rows.target.inputs, rows.target.outputs
    input_shapes = cells.shapes("input_shapes", inputs)
    present = [tensor.name for tensor, each in zip(inputs, input_shapes, strict=True) if each]
    if missing := [t.name for t in inputs if t.presence == "required" and t.name not in present]:
        raise Unsupported(
            f"`input_shapes` has no shape for the required input `{missing[0]}`",
            "give one for each input in the definition's order, with None for an absent optional",
        )
    stated_shapes = _output_shapes(cells, "output_shapes", outputs)
    output_shapes = [
        shapes or (None if tensor.optional and any(stated_shapes) else [()])
        for tensor, shapes in zip(outputs, stated_shapes, strict=True)
    ]
    dtypes, formats = _stated(cells, "input", inputs, input_shapes)
    possible = rows.matching(dtypes)
    for input_name in present:
        dtype, *others = distinct(rows.inputs[input_name].dtypes[row] for row in possible)
        if others:
            raise OpspecError(
                f"`input_dtypes` has no dtype for `{input_name}`",
                "give one for each input, or one for all",
            )
        dtypes[Slot("input", input_name)] = dtype
    output_dtypes, output_formats = _stated(cells, "output", outputs, output_shapes)
    row = rows.the_one(dtypes | output_dtypes, formats | output_formats)

    attrs, values = _attributes(cells, rows)
    ranges = cells.tuples("input_data_ranges", input_shapes, "((-1, 1), (0, 10))")
    recipes: Recipes = {}
    for tensor, shapes, spans in zip(inputs, input_shapes, ranges, strict=True):
        if shapes or tensor.presence == "dynamic":
            made = _recipes(tensor, row, shapes or [], spans, values.get(tensor.name))
            recipes[tensor.name] = made if tensor.presence == "dynamic" else made[0]
    absent = (t.name for t, shapes in zip(outputs, output_shapes, strict=True) if not shapes)
    stated = zip(outputs, stated_shapes, strict=True)
    elements = {tensor.name: sum(map(math.prod, shapes)) for tensor, shapes in stated if shapes}
    return Case(
        name,
        row,
        [Draft(recipes, attrs | dict(overrides), elements)],
        tolerances=_tolerances(cells, outputs, output_shapes),
        absent_outputs=frozenset(absent),
        keywords=_keywords(cells, rows, name, input_shapes, output_shapes),
    )


def _without_unknown_attributes(case: Case, rows: Rows, lenient: bool) -> Case:
    """The kit hands them to golden.py, which also hides a misspelt one."""
    [draft] = case.drafts
    declared = [attr.name for attr in rows.op.attrs]
    if not lenient:
        try:
            require_known(draft.attrs, declared, rows.op.name, "attribute")
        except UnknownName as error:
            advice = f"{error.help}\n--lenient passes it on to a golden.py, as the test kit does"
            raise UnknownName(error.message, advice) from None
    known = {name: value for name, value in draft.attrs.items() if name in declared}
    others = {name: value for name, value in draft.attrs.items() if name not in declared}
    return case._replace(drafts=[draft._replace(attrs=known)], keywords=others | {**case.keywords})


def _output_shapes(cells: Cells, column: str, outputs: Sequence[Tensor]) -> Shapes:
    """The kit can infer them; here the reference decides."""
    if cells.texts.get(column, "").startswith(("ELEWISE", "REDUCE")):
        return [None] * len(outputs)
    return cells.shapes(column, outputs)


def _stated(
    cells: Cells, role: Literal["input", "output"], tensors: Sequence[Tensor], shapes: Shapes
) -> tuple[dict[Slot, str], dict[Slot, str]]:
    """The dtypes and the formats of the tensors that are present."""
    all_dtypes = cells.names(f"{role}_dtypes", shapes, "('float16', 'int32')")
    all_formats = cells.names(f"{role}_formats", shapes, "('ND', 'ND')")
    dtypes, formats = {}, {}
    for index, tensor in enumerate(tensors):
        if not shapes[index]:
            continue
        slot = Slot(role, tensor.name)
        names = distinct(dtype_from(_SHORT_DTYPES.get(n, n)) for n in all_dtypes[index] if n)
        if len(names) > 1:
            raise Unsupported(f"{slot} mixes {listed(names)}", "a list's tensors share one dtype")
        if names:
            dtypes[slot] = names[0]
        if layout := next(filter(None, all_formats[index]), None):
            formats[slot] = format_named(layout) or layout
    return dtypes, formats


def _attributes(cells: Cells, rows: Rows) -> tuple[dict[str, Any], dict[str, Any]]:
    """The op's attributes, and the values of those inputs that a key names."""
    example = "{'axis': 1}"
    stated: dict[str, Any] = {}
    for column in ("attributes", *(f"attributes{number}" for number in range(1, 10))):
        if not isinstance(given := cells.value(column, example) or {}, dict):
            raise BadCell(column, cells.texts[column], "it is not a dict", example)
        stated |= given
    declared = [attr.name for attr in rows.op.attrs]
    attrs: dict[str, Any] = {}
    values: dict[str, Any] = {}
    for key, value in stated.items():
        if value is None or (_KIT_SETTING.fullmatch(key) and key not in declared):
            continue
        name = key.removesuffix("_in__")  # the kit's escape for a word that Python uses
        known = (*declared, *rows.inputs)
        if name not in known and _SYNONYMS.get(name) in known and _SYNONYMS[name] not in stated:
            name = _SYNONYMS[name]
        (values if name in rows.inputs and name not in declared else attrs)[name] = value
    return attrs, values


def _recipes(
    tensor: Tensor, row: int, shapes: Sequence[Shape], ranges: Sequence[Any], values: Any
) -> list[Recipe]:
    shapes = [shape or (1,) for shape in shapes]  # as the kit makes a scalar
    if values is None:
        return [_random(shape, span or []) for shape, span in zip(shapes, ranges, strict=False)]
    each = [values] * len(shapes)
    if tensor.presence == "dynamic" and isinstance(values, list) and len(values) == len(shapes):
        each = values
    for shape, value in zip(shapes, each, strict=True):
        count = from_values(value, tensor.dtypes[row], f"input `{tensor.name}`").size
        if count not in (math.prod(shape[axis:]) for axis in range(len(shape) + 1)) and all(shape):
            raise OpspecError(
                f"`attributes` gives {counted(count, 'value')} for input `{tensor.name}`, "
                f"whose shape is {shape_text(shape)}",
                "give one value for each element, or one for all",
            )
    return [Recipe(shape, values=value) for shape, value in zip(shapes, each, strict=True)]


def _random(shape: Shape, span: Sequence[Any]) -> Recipe:
    """`span` is the least and the greatest value, and then any values that must appear."""
    stated = (span[0], span[:2][-1]) if span else (None, None)
    low, high = (
        default if end is None else end for end, default in zip(stated, _DEFAULT_RANGE, strict=True)
    )
    planted = [value for value in span[2:] if value is not None]
    if math.prod(shape) > 2 * (len(planted) + 2):  # the ends too, where most stay random
        planted += [low, high]
    return Recipe(shape, (low, high), planted=planted)


def _tolerances(
    cells: Cells, outputs: Sequence[Tensor], shapes: Shapes
) -> dict[str, list[Tolerance | None]]:
    def tolerance(pair: Sequence[Any] | None, atol: Any) -> Tolerance | None:
        rtol, ptol, *_ = *(pair or ()), None, None
        numbers = (rtol, ptol, atol)
        if any(number is not None and not 0 <= number < math.inf for number in numbers):
            raise OpspecError("a tolerance is negative or not finite", "give numbers from 0 up")
        result = Tolerance(*(None if number is None else float(number) for number in numbers))
        return None if result == Tolerance() else result

    pairs = cells.tuples("precision_tolerances", shapes, "((0.001, 0.001),)")
    atols = cells.numbers("absolute_precision", shapes, "1e-8")
    return {
        tensor.name: list(map(tolerance, pairs[index], atols[index]))
        for index, tensor in enumerate(outputs)
    }


def _keywords(
    cells: Cells, rows: Rows, name: str, input_shapes: Shapes, output_shapes: Shapes
) -> dict[str, Any]:
    """What a golden.py is told of the case, beyond what the row says."""

    def nested(tensors: Sequence[Tensor], values: Sequence[Any]) -> tuple[Any, ...]:
        pairs = zip(tensors, values, strict=True)
        return tuple(v and (tuple(v) if t.presence == "dynamic" else v[0]) for t, v in pairs)

    keywords: dict[str, Any] = {"testcase_name": cells.texts.get("testcase_name", name)}
    for role, tensors, shapes in (
        ("input", rows.target.inputs, input_shapes),
        ("output", rows.target.outputs, output_shapes),
    ):
        original = _output_shapes(cells, f"{role}_shapes", tensors)
        with suppress(OpspecError):  # they only describe, and many files have stale ones
            if any(stated := _output_shapes(cells, f"{role}_ori_shapes", tensors)):
                original = stated
        keywords[f"{role}_ori_shapes"] = nested(tensors, original)
        # The original formats are the plain ones, unless their own column follows.
        for column in (f"{role}_formats", f"{role}_ori_formats"):
            if any(map(any, formats := cells.names(column, shapes, "('ND', 'ND')"))):
                keywords[column] = keywords[f"{role}_ori_formats"] = nested(tensors, formats)
    return keywords
