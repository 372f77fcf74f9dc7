"""Tensors as a caller gives them: arrays, Python numbers, typed files or raw bytes."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from opspec.errors import OpspecError, UsageError
from opspec.facts.dtypes import dtype_named
from opspec.tensors import reading
from opspec.tensors.dtypes import Array, can_hold, dtype_name, kind_of, numpy_dtype
from opspec.tensors.shapes import Shape, is_shape

BUNDLES = (".npz", ".safetensors")
# As TTK saves them: golden_0_float16__shape_2x8x128.bin
_TTK_NAME = re.compile(r"golden_\d+_(\w+?)(?:__shape_(\d+(?:x\d+)*))?\.bin")


class Source(NamedTuple):
    file: str | None = None
    array: Array | None = None  # None where the file has yet to be read
    plain: bool = False  # made of Python numbers, which have no dtype of their own

    @property
    def raw(self) -> bool:
        return self.file is not None and self.array is None and reading.is_raw(self.file)

    def stated(self) -> tuple[str | None, Shape | None]:
        """The dtype and shape, as far as the source itself gives them."""
        if self.raw:
            return _stated_in_name(os.path.basename(self.file or ""))
        try:
            array = reading.read_tensor(self.file or "") if self.array is None else self.array
        except OpspecError:  # `load` says why, unless all that it lacks is a dtype
            return None, None
        name = dtype_name(array.dtype)
        return None if self.plain or name.startswith("void") else name, array.shape

    def load(self, dtype: str | None) -> Array:
        """`dtype` types only what has no dtype of its own. Raw bytes come flat."""
        file = self.file or "the array"
        if self.array is not None:
            array = _as_dtype(self.array, dtype) if self.plain and dtype else self.array
            return reading.identified(array, dtype, file)
        if not self.raw:
            return reading.read_tensor(file, dtype=dtype)
        if dtype is None:
            raise UsageError(
                f"{file} is a raw file, which does not say its dtype",
                "give it, as in --dtype float16; or compare the case folder",
            )
        return reading.read_raw(file, dtype)


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def sources_of(value: Any) -> Source | dict[str, Source]:
    """One tensor, or several by name. Those of a list are named `y[0]`, `y[1]`."""
    if is_path(value):
        path = os.fspath(value)
        if reading.suffix_of(path) not in BUNDLES:
            return Source(path)
        return {name: Source(path, array) for name, array in reading.read_tensors(path).items()}
    if _is_tensor_list(value):
        value = dict(zip(positional_names(len(value)), value, strict=True))
    if not isinstance(value, Mapping):
        return _from_python(value)

    named: dict[str, Source] = {}
    for name, item in value.items():
        if _is_tensor_list(item):
            named |= {f"{name}[{index}]": _one(part, name) for index, part in enumerate(item)}
        elif item is not None:
            named[str(name)] = _one(item, name)
    return named


def positional_names(count: int) -> list[str]:
    return [f"output_{index}" for index in range(count)]


def _one(value: Any, name: str) -> Source:
    found = sources_of(value)
    if isinstance(found, Source):
        return found
    if name in found or len(found) == 1:
        return found[name] if name in found else found.popitem()[1]
    raise UsageError(f"`{name}` is not one tensor", "give an array, a list of arrays or a path")


def _is_tensor_list(value: object) -> bool:
    return isinstance(value, list | tuple) and any(
        hasattr(item, "shape") and not isinstance(item, np.generic) for item in value
    )


def _from_python(value: Any) -> Source:
    try:
        array = np.asarray(value)
        if array.dtype.kind in "OSU":
            raise ValueError("it does not hold numbers")
    except (TypeError, ValueError, RuntimeError) as error:
        raise UsageError(
            f"cannot compare a {type(value).__name__}: {error}",
            "give a NumPy array, a dict of them or a path",
        ) from None
    return Source(array=array, plain=not hasattr(value, "dtype"))


def _as_dtype(array: Array, dtype: str) -> Array:
    """Python numbers as `dtype`, unless that would change them by more than rounding."""
    if array.dtype.kind == "c" and kind_of(dtype) != "complex":
        return array
    with np.errstate(all="ignore"):
        cast = array.astype(numpy_dtype(dtype))
    return cast if kind_of(dtype) in ("float", "complex") or (cast == array).all() else array


def _stated_in_name(name: str) -> tuple[str | None, Shape | None]:
    found = _TTK_NAME.fullmatch(name)
    dtype = dtype_named(found[1]) if found else None
    if not found or not dtype or not can_hold(dtype):
        return None, None
    shape = tuple(map(int, found[2].split("x"))) if found[2] else None
    return dtype, tuple(shape) if is_shape(shape) else None
