"""The casts and primitives, against NumPy's own or against exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest

from opspec.executor import converted
from opspec.executor.casts import FLOAT16, FLOAT32, narrow, widen
from opspec.executor.choice import executor_for
from opspec.executor.formulas import log, to_half
from opspec.kernels.scale import scale

HALVES = np.arange(2**16, dtype=np.uint16).view(np.float16)


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def near_every_tie():
    """Every float16 and bfloat16 value, every point halfway, and the float32 on either side."""
    grid = np.arange(2**20, dtype=np.uint32) << 12
    halves = HALVES.astype(np.float32)
    between = ((halves[:-1] + halves[1:]) / 2).view(np.uint32)
    bits = np.concatenate([grid, between])
    return np.concatenate([bits - 1, bits, bits + 1]).view(np.float32)


def test_widening_is_exact():
    assert widen(HALVES).tobytes() == HALVES.astype(np.float32).tobytes()


def test_rounding_to_float16_equals_numpys(near_every_tie):
    values = near_every_tie[~np.isnan(near_every_tie)]
    want = values.astype(np.float16)
    assert narrow(values, FLOAT16).tobytes() == want.tobytes()
    assert to_half(values).tobytes() == want.astype(np.float32).tobytes()


def test_both_executors_narrow_and_widen_alike(near_every_tie, dtype, in_both_executors):
    def convert(values, dtype):
        return [converted(executor_for("test", 0), values, dtype)]

    (narrowed,) = in_both_executors(convert, near_every_tie, dtype)
    in_both_executors(convert, narrowed, FLOAT32)


def test_every_nan_comes_out_as_the_positive_quiet_one(dtype):
    nans = np.array([0xFFC00000, 0x7F800001, 0xFFFFFFFF], np.uint32).view(np.float32)
    want = {"float32": 0x7FC00000, "float16": 0x7E00, "bfloat16": 0x7FC0}[dtype.name]
    assert narrow(nans, dtype).view(f"u{dtype.itemsize}").tolist() == [want] * 3


def test_log_is_within_one_ulp():
    first, last = np.array([2.0**-33, 1], np.float32).view(np.uint32)
    u = np.r_[first:last:401, last - 5000 : last + 1].astype(np.uint32).view(np.float32)
    want = np.log(u.astype(np.float64))
    assert (np.abs(log(u) - want) <= np.spacing(np.abs(want).astype(np.float32))).all()


def exact_fma(a, b, c):
    exact = Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    near = np.float32(float(exact))
    around = [near, np.nextafter(near, np.float32("inf")), np.nextafter(near, np.float32("-inf"))]
    return min(around, key=lambda x: (abs(Fraction(float(x)) - exact), x.view(np.uint32) & 1))


def multiply_add(a, b, c):
    return scale(a, b, c, axis=0, num_axes=1, scale_from_blob=True)


@pytest.fixture(params=[2.0**-23, 2.0**-149], ids=["normal", "subnormal"])
def almost_halfway(request, rng):
    """Products a hair below half of the bias's last place: float64 rounds the sum onto the tie."""
    last_place, hair = request.param, rng.integers(1, 64, 200) * 2.0**-23
    a = (1 + hair) * 2.0**-20 * rng.choice([1, -1], 200)
    b = (1 - hair) * last_place * 2.0**19
    whole = rng.integers(2**22, 2**23, 200) + (2**23 if last_place > 2.0**-149 else 0)
    return [x.astype(np.float32) for x in (a, b, whole * last_place)]


def test_the_fused_multiply_add_rounds_once(almost_halfway):
    a, b, c = almost_halfway
    want = np.array([exact_fma(*each) for each in zip(a, b, c, strict=True)])
    assert ((a.astype(np.float64) * b + c).astype(np.float32) != want).any()
    np.testing.assert_array_equal(multiply_add(a, b, c)[0], want)


def test_numba_rounds_the_fused_multiply_add_alike(almost_halfway, in_both_executors):
    in_both_executors(multiply_add, *almost_halfway)


@pytest.mark.parametrize("dtype", ["bfloat16"], indirect=True)
def test_a_product_outside_float32_is_not_rounded_on_its_own(dtype):
    a, b, c = np.array([[2.0**64, -(2.0**-100)], [2.0**64, 2.0**-100], [-(2.0**127), 0]], dtype)
    assert multiply_add(a, b, c)[0].tobytes() == np.array([2.0**127, -0.0], dtype).tobytes()
