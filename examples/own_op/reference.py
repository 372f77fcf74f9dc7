import numpy as np

from opspec import OpspecError


def row_rms_norm(x, gamma, *, epsilon):
    if x.ndim != 2:
        raise OpspecError(f"`x` has rank {x.ndim}, but must have rank 2")
    if gamma is not None and gamma.shape != x.shape[1:]:
        raise OpspecError(f"`gamma` must have the shape [{x.shape[1]}]", "give one per column")

    wide = x.astype(np.float32)
    rstd = 1 / np.sqrt(np.mean(wide * wide, axis=1, keepdims=True) + epsilon)
    y = wide * rstd
    if gamma is not None:
        y *= gamma.astype(np.float32)
    return y.astype(x.dtype), rstd
