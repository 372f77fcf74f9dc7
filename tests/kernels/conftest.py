import ml_dtypes
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def numpy_alone(monkeypatch):
    monkeypatch.setenv("OPSPEC_JIT", "0")


@pytest.fixture(params=["float32", "float16", "bfloat16"])
def dtype(request):
    return np.dtype(ml_dtypes.bfloat16 if request.param == "bfloat16" else request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def awkward(rng):
    """Makes arrays that mix ordinary values with any bit pattern, subnormals, inf and NaN."""

    def make(shape, dtype):
        dtype = np.dtype(dtype)
        size, info = int(np.prod(shape)), ml_dtypes.finfo(dtype)
        edges = [0, np.inf, np.nan, 1, float(info.max), float(info.smallest_subnormal)]
        pool = [
            rng.uniform(-2, 2, 3 * size).astype(dtype),
            np.frombuffer(rng.bytes(size * dtype.itemsize), dtype),
            (rng.uniform(-2, 2, size // 2) * float(info.smallest_normal)).astype(dtype),
            (rng.choice(edges, size // 2) * rng.choice([1, -1], size // 2)).astype(dtype),
        ]
        return rng.permutation(np.concatenate(pool))[:size].reshape(shape)

    return make


@pytest.fixture
def in_both_executors(monkeypatch):
    """Calls a kernel under NumPy and numba, checks that no bit differs, and gives the result."""
    pytest.importorskip("numba")

    def call(kernel, *inputs, **attrs):
        results = []
        for setting in "10":
            monkeypatch.setenv("OPSPEC_JIT", setting)
            results.append(kernel(*inputs, **attrs))
        for compiled, plain in zip(*results, strict=True):
            assert (compiled.shape, compiled.dtype) == (plain.shape, plain.dtype)
            bits = f"u{plain.itemsize}"
            np.testing.assert_array_equal(compiled.view(bits), plain.view(bits))
        return results[0]

    return call
