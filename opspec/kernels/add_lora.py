"""AddLora: adds each row's own low-rank adapter product to a slice of y."""

import numpy as np

from opspec.executor import blocks
from opspec.executor.casts import widen
from opspec.executor.formulas import Values, formula, to_half
from opspec.executor.job import Array, Job
from opspec.kernels.add_lora_checks import check_attributes, check_indices, check_shapes


@formula
def updated(y: Values, z2: Values, scale: np.float32) -> tuple[Values]:
    return (y + to_half(to_half(z2) * scale),)


@np.errstate(all="ignore")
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
    columns = slice(y_offset, y_offset + weightB.shape[2])
    half_scale = np.float32(np.float16(scale))
    y_out = y.copy()
    for k in range(len(weightB)):
        rows = np.flatnonzero(indices == k)
        if rows.size:
            z1 = widen(x[rows])
            if weightA is not None:
                z1 = to_half(z1 @ widen(weightA[k, layer_idx].copy()).T)
            z2 = z1 @ widen(weightB[k, layer_idx].copy()).T
            out = np.empty(z2.shape, y.dtype)
            job = Job(updated, (out.ravel(),), (y[rows, columns], z2), (half_scale,))
            blocks.run(job, 0, out.size)
            y_out[rows, columns] = out
    return (y_out,)
