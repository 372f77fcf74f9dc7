"""The kernels on NumPy alone, beside the same formulas on whole arrays."""

import runpy
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import Comparison, Setup, best_seconds, peak_allocated, workloads
from benchmarks.workloads import DTYPES, Call
from opspec.kernels.philox import philox
from opspec.kernels.sim_thread_exponential import MOST_THREADS

GOLDEN = "ops-nn/optim/apply_adam_w/tests/assets/golden.py"
WHOLE = "the formula on whole arrays"


def whole_adam_w(call: Call) -> list[Any]:
    wide = (tensor.astype(np.float32, copy=False) for tensor in call.inputs.values())
    var, m, v, beta1_power, beta2_power, lr, decay, beta1, beta2, epsilon, g = wide
    m = beta1 * m + (1 - beta1) * g
    v = beta2 * v + (1 - beta2) * g * g
    c1, c2 = beta1_power * beta1 - 1, beta2_power * beta2 - 1
    var = var * (1 - lr * decay) + (lr / c1) * m / (np.sqrt(v / -c2) + epsilon)
    return [result.astype(call.inputs["var"].dtype, copy=False) for result in (var, m, v)]


def whole_scale(call: Call) -> list[Any]:
    x, scale, bias = call.inputs.values()
    y = x.astype(np.float64) * scale.astype(np.float64)[:, None] + bias.astype(np.float64)[:, None]
    return [y.astype(np.float32).astype(x.dtype, copy=False)]


def whole_exponential(call: Call) -> list[Any]:
    count, zero = call.attrs["count"], np.uint64(0)
    steps = -(-count // (4 * MOST_THREADS))
    counter, thread = np.indices((steps, MOST_THREADS), np.uint64)
    words = philox(counter, zero, thread, zero, np.uint64(call.attrs["seed"]), zero)
    u = np.stack(words, axis=1).ravel()[:count].astype(np.float32) * 2.0**-32 + 2.0**-33
    return [(-np.minimum(np.log(u), -(2.0**-24))).astype(call.inputs["self"].dtype, copy=False)]


def gathered_add_lora(call: Call) -> list[Any]:
    y, x, b, a, indices = call.inputs.values()
    z1 = (a[indices, 0].astype(np.float32) @ x.astype(np.float32)[..., None]).astype(np.float16)
    z2 = (b[indices, 0].astype(np.float32) @ z1.astype(np.float32)).astype(np.float16)
    return [y + z2[..., 0] * np.float16(call.attrs["scale"])]


def beside(call: Call, name: str, peer: Callable[[Call], list[Any]], target: float) -> Comparison:
    for ours, theirs in zip(call.run().values(), peer(call), strict=True):
        ours, theirs = (output.ravel()[::997].astype(np.float32) for output in (ours, theirs))
        np.testing.assert_allclose(ours, theirs, atol=2**-7 * np.abs(theirs).max())
    seconds, peer_seconds = best_seconds(call.run, partial(peer, call), rounds=5)
    return Comparison(call.label, seconds, name, peer_seconds, target, peak_allocated(call.run))


def small_call(checkouts: Path, repeats: int = 200) -> Comparison:
    golden = runpy.run_path(str(checkouts / GOLDEN))["apply_adam_w_golden"]
    call = workloads.adam_w(DTYPES[0], 32)
    ours, theirs = best_seconds(
        lambda: [call.run() for _ in range(repeats)],
        lambda: [golden(*call.inputs.values()) for _ in range(repeats)],
        rounds=25,
    )
    return Comparison(call.label, ours / repeats, "the vendor's golden.py", theirs / repeats, 1 / 3)


def measure(setup: Setup) -> Iterator[Comparison]:
    """Peak memory is what the call allocates, its outputs included."""
    with workloads.executor(jit=False):
        for make, peer in (
            (workloads.adam_w, whole_adam_w),
            (workloads.scale, whole_scale),
            (workloads.exponential, whole_exponential),
        ):
            for dtype in DTYPES:
                yield beside(make(dtype), WHOLE, peer, 2)
        yield beside(workloads.add_lora(512), "gathering weights per row", gathered_add_lora, 10)
    if setup.checkouts:
        yield small_call(setup.checkouts)
