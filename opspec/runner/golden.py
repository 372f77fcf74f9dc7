"""The vendor's golden.py: where its function is, and the keywords that its test kit passes."""

import ast
import operator
from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from opspec.errors import OpspecError
from opspec.facts.socs import SOCS, current_name
from opspec.model import Op, Target, Tensor
from opspec.phrases import quoted
from opspec.runner.call import Call
from opspec.tensors.dtypes import Array, can_hold, dtype_name, kind_of, numpy_dtype

_TABLES = ("__golden__", "__spec__")


def is_golden(module: ModuleType) -> bool:
    return any(isinstance(vars(module).get(table), dict) for table in _TABLES)


def refuse_network_client(tree: ast.Module, path: str) -> None:
    """Some golden.py files compute nothing, but unpickle what a server sends them."""
    nodes = list(ast.walk(tree))
    if not any(isinstance(node, ast.Name) and node.id in _TABLES for node in nodes):
        return
    for node in nodes:
        if (isinstance(node, ast.Import) and any(a.name == "socket" for a in node.names)) or (
            isinstance(node, ast.ImportFrom) and node.module == "socket"
        ):
            raise OpspecError(
                f"{path}:{node.lineno}: this golden file imports socket, so opspec does not run it",
                "use a reference that computes the result itself",
            )


def names_op(name: object, op: Op, target: Target) -> bool:
    """The test kit knows an op by its kernel's name, and people place its underscores freely."""
    known = (op.name, target.settings.get("opInterface.value", op.name))
    return str(name).replace("_", "").lower() in (each.replace("_", "").lower() for each in known)


def entry_point(module: ModuleType, op: Op, target: Target, path: str) -> Any:
    """The function that the file registers for the op's kernel, or its dotted name."""
    kernels = _table(_table(vars(module), "__golden__"), "kernel")
    specs = _table(vars(module), "__spec__")
    for name, function in kernels.items():
        if names_op(name, op, target):
            return function
    for name, spec in specs.items():
        if names_op(name, op, target):
            return f"{spec}.golden" if isinstance(spec, str) else getattr(spec, "golden", None)
    others = [str(name) for name in (*kernels, *specs)]
    raise OpspecError(
        f"{path} has no kernel-level entry for {op.name}"
        + (f", only for {quoted(others)}" if others else ""),
        f"name a function that takes NumPy arrays in the definition's order: `{path}:FUNCTION`",
    )


def _table(holder: Mapping[Any, Any], key: str) -> Mapping[Any, Any]:
    table = holder.get(key)
    return table if isinstance(table, dict) else {}


class _OneElement(np.ndarray[Any, Any]):
    """Golden files use a tensor of shape [1] as a number, which NumPy no longer allows."""

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        return operator.index(self.item())

    def __float__(self) -> float:
        return float(self.item())


def writable_inputs(target: Target, call: Call) -> list[Any]:
    """Copies, since these functions may compute in place."""
    return [_copy(call.inputs.get(tensor.name)) for tensor in target.inputs]


def _copy(value: Array | list[Array] | None) -> Any:
    if value is None or isinstance(value, list):
        return value and list(map(_copy, value))
    copy = np.array(value, order="C")
    return copy.view(_OneElement) if copy.size == 1 else copy


def with_bools(array: Array, dtype: str) -> Array:
    """Kernels store a bool as an int8, and some golden files return it so."""
    if dtype == "bool" and array.dtype == np.int8 and ((array == 0) | (array == 1)).all():
        return array.view(bool)
    return array


def converted(array: Array, dtype: str) -> Array:
    """The kit compares across dtypes, so some golden files return a wider one than the row's."""
    own = dtype_name(array.dtype)
    if not can_hold(own) or (kind_of(own) == "complex" and kind_of(dtype) != "complex"):
        return array
    with np.errstate(all="ignore"):
        return array.astype(numpy_dtype(dtype), copy=False)


def without_surplus(result: Any, target: Target) -> Any:
    """The kit ignores results past the last output, such as inputs that the op updates."""
    if isinstance(result, tuple | list) and all(t.presence != "dynamic" for t in target.outputs):
        return result[: len(target.outputs)]
    return result


def keywords(target: Target, call: Call) -> dict[str, Any]:
    def by_input(words: list[str]) -> tuple[Any, ...]:
        values = (call.inputs.get(tensor.name) for tensor in target.inputs)
        pairs = zip(words, values, strict=True)
        return tuple((word,) * len(v) if isinstance(v, list) else word for word, v in pairs)

    def dtype(tensor: Tensor) -> str:
        return tensor.dtypes[call.row].replace("double", "float64")

    input_formats = by_input([tensor.formats[call.row] for tensor in target.inputs])
    output_formats = tuple(tensor.formats[call.row] for tensor in target.outputs)
    short_soc = short_soc_version(target.soc)
    chips = SOCS[target.soc].chips if target.soc in SOCS else ()
    return {
        "short_soc_version": short_soc,
        "full_soc_version": chips[0].rstrip("_*") if chips else short_soc,
        "testcase_name": "opspec",
        "golden_mode": "Enable",
        "input_dtypes": by_input([dtype(tensor) for tensor in target.inputs]),
        "output_dtypes": tuple(dtype(tensor) for tensor in target.outputs),
        "input_formats": input_formats,
        "input_ori_formats": input_formats,
        "output_formats": output_formats,
        "output_ori_formats": output_formats,
        "input_ori_shapes": tuple(_shapes(call.inputs.get(t.name)) for t in target.inputs),
        "output_ori_shapes": (None,) * len(target.outputs),
        **call.case_keywords,
    }


def short_soc_version(soc: str) -> str:
    """`ascend910b` is `Ascend910B`."""
    name = current_name(soc).upper()
    return name.replace("ASCEND", "Ascend").replace("KIRIN", "Kirin").replace("LITE", "Lite")


def _shapes(value: Any) -> Any:
    return tuple(map(_shapes, value)) if isinstance(value, list) else getattr(value, "shape", None)
