"""Writing tensors, never in a form that would load back as another dtype."""

import os
from collections.abc import Mapping
from typing import IO

import numpy as np

from opspec.errors import OpspecError, UsageError
from opspec.phrases import counted
from opspec.tensors.blocks import blocks
from opspec.tensors.dtypes import Array, dtype_name, needs_ml_dtypes
from opspec.tensors.reading import SUFFIXES, suffix_of
from opspec.writing import staged


def check_writable(path: str, dtypes: Mapping[str, str]) -> None:
    """Refuse a file whose format cannot keep these tensors, given as name to dtype."""
    suffix = suffix_of(path)
    if suffix not in (*SUFFIXES, ".bin"):
        raise UsageError(
            f"cannot tell a format from the name {path}",
            "end it in .safetensors or .npz, or in .npy or .bin for one tensor",
        )
    if suffix in (".npy", ".bin") and len(dtypes) != 1:
        raise OpspecError(
            f"{path} can hold one tensor, not {counted(len(dtypes), 'tensor')}",
            "write a .safetensors or .npz file",
        )
    for name, dtype in dtypes.items():
        if suffix in (".npy", ".npz") and needs_ml_dtypes(dtype):
            raise OpspecError(
                f"`{name}` is {dtype}, which an {suffix} file would load back as nameless bytes",
                "write a .safetensors file",
            )
        if suffix == ".safetensors" and dtype == "complex128":
            raise OpspecError(
                f"`{name}` is {dtype}, which a .safetensors file cannot hold", "write an .npz file"
            )


def write_tensors(path: str, tensors: Mapping[str, Array]) -> None:
    """Write the format that the suffix names, whole or not at all."""
    check_writable(path, {name: dtype_name(array.dtype) for name, array in tensors.items()})
    suffix = suffix_of(path)
    with staged(path) as temporary:
        if suffix == ".safetensors":
            _write_safetensors(temporary, tensors)
            return
        with open(temporary, "xb") as file:
            if suffix == ".npz":
                _write_npz(file, tensors)
            elif suffix == ".npy":
                np.save(file, next(iter(tensors.values())), allow_pickle=False)
            else:
                write_raw(file, next(iter(tensors.values())))


def write_raw(file: IO[bytes], array: Array) -> None:
    """Row-major elements with no header. Unlike `tofile`, this says why a write failed."""
    for block in blocks(array):
        file.write(block.astype(block.dtype.newbyteorder("<"), copy=False).view(np.uint8).data)


def _write_npz(file: IO[bytes], tensors: Mapping[str, Array]) -> None:
    import zipfile

    # `numpy.savez` takes the names as keywords, so it could not save a tensor called `file`.
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in tensors.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _write_safetensors(path: str, tensors: Mapping[str, Array]) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    with open(path, "xb") as file:
        mode = os.fstat(file.fileno()).st_mode
    try:
        # The library saves wrong values from an array that is not contiguous.
        save_file({name: np.asarray(array, order="C") for name, array in tensors.items()}, path)
    except SafetensorError as error:
        raise OSError(0, str(error)) from None
    os.chmod(path, mode)  # it replaces the file with one that only its owner may read
