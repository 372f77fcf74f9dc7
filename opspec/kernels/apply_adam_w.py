"""ApplyAdamW: one step of the AdamW optimiser."""

import numpy as np

from opspec.errors import OpspecError
from opspec.executor import evaluate
from opspec.executor.blocks import at_once
from opspec.executor.casts import widen
from opspec.executor.formulas import ONE, ZERO, Values, formula
from opspec.executor.job import BLOCK, Array, span
from opspec.kernels.shapes import check_rank, check_same_shape, wrong_shape

SCALARS = ("beta1_power", "beta2_power", "lr", "weight_decay", "beta1", "beta2", "epsilon")
COST = 3e-9


@formula
def step(
    var: Values,
    m: Values,
    v: Values,
    grad: Values,
    max_v: Values | None,
    scalars: tuple[np.float32, ...],
    maximize: bool,
) -> tuple[Values, Values, Values]:
    beta1_power, beta2_power, lr, weight_decay, beta1, beta2, epsilon = scalars
    g = -grad if maximize else grad
    m = beta1 * m + (ONE - beta1) * g
    v = beta2 * v + (ONE - beta2) * g * g
    # Processors differ on the larger of 0 and -0; adding 0 settles it.
    w = v if max_v is None else np.maximum(v, max_v) + ZERO
    c1 = beta1_power * beta1 - ONE
    c2 = beta2_power * beta2 - ONE
    var = var * (ONE - lr * weight_decay) + (lr / c1) * m / (np.sqrt(w / -c2) + epsilon)
    return var, m, v


def apply_adam_w(
    var: Array,
    m: Array,
    v: Array,
    beta1_power: Array,
    beta2_power: Array,
    lr: Array,
    weight_decay: Array,
    beta1: Array,
    beta2: Array,
    epsilon: Array,
    grad: Array,
    max_grad_norm: Array | None = None,
    *,
    amsgrad: bool,
    maximize: bool,
) -> list[Array]:
    check_rank("var", var)
    for name, tensor in ("m", m), ("v", v), ("grad", grad), ("max_grad_norm", max_grad_norm):
        check_same_shape(name, tensor, "var", var)
    scalars = _scalars(beta1_power, beta2_power, lr, weight_decay, beta1, beta2, epsilon)
    if not amsgrad:
        return evaluate(step, (var, m, v, grad), (None, scalars, maximize), 3, COST)
    if max_grad_norm is None:
        raise OpspecError(
            "`amsgrad` is true, but `max_grad_norm` is missing",
            "pass the running maximum of `v` as `max_grad_norm`, or set `amsgrad` to false",
        )
    return evaluate(step, (var, m, v, grad, max_grad_norm), (scalars, maximize), 3, COST)


def _scalars(*tensors: Array) -> tuple[np.float32, ...]:
    for name, tensor in zip(SCALARS, tensors, strict=True):
        if tensor.size != 1:
            raise wrong_shape(name, tensor, "hold one element", "pass a single value")
    return tuple([np.float32(tensor.item()) for tensor in tensors])


@np.errstate(all="ignore")
def explain_nan(*inputs: Array, amsgrad: bool, maximize: bool) -> str | None:
    """Why the first NaN of `var` came out of finite inputs."""
    arrays = (*inputs[:3], *inputs[10 : 12 if amsgrad else 11])
    scalars = _scalars(*inputs[3:10])
    constants = (scalars, maximize) if amsgrad else (None, scalars, maximize)
    size = arrays[0].size
    for start in range(0, size, BLOCK):
        block = tuple(widen(span(a, start, min(start + BLOCK, size))) for a in arrays)
        var, _, v = at_once(step, block, constants)
        if (found := np.isnan(var) & np.isfinite(block).all(axis=0)).any():
            w = np.maximum(v, block[-1]) if amsgrad else v
            return _cause(w[found.argmax()], scalars, arrays[0].dtype.name)
    return None


def _cause(w: np.float32, scalars: tuple[np.float32, ...], dtype: str) -> str | None:
    beta1_power, beta2_power, _, _, beta1, beta2, epsilon = scalars
    if not np.isfinite(scalars).all():
        return None
    for name, beta, power in ("beta2", beta2, beta2_power), ("beta1", beta1, beta1_power):
        if beta * power == 1:
            cause = f"`{name}` times `{name}_power` is 1, so the bias correction divides by 0"
            rounded = dtype == "bfloat16" and beta == 1
            return cause + (f"; bfloat16 rounds a {name} of 0.999 to 1" if rounded else "")
    if w < 0 and beta2 * beta2_power < 1:
        negative = "`v` is negative" if 0 <= beta2 <= 1 else "`beta2` is outside 0 to 1"
        return f"{negative}, so the step takes the square root of a negative number"
    if w > 0 and beta2 * beta2_power > 1:
        return (
            "`beta2` times `beta2_power` is above 1, "
            "so the step takes the square root of a negative number"
        )
    if w == 0 and epsilon == 0:
        cause = "`epsilon` is 0, so the step is 0 / 0 where `m`, `v` and `grad` are 0"
        return cause + ("; float16 rounds an epsilon of 1e-8 to 0" if dtype == "float16" else "")
    return None


apply_adam_w.explain_nan = explain_nan  # type: ignore[attr-defined]
