"""The calls that the kernel suites time."""

import os
from functools import cache
from typing import Any, NamedTuple
from unittest import mock

import ml_dtypes
import numpy as np

import opspec

DTYPES = tuple(map(np.dtype, (np.float32, np.float16, ml_dtypes.bfloat16)))
ELEMENTS = 2**24
ADAM_SCALARS = {
    "beta1_power": 0.9,
    "beta2_power": 0.99,
    "lr": 0.01,
    "weight_decay": 0.01,
    "beta1": 0.9,
    "beta2": 0.99,
    "epsilon": 1e-4,
}


class Call(NamedTuple):
    label: str
    op: str
    soc: str
    inputs: dict[str, Any]
    attrs: dict[str, Any]

    def run(self) -> dict[str, Any]:
        return opspec.run(self.op, soc=self.soc, inputs=self.inputs, attrs=self.attrs)


def executor(jit: bool) -> Any:
    """A context in which every call uses numba, or none does."""
    return mock.patch.dict(os.environ, OPSPEC_JIT=str(int(jit)))


@cache
def _uniform(seed: int, low: float) -> Any:
    return np.random.default_rng(seed).uniform(low, 1, 2**20 + 7)


def _tensor(shape: tuple[int, ...], dtype: Any, seed: int, low: float = -1) -> Any:
    return np.resize(_uniform(seed, low).astype(dtype), shape).copy()


def _count(elements: int) -> str:
    return f"{elements // 2**20}M" if elements >= 2**20 else f"{elements} elements"


def adam_w(dtype: Any, elements: int = ELEMENTS) -> Call:
    var, m, grad = (_tensor((elements,), dtype, seed) for seed in range(3))
    scalars = {name: np.array([value], dtype) for name, value in ADAM_SCALARS.items()}
    v = _tensor((elements,), dtype, 3, low=0.01)
    inputs = {"var": var, "m": m, "v": v, **scalars, "grad": grad}
    return Call(f"ApplyAdamW, {_count(elements)}, {dtype}", "ApplyAdamW", "ascend950", inputs, {})


def scale(dtype: Any, shape: tuple[int, ...] = (16, 256, 4096)) -> Call:
    factor, bias = (_tensor(shape[1:2], dtype, seed) for seed in (1, 2))
    inputs = {"x": _tensor(shape, dtype, 0), "scale": factor, "bias": bias}
    return Call(f"Scale with bias, {list(shape)}, {dtype}", "Scale", "ascend950", inputs, {})


def exponential(dtype: Any, elements: int = ELEMENTS) -> Call:
    op, attrs = "SimThreadExponential", {"count": elements, "seed": 42, "offset": 0}
    inputs = {"self": np.zeros(elements, dtype)}
    return Call(f"{op}, {_count(elements)}, {dtype}", op, "ascend950", inputs, attrs)


def add_lora(rows: int, width: int = 4096, rank: int = 16, adapters: int = 8) -> Call:
    shapes = {
        "y": (rows, width),
        "x": (rows, width),
        "weightB": (adapters, 1, width, rank),
        "weightA": (adapters, 1, rank, width),
    }
    inputs = {name: _tensor(shapes[name], np.float16, seed) for seed, name in enumerate(shapes)}
    inputs["indices"] = np.random.default_rng(0).permutation(rows).astype(np.int32) % adapters
    label = f"AddLora, {rows} rows, width {width}, rank {rank}"
    return Call(label, "AddLora", "ascend910b", inputs, {"scale": 0.5})
