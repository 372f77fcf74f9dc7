"""Refusals that several kernels share."""

from opspec.errors import OpspecError
from opspec.executor.job import Array

MAX_RANK = 8


def wrong_shape(name: str, tensor: Array, wanted: str, help: str) -> OpspecError:
    return OpspecError(f"`{name}` has shape {list(tensor.shape)}, but must {wanted}", help)


def check_rank(name: str, tensor: Array) -> None:
    if tensor.ndim > MAX_RANK:
        raise OpspecError(
            f"`{name}` has rank {tensor.ndim}, but the most is {MAX_RANK}",
            "merge some of its dimensions",
        )


def check_same_shape(name: str, tensor: Array | None, other_name: str, other: Array) -> None:
    if tensor is not None and tensor.shape != other.shape:
        wanted = f"have the shape of `{other_name}`, {list(other.shape)}"
        raise wrong_shape(name, tensor, wanted, "nothing is broadcast: give both the same shape")
