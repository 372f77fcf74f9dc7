"""The kernels under numba, beside PyTorch. Each peer leaves its inputs alone."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks import Comparison, Setup, best_seconds, peak_allocated, workloads
from benchmarks.workloads import ADAM_SCALARS, DTYPES, Call

Peers = dict[str, Callable[[], object]]


def tensors(call: Call) -> list[Any]:
    return [
        torch.from_numpy(array.view(f"i{array.itemsize}")).view(getattr(torch, array.dtype.name))
        for array in call.inputs.values()
    ]


def adam_w_step(call: Call, fused: bool) -> Peers:
    var, m, v, *_, grad = tensors(call)
    settings = {name: ADAM_SCALARS[name] for name in ("lr", "weight_decay")}
    betas = (ADAM_SCALARS["beta1"], ADAM_SCALARS["beta2"])

    def step() -> None:
        new = var.clone()
        new.grad = grad
        adam = torch.optim.AdamW(
            [new], betas=betas, eps=ADAM_SCALARS["epsilon"], fused=fused, **settings
        )
        adam.state[new] = {"step": torch.tensor(1.0), "exp_avg": m.clone(), "exp_avg_sq": v.clone()}
        adam.step()

    return {"PyTorch's fused AdamW" if fused else "PyTorch's AdamW": step}


def generators(call: Call) -> Peers:
    (like,), (array,), rng = tensors(call), call.inputs.values(), np.random.default_rng(0)
    draw = partial(rng.standard_exponential, array.size, np.float32)
    return {
        "Tensor.exponential_": lambda: torch.empty_like(like).exponential_(),
        "NumPy's generator": lambda: draw().astype(array.dtype, copy=False),
    }


def addcmul(call: Call) -> Peers:
    x, scale, bias = tensors(call)
    shape = (-1,) + (1,) * (x.ndim - 2)
    return {"torch.addcmul": lambda: torch.addcmul(bias.view(shape), x, scale.view(shape))}


def matmul_pairs(call: Call) -> Peers:
    y, x, b, a, indices = tensors(call)

    def add_lora(dtype: Any) -> None:
        out = y.clone()
        for k in range(len(b)):
            (rows,) = (indices == k).nonzero(as_tuple=True)
            z1 = (x[rows].to(dtype) @ a[k, 0].to(dtype).T).half()
            out[rows] += (z1.to(dtype) @ b[k, 0].to(dtype).T).half() * call.attrs["scale"]

    return {
        f"PyTorch, a {name} matmul pair per adapter": partial(add_lora, getattr(torch, name))
        for name in ("float16", "float32")
    }


def seconds_alone(work: Callable[[], object]) -> float:
    """Not in turns with the others: PyTorch's threads spin on for a while after each call."""
    time.sleep(0.05)
    (once,) = best_seconds(work, rounds=2)
    return min(once, *best_seconds(work, rounds=max(3, min(100, int(0.3 / once)))))


def beside_fastest(call: Call, peers: Peers, target: float) -> Comparison:
    peer_seconds, name = min((seconds_alone(peer), name) for name, peer in peers.items())
    seconds = seconds_alone(call.run)
    return Comparison(call.label, seconds, name, peer_seconds, target, peak_allocated(call.run))


def measure(_: Setup) -> Iterator[Comparison]:
    with workloads.executor(jit=True):
        for call in map(workloads.adam_w, DTYPES):
            yield beside_fastest(call, adam_w_step(call, fused=False), 2)
            yield beside_fastest(call, adam_w_step(call, fused=True), 1)
        for call in map(workloads.exponential, DTYPES):
            yield beside_fastest(call, generators(call), 2)
        for dtype in DTYPES:
            for shape in (16, 256, 4096), (4096, 4096):
                call = workloads.scale(dtype, shape)
                result = beside_fastest(call, addcmul(call), 2)
                yield result
                # Where addcmul already runs at the speed of memory, the aim is that of a copy.
                if result.peer_seconds < 2 * result.seconds:
                    yield beside_fastest(call, {"copying x": call.inputs["x"].copy}, 1 / 1.25)
        for call in map(workloads.add_lora, (512, 8)):
            yield beside_fastest(call, matmul_pairs(call), 2)
