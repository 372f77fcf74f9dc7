"""Inputs that the caller gives. Numbers and raw files take their dtype from the rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from opspec.errors import OpspecError, UsageError
from opspec.phrases import listed
from opspec.runner.arrays import Recipe, from_values, make
from opspec.runner.call import Tensors
from opspec.runner.choices import Choices
from opspec.runner.example import is_single
from opspec.runner.names import distinct, members, require_known, split_member
from opspec.runner.rows import Rows, Slot
from opspec.tensors.dtypes import Array, dtype_name
from opspec.tensors.memory import require_memory
from opspec.tensors.reading import read_raw
from opspec.tensors.shapes import Shape, byte_count, shape_text


class RawFile(NamedTuple):
    path: str


class _Values(NamedTuple):
    """A number, or nested lists of numbers."""

    values: Any


Given = Array | RawFile | _Values


def typed_inputs(rows: Rows, inputs: Mapping[str, Any], choices: Choices) -> Tensors:
    """Arrays for whatever the caller gave. An array is never converted to another dtype."""
    require_known(inputs, rows.inputs, rows.op.name, "input")
    given: dict[str, Given | list[Given]] = {
        name: _sorted_out(inputs[name], name, tensor.presence == "dynamic")
        for name, tensor in rows.inputs.items()
        if inputs.get(name) is not None
    }
    rows.require_inputs(given)
    if choices.sizes:
        raise UsageError("sizes vary the example, which is not run", "give inputs or sizes")
    shaped = [split_member(name)[0] for name in choices.shapes]
    require_known(shaped, given, "this call", "input")
    dtypes = _open_dtypes(rows, given, choices)
    typed: dict[str, list[Array]] = {name: [] for name in given}
    item: Any
    for name, own_name, item in members(given):
        shape = choices.shapes.get(own_name, choices.shapes.get(name))
        if isinstance(item, RawFile):
            shape = _raw_shape(rows, name, item, choices) if shape is None else shape
            typed[name].append(read_raw(item.path, dtypes[name], shape))
        elif isinstance(item, _Values):
            typed[name].append(_from_values(item, dtypes[name], shape, own_name))
        elif shape in (None, item.shape):
            typed[name].append(item)
        else:
            raise OpspecError(
                f"input `{own_name}` has the shape {shape_text(item.shape)}, not the one asked for",
                "opspec reshapes no array: a shape is only for raw files and typed values",
            )
    return {n: arrays if isinstance(given[n], list) else arrays[0] for n, arrays in typed.items()}


def _sorted_out(value: Any, name: str, is_list: bool) -> Given | list[Given]:
    if is_list:
        several = isinstance(value, list | tuple) and not isinstance(value, RawFile)
        return [_one(item, name) for item in (value if several else [value])]
    return _one(value, name)


def _one(value: Any, name: str) -> Given:
    if isinstance(value, RawFile):
        return value
    if not hasattr(value, "__array__"):
        return _Values(value)
    try:
        return np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise OpspecError(
            f"input `{name}` cannot become a NumPy array: {error}", "convert it yourself"
        ) from None


def _open_dtypes(
    rows: Rows, given: Mapping[str, Given | list[Given]], choices: Choices
) -> dict[str, str]:
    """The dtype of each input that states none."""
    items = [(name, item) for name, _, item in members(given)]
    stated = {name: dtype_name(item.dtype) for name, item in items if isinstance(item, np.ndarray)}
    untyped = distinct(name for name, item in items if not isinstance(item, np.ndarray))
    wanted = choices.wanted(rows)
    if choices.dtype and stated.get(rows.main(given).name) != choices.dtype:
        wanted.setdefault(rows.main(untyped or given), choices.dtype)
    for name, dtype in stated.items():
        if (asked := wanted.setdefault(Slot("input", name), dtype)) != dtype:
            raise OpspecError(
                f"input `{name}` is {dtype}, not the {asked} asked for",
                "opspec converts no array: save it in that dtype, or leave the dtype out",
            )
    if not untyped:
        return {}
    candidates = rows.held(rows.matching(wanted), given)
    for name in distinct(name for name, item in items if isinstance(item, RawFile)):
        column = rows.inputs[name].dtypes
        candidates = [row for row in candidates if column[row] == choices.dtype] or candidates
        if len(possible := distinct(column[row] for row in candidates)) > 1:
            raise OpspecError(
                f"the raw file for input `{name}` could be {listed(possible, 'or')}",
                f"say which with `--dtype {name}={possible[0]}`",
            )
    row = rows.preferring(candidates, choices.dtype or "float32", untyped)
    return {name: rows.inputs[name].dtypes[row] for name in untyped}


def _raw_shape(rows: Rows, name: str, file: RawFile, choices: Choices) -> Shape:
    entry = rows.op.example.inputs.get(name) if rows.op.example else None
    if entry and is_single(entry.shape):
        return (1,)
    if choices.shape is None:
        raise OpspecError(
            f"{file.path} is a raw file, so it does not state the shape of input `{name}`",
            f"give it as in `--shape {name}=4,8`",
        )
    return choices.shape


def _from_values(item: _Values, dtype: str, shape: Shape | None, name: str) -> Array:
    array = from_values(item.values, dtype, f"input `{name}`")
    if shape is None:
        return array
    require_memory(byte_count(dtype, shape), f"input `{name}`")
    if array.size != 1 and array.nbytes != byte_count(dtype, shape):
        raise OpspecError(
            f"input `{name}` has {array.size:,} values, which do not fill {shape_text(shape)}",
            "give one value for each element, or one for all",
        )
    return make(Recipe(shape, values=item.values), dtype, name, 0)
