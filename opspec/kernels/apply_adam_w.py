"""ApplyAdamW: one step of the AdamW optimiser."""

import numpy as np

from opspec.errors import OpspecError
from opspec.executor import evaluate
from opspec.executor.formulas import ONE, ZERO, Values, formula
from opspec.executor.job import Array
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
