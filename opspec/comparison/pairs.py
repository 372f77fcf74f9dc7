"""A golden and the device's output for it, loaded as two arrays of one shape or refused."""

import os
from typing import NamedTuple

from opspec.comparison.expected import Golden
from opspec.comparison.sources import Source
from opspec.errors import OpspecError, UsageError
from opspec.phrases import counted
from opspec.tensors.dtypes import Array, dtype_name, kind_of
from opspec.tensors.reading import read_raw
from opspec.tensors.shapes import Shape, byte_count, shape_text


class Wanted(NamedTuple):
    """The golden's values, and the dtype that the device should have written."""

    values: Array
    dtype: str
    shaped: bool  # False where a raw file has left the shape open


def load_wanted(golden: Golden, actual: Source, dtype: str | None, shape: Shape | None) -> Wanted:
    """`dtype` and `shape` are the caller's. The other side supplies what is still unknown."""
    own_dtype = golden.dtype or dtype
    if shape is not None and golden.shape not in (None, shape):
        raise UsageError(
            f"`{golden.name}` has shape {shape_text(golden.shape or ())}, not {shape_text(shape)}",
            "leave the shape out; it is for raw files",
        )
    if shape is None:
        shape = golden.shape
    if own_dtype is None:
        own_dtype = actual.stated()[0]

    source = golden.source
    if source.file and source.raw and own_dtype:
        values = read_raw(source.file, own_dtype, shape)
    else:
        values = source.load(own_dtype)
    own_dtype = dtype_name(values.dtype)
    if dtype is None or not can_stand_for(own_dtype, dtype):
        dtype = own_dtype
    return Wanted(values, dtype, shaped=shape is not None or not source.raw)


def can_stand_for(golden: str, dtype: str) -> bool:
    """Whether a golden of one dtype can judge an output of another."""
    if golden == dtype or "float8_e8m0" in (golden, dtype):  # that one is a bare exponent
        return golden == dtype
    return kind_of(golden) == kind_of(dtype) in ("float", "complex")


def load_pair(wanted: Wanted, source: Source) -> tuple[Array, Array]:
    expected, dtype = wanted.values, wanted.dtype
    if source.file and source.raw and os.path.isfile(source.file):
        _check_bytes(source.file, wanted)
    actual = source.load(dtype)
    if (got := dtype_name(actual.dtype)) != dtype:
        help = None
        if can_stand_for(dtype, got) and actual.itemsize < expected.itemsize:
            help = f"if the golden is more precise on purpose, say so with --dtype {got}"
        raise OpspecError(f"wrong dtype: expected {dtype}, got {got}", help)

    if source.raw:
        return expected, actual.reshape(expected.shape)
    if not wanted.shaped and actual.size == expected.size:
        return expected.reshape(actual.shape), actual
    if actual.shape != expected.shape:
        raise OpspecError(
            f"wrong shape: expected {shape_text(expected.shape)}, got {shape_text(actual.shape)}",
            "the number of elements is right" if actual.size == expected.size else None,
        )
    return expected, actual


def _check_bytes(file: str, wanted: Wanted) -> None:
    shape = wanted.values.shape
    size, needed = os.path.getsize(file), byte_count(wanted.dtype, shape)
    if size == needed:
        return
    help = None
    if size == needed + -needed % 32:
        help = "it is padded to a multiple of 32 bytes; write only the tensor's own"
    elif size == needed - needed % 32 > 0:
        help = "it stops at the last multiple of 32 bytes, so the tail was not copied out"
    elif needed and (width := size / wanted.values.size) in (1, 2, 4, 8):
        help = f"that is {counted(int(width), 'byte')} for each element: is the dtype wrong?"
    raise OpspecError(
        f"{'truncated' if size < needed else 'oversized'}: it has {counted(size, 'byte')}, "
        f"but {wanted.dtype} {shape_text(shape)} takes {needed:,}",
        help,
    )
