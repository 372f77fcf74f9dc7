"""Reading .npy, .npz, .safetensors and raw files. Nothing is ever unpickled.

Arrays are read-only, and mapped from the file rather than loaded, except an .npz's small or
compressed ones.
"""

import math
import os
import stat
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, Literal

import numpy as np

from opspec.errors import OpspecError
from opspec.phrases import listed
from opspec.tensors.dtypes import (
    Array,
    CannotHold,
    dtype_name,
    needs_ml_dtypes,
    numpy_dtype,
    require_held,
)
from opspec.tensors.memory import require_memory
from opspec.tensors.shapes import Shape, byte_count, is_shape, shape_text

SUFFIXES = (".npy", ".npz", ".safetensors")
"""Files that state their own dtype and shape. Any other is raw."""

_SAFETENSORS_DTYPES = {
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"U{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    "BOOL": "bool",
    "F16": "float16",
    "BF16": "bfloat16",
    "F32": "float32",
    "F64": "double",
    "C64": "complex64",
    "F8_E5M2": "float8_e5m2",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E8M0": "float8_e8m0",
}


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def is_raw(path: str) -> bool:
    return suffix_of(path) not in SUFFIXES


def read_raw(path: str, dtype: str, shape: Sequence[int] | None = None) -> Array:
    """Row-major, little-endian elements with no header. With no shape, all of them in a line."""
    require_held(dtype, path)
    element = numpy_dtype(dtype)
    with _opened(path) as file:
        size = os.fstat(file.fileno()).st_size
        if shape is None:
            shape = (size // element.itemsize,)
        if size != (expected := byte_count(dtype, shape)):
            raise OpspecError(
                f"{path} is too {'short' if size < expected else 'long'}: it has {size:,} bytes, "
                f"but {dtype} {shape_text(shape)} takes {expected:,}",
                "check the dtype and shape, and that the whole file was written",
            )
        return _mapped(file, 0, element, tuple(shape))


def read_tensor(path: str, name: str | None = None, dtype: str | None = None) -> Array:
    """The tensor in an .npy file; or, in a file of several, the only one or the one named.

    NumPy saves bfloat16 and float8 as nameless bytes: `dtype` says what such bytes are.
    """
    if suffix_of(path) == ".npy":
        with _opened(path) as file, _parsing(path, ".npy"):
            shape, order, element = _npy_header(file, os.fstat(file.fileno()).st_size, path)
            return identified(_mapped(file, file.tell(), element, shape, order), dtype, path)
    tensors = read_tensors(path)
    if len(tensors) == 1:
        [name] = tensors
    if name not in tensors:
        held = listed(f"`{key}`" for key in tensors) or "no tensor"
        raise OpspecError(
            f"{path} holds {held}" + (f", but not `{name}`" if name and tensors else ""),
            "give a file with one tensor, or with one of that name",
        )
    return identified(tensors[name], dtype, f"`{name}` in {path}")


def read_tensors(path: str) -> dict[str, Array]:
    """Every tensor of an .npz or .safetensors file. Pass those in use through `identified`."""
    if suffix_of(path) == ".npz":
        return _read_npz(path)
    if suffix_of(path) == ".safetensors":
        return _read_safetensors(path)
    raise OpspecError(f"{path} does not hold tensors by name", "give an .npz or .safetensors file")


def identified(array: Array, dtype: str | None, what: str) -> Array:
    """An array whose dtype we hold, taking nameless bytes as `dtype`."""
    if dtype_name(array.dtype).startswith("void") and array.dtype.names is None:
        if dtype and needs_ml_dtypes(dtype) and numpy_dtype(dtype).itemsize == array.itemsize:
            return array.view(numpy_dtype(dtype))
        raise OpspecError(
            f"{what} has {array.itemsize}-byte elements of no stated dtype, "
            "which is how NumPy saves bfloat16 and float8" + (f", not {dtype}" if dtype else ""),
            "say which dtype it is with --dtype, or save it as .safetensors",
        )
    require_held(dtype_name(array.dtype), what)
    return array


@contextmanager
def _opened(path: str) -> Iterator[IO[bytes]]:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # opening a pipe would wait for ever
            raise OSError(0, "it is not a regular file")
        with open(path, "rb") as file:
            yield file
    except OSError as error:
        raise OpspecError(
            f"cannot read {path}: {error.strerror or error}", "check that it exists and may be read"
        ) from None


@contextmanager
def _parsing(path: str, kind: str) -> Iterator[None]:
    """The libraries raise a dozen kinds of exception on a damaged file."""
    try:
        yield
    except (OpspecError, MemoryError):
        raise
    except Exception as error:
        raise OpspecError(
            f"{path} is not a valid {kind} file: {str(error)[:200] or type(error).__name__}",
            "check that it is whole, and that its suffix says what it is",
        ) from None


def _mapped(
    file: IO[bytes], offset: int, dtype: np.dtype[Any], shape: Shape, order: Literal["C", "F"] = "C"
) -> Array:
    if 0 in shape:  # no bytes cannot be mapped
        return np.frombuffer(b"", dtype).reshape(shape)
    flat = np.memmap(file, dtype, "r", offset, (math.prod(shape),))
    return np.asarray(flat).reshape(shape, order=order)


def _npy_header(
    file: IO[bytes], size: int, what: str
) -> tuple[Shape, Literal["C", "F"], np.dtype[Any]]:
    """Read up to the data, and check that the rest of the `size` bytes are that data."""
    from numpy.lib import format as npy

    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, fortran, dtype = read_header(file)
    if dtype.hasobject:
        raise OpspecError(
            f"{what} holds pickled Python objects, which opspec never loads",
            "save a plain array of numbers",
        )
    if not is_shape(shape):
        raise ValueError("its shape is impossible")
    held, expected = size - file.tell(), math.prod(shape) * dtype.itemsize
    if held != expected:
        raise OpspecError(
            f"{what} is too {'short' if held < expected else 'long'}: it has {held:,} bytes of "
            f"data, but {dtype_name(dtype)} {shape_text(shape)} takes {expected:,}",
            "check that the whole file was written, and written once",
        )
    return tuple(shape), "F" if fortran else "C", dtype


def _read_npz(path: str) -> dict[str, Array]:
    import zipfile

    tensors = {}
    with _opened(path) as file, _parsing(path, ".npz"), zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        loaded = {member for member in members if member.compress_type or member.file_size < 2**24}
        require_memory(sum(member.file_size for member in loaded), f"unpacking {path}")
        for member in members:
            name = member.filename.removesuffix(".npy")
            with archive.open(member) as stream:
                shape, order, dtype = _npy_header(stream, member.file_size, f"`{name}` in {path}")
                if member not in loaded:
                    # A member's header is 30 bytes, ending in the lengths of two more fields.
                    file.seek(member.header_offset + 26)
                    start = member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))
                    tensors[name] = _mapped(file, start + stream.tell(), dtype, shape, order)
                    continue
                stream.seek(0)
                tensors[name] = np.lib.format.read_array(stream, allow_pickle=False)
                tensors[name].flags.writeable = False
    return tensors


def _read_safetensors(path: str) -> dict[str, Array]:
    import json

    from safetensors import safe_open

    tensors = {}
    with _opened(path) as file, _parsing(path, ".safetensors"):
        # The library checks the header. Its own loader would copy, and cannot give float8.
        with safe_open(path, "numpy") as checked:
            names = checked.keys()
        start = 8 + int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(start - 8))
        content = _mapped(file, 0, np.dtype(np.uint8), (os.fstat(file.fileno()).st_size,))
        for name in names:
            entry = header[name]
            if entry["dtype"] not in _SAFETENSORS_DTYPES:
                raise CannotHold(
                    f"`{name}` in {path} is {entry['dtype']}, which opspec cannot hold",
                    f"it reads {listed(_SAFETENSORS_DTYPES, most=20)}",
                )
            dtype = numpy_dtype(_SAFETENSORS_DTYPES[entry["dtype"]])
            first, last = entry["data_offsets"]
            tensors[name] = (
                content[start + first : start + last].view(dtype).reshape(entry["shape"])
            )
    return tensors
