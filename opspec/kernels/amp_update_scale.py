"""AmpUpdateScale: the loss scale of mixed-precision training, after one step."""

import numpy as np

from opspec.errors import OpspecError
from opspec.executor.casts import narrow, widen
from opspec.executor.job import Array
from opspec.kernels.shapes import wrong_shape

INT32_MAX = 2**31 - 1


@np.errstate(all="ignore")
def amp_update_scale(
    current_scale: Array,
    growth_tracker: Array,
    found_inf: Array,
    *,
    growth_factor: float,
    backoff_factor: float,
    growth_interval: int,
) -> tuple[Array, Array]:
    _check(current_scale, growth_tracker, found_inf, growth_interval)
    scale = widen(current_scale.reshape(1))
    tracker = growth_tracker.item() + 1
    if found_inf.item() != 0:
        scale, tracker = scale * np.float32(backoff_factor), 0
    elif tracker == growth_interval:
        grown = scale * np.float32(growth_factor)
        scale, tracker = grown if np.isfinite(grown) else scale, 0
    return narrow(scale.copy(), current_scale.dtype), np.array([tracker], np.int32)


def _check(scale: Array, tracker: Array, found_inf: Array, interval: int) -> None:
    tensors = {"current_scale": scale, "growth_tracker": tracker, "found_inf": found_inf}
    for name, tensor in tensors.items():
        if tensor.shape not in ((), (1,)):
            raise wrong_shape(name, tensor, "have shape [] or [1]", "pass a single value")
    if not 1 <= interval <= INT32_MAX:
        raise OpspecError(
            f"`growth_interval` is {interval}, but must be from 1 to {INT32_MAX}",
            "it is the number of steps without an overflow after which the scale grows",
        )
    if tracker.item() == INT32_MAX and found_inf.item() == 0:
        raise OpspecError(
            f"`growth_tracker` is {INT32_MAX}, so counting this step would overflow int32",
            f"pass a tracker below `growth_interval`, {interval}",
        )
