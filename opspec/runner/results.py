"""Checking what a reference returns against the row."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opspec.model import Tensor
from opspec.phrases import counted, quoted
from opspec.runner.call import Tensors
from opspec.runner.failures import BadOutputs
from opspec.runner.rows import require_plain
from opspec.tensors.dtypes import Array, dtype_name

Mend = Callable[[Array, str], Array]
"""May turn a result into the dtype that the row has for it."""


def checked_outputs(result: Any, outputs: Sequence[Tensor], row: int, mend: Mend | None) -> Tensors:
    """New, contiguous arrays by name. An optional output that is None has no entry."""
    checked: Tensors = {}
    taken: set[int] = set()
    for tensor, value in zip(outputs, _one_per_output(result, outputs), strict=True):
        if value is None and tensor.optional:
            continue
        if tensor.optional:
            require_plain(tensor, row, f"output `{tensor.name}`")
        if tensor.presence == "dynamic":
            checked[tensor.name] = [_array(item, tensor, row, mend, taken) for item in value]
        else:
            checked[tensor.name] = _array(value, tensor, row, mend, taken)
    return checked


def _one_per_output(result: Any, outputs: Sequence[Tensor]) -> Sequence[Any]:
    values = result if isinstance(result, (tuple, list)) else (result,)
    if len(values) == len(outputs):
        for tensor, value in zip(outputs, values, strict=True):
            if isinstance(value, (tuple, list)) != (tensor.presence == "dynamic"):
                break
        else:
            return values
    flat = _flat(values) if result is not None else []
    lists = [index for index, tensor in enumerate(outputs) if tensor.presence == "dynamic"]
    surplus = len(flat) - len(outputs)
    if len(lists) == 1 and surplus >= 0:
        start, end = lists[0], lists[0] + surplus + 1
        return [*flat[:start], flat[start:end], *flat[end:]]
    if not lists and surplus <= 0 and all(tensor.optional for tensor in outputs[len(flat) :]):
        return flat + [None] * -surplus
    raise BadOutputs(
        f"{counted(len(flat), 'array') if flat else 'nothing'}, "
        f"but the op has {counted(len(outputs), 'output')}",
        f"return {quoted([tensor.name for tensor in outputs])}"
        + (", in that order" if len(outputs) > 1 else "")
        + (", with a list for each dynamic output" if lists else "")
        + ("; or have --lenient drop the rest" if surplus > 0 and not lists else ""),
    )


def _flat(values: Sequence[Any]) -> list[Any]:
    return [
        item for value in values for item in (value if isinstance(value, tuple | list) else [value])
    ]


def _array(value: Any, tensor: Tensor, row: int, mend: Mend | None, taken: set[int]) -> Array:
    """`taken` has the ids of the arrays whose memory earlier outputs use."""
    dtype = tensor.dtypes[row]
    array = value if type(value) is np.ndarray else _converted(value, tensor)
    if mend:
        array = mend(array, dtype)
    if dtype_name(array.dtype) != dtype:
        raise BadOutputs(
            f"{dtype_name(array.dtype)} for output `{tensor.name}`, where the row has {dtype}",
            f'convert it, as in `.astype("{dtype}")`; or have --lenient do so',
        )
    # A view of an input is read-only like the input, so `carray` is false and it is copied.
    owner = _owner(array)
    if owner is None or id(owner) in taken or not (array.flags.carray and array.dtype.isnative):
        return array.astype(array.dtype.newbyteorder("="), order="C")
    taken.add(id(owner))
    return array


def _converted(value: Any, tensor: Tensor) -> Array:
    kind = "None" if value is None else f"a {type(value).__name__}"
    if hasattr(value, "__array__") or isinstance(value, int | float | complex):
        try:
            return np.asarray(value)
        except (TypeError, ValueError, RuntimeError) as error:
            kind += f" that NumPy cannot take ({error})"
    raise BadOutputs(f"{kind} for output `{tensor.name}`", "return a NumPy array")


def _owner(array: Array) -> Array | None:
    """The array that allocated this one's memory; None if that was something else, like torch."""
    owner = array if array.base is None else array.base
    return owner if type(owner) is np.ndarray and owner.base is None else None
