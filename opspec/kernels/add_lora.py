"""AddLora: adds each row's own low-rank adapter product to a slice of y."""

from itertools import groupby

import numpy as np

from opspec.executor import TASK, converted, filled
from opspec.executor.blocks import MOST_THREADS
from opspec.executor.casts import FLOAT16, FLOAT32
from opspec.executor.choice import executor_for
from opspec.executor.formulas import Values, formula, to_half
from opspec.executor.job import Array, Executor
from opspec.executor.threads import for_each
from opspec.kernels.add_lora_checks import check_attributes, check_indices, check_shapes

COST = 2e-9
# BLAS shares out a larger product among threads of its own, which would compete with ours.
SMALL_PRODUCT = 2**18
TILE = 256
LEAST_TILE_ROWS = 16  # a flatter tile loses more than BLAS's threads do


@formula
def updated(y: Values, z2: Values, scale: np.float32) -> tuple[Values]:
    return (y + to_half(to_half(z2) * scale),)


def add_lora(
    y: Array,
    x: Array,
    weightB: Array,
    indices: Array,
    weightA: Array | None = None,
    *,
    layer_idx: int,
    scale: float,
    y_offset: int,
    y_slice_size: int,
) -> tuple[Array]:
    check_shapes(y, x, weightB, indices, weightA)
    check_attributes(y, weightB, layer_idx, y_offset, y_slice_size)
    check_indices(indices, len(weightB))
    adapters, _, width, rank = weightB.shape
    y_out = y.copy()
    y_slice = y_out[:, y_offset : y_offset + width]

    @np.errstate(all="ignore")
    def update(rows: Array) -> None:
        owners = indices[rows].tolist()
        z1 = x[rows]
        if weightA is not None:
            z1 = _products(run, weightA[:, layer_idx], owners, z1).astype(FLOAT16)
        z2 = _products(run, weightB[:, layer_idx], owners, z1)
        half_scale = np.float32(np.float16(scale))
        y_slice[rows] = filled(run, updated, (y_slice[rows], z2), (half_scale,), FLOAT16)

    rows = np.flatnonzero((indices >= 0) & (indices < adapters))
    rows = rows[np.argsort(indices[rows], kind="stable")]
    # Reckoned from the shapes alone, so that other indices still count as the same call.
    elements = (len(y) + min(len(y), adapters) * rank) * (x.shape[1] + width)
    run = executor_for(add_lora, elements * COST)
    # A batch has `rank` rows at least, or widening the weights would be most of its work.
    step = max(TASK // max(x.shape[1], width), rank)
    batches = [rows[start : start + step] for start in range(0, rows.size, step)]
    for_each(update, batches, MOST_THREADS)
    return (y_out,)


def _products(run: Executor, weights: Array, owners: list[int], vectors: Array) -> Array:
    """`weights[k] @ vector` in float32, for each vector and its owner k. Owners come sorted."""
    vectors = converted(run, vectors, FLOAT32)
    out = np.empty((len(vectors), weights.shape[1]), FLOAT32)
    stop = 0
    for k, group in groupby(owners):
        start, stop = stop, stop + len(list(group))
        _matmul(vectors[start:stop], converted(run, weights[k], FLOAT32).T, out[start:stop])
    return out


def _matmul(a: Array, b: Array, out: Array) -> None:
    """`a @ b`. A large product is cut into tiles: rows of a, by the longer side of b."""
    if len(a) * b.size <= SMALL_PRODUCT or max(b.shape) % TILE:
        np.matmul(a, b, out=out)
    elif LEAST_TILE_ROWS <= (most := SMALL_PRODUCT // (TILE * min(b.shape))) < len(a):
        for start in range(0, len(a), most):
            _matmul(a[start : start + most], b, out[start : start + most])
    elif len(b) > b.shape[1]:
        (_column_tiles(a) @ b.reshape(-1, TILE, b.shape[1])).sum(axis=0, out=out)
    else:
        np.matmul(a, _column_tiles(b), out=_column_tiles(out))


def _column_tiles(matrix: Array) -> Array:
    return matrix.reshape(len(matrix), -1, TILE).swapaxes(0, 1)


def explain_nan(*inputs: Array | None, scale: float, **_: int) -> str | None:
    """With finite inputs, only an overflow can lead to NaN."""
    if np.isnan(scale) or not all(a is None or np.isfinite(a).all() for a in inputs):
        return None
    return (
        "a product with the weights, or `scale`, is past 65504 and so inf in float16; "
        "that inf then meets a 0 or an inf of the other sign"
    )


add_lora.explain_nan = explain_nan  # type: ignore[attr-defined]
