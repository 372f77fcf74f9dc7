"""Walking a large tensor in pieces, so that no step holds a copy of the whole."""

from collections.abc import Iterator

from opspec.tensors.dtypes import Array

BLOCK_ELEMENTS = 2**16


def blocks(array: Array) -> Iterator[Array]:
    """Flat, contiguous pieces in row-major order: views where the array is laid out that way."""
    flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
    for start in range(0, array.size, BLOCK_ELEMENTS):
        yield flat[start : start + BLOCK_ELEMENTS]
