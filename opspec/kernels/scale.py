"""Scale: x times a scale that lines up with it from an axis on, plus a bias."""

import math

import numpy as np

from opspec.errors import OpspecError
from opspec.executor import execute
from opspec.executor.formulas import Values, fma, formula, short_fma
from opspec.executor.job import Array, Job, span
from opspec.kernels.shapes import check_rank, check_same_shape, wrong_shape

COST = 1.5e-9


@formula
def scaled(x: Values, scale: Values, bias: Values | None, short: bool) -> tuple[Values]:
    if bias is None:
        return (x * scale,)
    return (short_fma(x, scale, bias) if short else fma(x, scale, bias),)


def scale(
    x: Array,
    scale: Array,
    bias: Array | None = None,
    *,
    axis: int,
    num_axes: int,
    scale_from_blob: bool,
) -> tuple[Array]:
    check_rank("x", x)
    check_rank("scale", scale)
    end = _end_of_scale(x, scale, axis, num_axes, scale_from_blob)
    check_same_shape("bias", bias, "scale", scale)
    y = np.empty(x.shape, x.dtype)
    cycles = tuple(span(t, 0, t.size) for t in (scale, bias) if t is not None)
    short = x.itemsize == 2
    constants = (None, short) if bias is None else (short,)
    execute([Job(scaled, (y.ravel(),), (x,), constants, cycles, math.prod(x.shape[end:]))], COST)
    return (y,)


def _end_of_scale(x: Array, scale: Array, axis: int, num_axes: int, from_blob: bool) -> int:
    """The axis of x after those that the scale lines up with."""
    if x.ndim == 0:
        raise OpspecError("`x` has rank 0, so no `axis` is valid", "give `x` the shape [1]")
    if not -x.ndim <= axis < x.ndim:
        raise OpspecError(
            f"`axis` is {axis}, but `x` has rank {x.ndim}",
            f"set `axis` to a value from {-x.ndim} to {x.ndim - 1}",
        )
    if num_axes < -1:
        raise OpspecError(
            f"`num_axes` is {num_axes}, but must be at least -1",
            "use -1 for every axis from `axis` on, 0 for a single value, or a number of axes",
        )
    start = axis % x.ndim
    if from_blob and num_axes == 0:
        if scale.size != 1:
            help = "`num_axes` is 0; set it to the number of axes that `scale` covers"
            raise wrong_shape("scale", scale, "hold one element", help)
        return 0
    if not from_blob and scale.shape in ((), (1,)):
        return 0

    end = start + scale.ndim if not from_blob else x.ndim if num_axes == -1 else start + num_axes
    if end > x.ndim:
        cause = f"`num_axes` is {num_axes}" if from_blob else f"`scale` has rank {scale.ndim}"
        raise OpspecError(
            f"{cause}, but `x` has only {x.ndim - start} from axis {axis} on",
            f"`x` has shape {list(x.shape)}; cover fewer axes, or lower `axis`",
        )
    if scale.shape != x.shape[start:end]:
        raise wrong_shape(
            "scale",
            scale,
            f"have shape {list(x.shape[start:end])}" + ("" if from_blob else ", [1] or []"),
            f"`scale` lines up with `x`, {list(x.shape)}, starting at `axis`, {axis}; "
            "a dimension of 1 is not broadcast",
        )
    return end
