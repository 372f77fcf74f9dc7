"""Each kernel against its formula written out plainly, and under both executors."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec import executor
from opspec.errors import OpspecError
from opspec.executor import blocks, job
from opspec.kernels.add_lora import add_lora
from opspec.kernels.amp_update_scale import amp_update_scale
from opspec.kernels.apply_adam_w import SCALARS, apply_adam_w
from opspec.kernels.philox import philox
from opspec.kernels.scale import scale
from opspec.kernels.sim_thread_exponential import MOST_THREADS, sim_thread_exponential

pytestmark = pytest.mark.filterwarnings("error")

USUAL = dict(zip(SCALARS, (0.9, 0.99, 0.01, 0.01, 0.9, 0.99, 1e-4), strict=True))


def adam_inputs(var, m, v, grad, max_v=None, **changes):
    scalars = [np.array([value], var.dtype) for value in (USUAL | changes).values()]
    return var, m, v, *scalars, grad, max_v


@pytest.mark.parametrize(("amsgrad", "maximize"), [(False, False), (True, True)])
def test_adam_w_follows_the_textbook(rng, amsgrad, maximize):
    var, m, v, grad, max_v = rng.uniform(0.1, 1, (5, 300, 1001)).astype(np.float32)
    got = apply_adam_w(*adam_inputs(var, m, v, grad, max_v), amsgrad=amsgrad, maximize=maximize)
    m = 0.9 * m + 0.1 * (-grad if maximize else grad)
    v = 0.99 * v + 0.01 * grad**2
    root = np.sqrt((np.maximum(v, max_v) if amsgrad else v) / (1 - 0.99**2))
    var = var * (1 - 0.01 * 0.01) - 0.01 * m / (1 - 0.9**2) / (root + 1e-4)
    np.testing.assert_allclose(got, [var, m, v], atol=1e-6)


@pytest.mark.parametrize("amsgrad", [False, True])
def test_adam_w_in_both_executors(awkward, dtype, amsgrad, in_both_executors):
    tensors = awkward((5, 20_011), dtype)
    for changes in {}, {"epsilon": -0.0, "beta2": 1.0}, {"beta2": 1.0, "beta2_power": 1.0}:
        inputs = adam_inputs(*tensors, **changes)
        in_both_executors(apply_adam_w, *inputs, amsgrad=amsgrad, maximize=bool(changes))


def test_strides_change_nothing(awkward, in_both_executors):
    var, m, v, grad = awkward((4, 50, 61, 53), np.float32)
    unaligned = np.frombuffer(b"\0" + grad.tobytes(), grad.dtype, offset=1).reshape(grad.shape)
    strided = np.asfortranarray(var), m.repeat(2, 1)[:, ::2], v[::-1].copy()[::-1], unaligned
    flags = {"amsgrad": False, "maximize": False}
    got = in_both_executors(apply_adam_w, *adam_inputs(*strided), **flags)
    want = apply_adam_w(*adam_inputs(var, m, v, grad), **flags)
    assert [a.tobytes() for a in got] == [a.tobytes() for a in want]


@pytest.mark.parametrize(
    ("dtype", "v", "changes", "cause"),
    [
        ("bfloat16", 1, {"beta2": 0.999, "beta2_power": 1}, "bfloat16 rounds a beta2 of 0.999"),
        ("float32", 1, {"beta1": 1, "beta1_power": 1}, "`beta1` times `beta1_power` is 1"),
        ("float32", 1, {"beta2_power": 2}, "`beta2_power` is above 1"),
        ("float32", -1, {}, "`v` is negative"),
        ("float16", 0, {"epsilon": 1e-8}, "float16 rounds an epsilon of 1e-8 to 0"),
    ],
    indirect=["dtype"],
)
def test_adam_w_explains_its_nan(dtype, v, changes, cause):
    zeros, flags = np.zeros(3, dtype), {"amsgrad": False, "maximize": False}
    inputs = adam_inputs(zeros, zeros, np.array([1, v, 1], dtype), zeros, **changes)
    assert np.isnan(apply_adam_w(*inputs, **flags)[0]).any()
    assert cause in apply_adam_w.explain_nan(*inputs, **flags)


def test_a_negative_v_is_not_blamed_where_amsgrad_hides_it():
    one = np.ones(2, np.float32)
    inputs = adam_inputs(np.float32([1, np.nan]), one, -one, one, one)
    assert apply_adam_w.explain_nan(*inputs, amsgrad=True, maximize=False) is None


def scale_middle_axis(x, factor, bias):
    return scale(x, factor, bias, axis=1, num_axes=1, scale_from_blob=True)


@given(
    shape=st.tuples(st.integers(1, 9), st.integers(1, 40), st.sampled_from([1, 2, 7, 16, 50])),
    block=st.integers(20, 700),
    task=st.integers(50, 5000),
    wide=st.integers(2, 20),
)
def test_scale_is_the_same_however_the_work_is_split(shape, block, task, wide):
    x = np.arange(math.prod(shape), dtype=np.float32).reshape(shape)
    factor, bias = np.arange(2 * shape[1], dtype=np.float32).reshape(2, -1) + 2
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(executor, "TASK", task)
        for module in job, blocks:
            patch.setattr(module, "BLOCK", block)
            patch.setattr(module, "WIDE", wide)
        (y,) = scale_middle_axis(x, factor, bias)
    np.testing.assert_array_equal(y, x * factor[:, None] + bias[:, None])


@pytest.mark.parametrize(
    "shape",
    [(9001, 3, 2), (3, 5003, 1), (2, 50_021, 3), (2, 9001, 17), (5, 7, 301), (1, 3, 40_009)],
)
def test_scale_layouts_in_both_executors(awkward, dtype, shape, in_both_executors, monkeypatch):
    monkeypatch.setattr(executor, "TASK", 70_001)
    factor, bias = awkward((2, shape[1]), dtype)
    in_both_executors(scale_middle_axis, awkward(shape, dtype), factor, bias)


def test_scale_without_bias_in_both_executors(awkward, dtype, in_both_executors):
    in_both_executors(scale_middle_axis, awkward((9, 999), dtype), awkward(999, dtype), None)


@pytest.mark.parametrize(
    ("given_words", "want"),
    [
        ("0 0 0 0 0 0", "6627e8d5 e169c58d bc57ac4c 9b00dbd8"),
        ("ffffffff " * 6, "408f276d 41c83b0e a20bc7c6 6d5451fd"),
        (
            "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0",
            "d16cfe09 94fdcceb 5001e420 24126ea1",
        ),
    ],
)
def test_philox_gives_random123s_known_answers(given_words, want):
    words = [np.array([int(word, 16)], np.uint64) for word in given_words.split()]
    assert " ".join(f"{word.item():08x}" for word in philox(*words)) == want


def exponential(count, dtype=np.float32, **changes):
    attrs = {"lambd": 1.0, "seed": 42, "offset": 0, "soc": "ascend910b"} | changes
    return sim_thread_exponential(np.broadcast_to(np.zeros(1, dtype), count), count=count, **attrs)


def test_exponential_check_values():
    want = {
        0: 0.4894558,
        159743: 0.8255318,
        159744: 0.7580346,
        638975: 1.585288,
        638976: 0.0123574,
        999999: 1.025379,
    }
    np.testing.assert_allclose(exponential(10**6)[0][list(want)], list(want.values()), atol=6e-7)


@pytest.mark.parametrize("offset", [0, 2, 3, 2**34 - 2, -4])
def test_each_row_is_the_next_position_of_every_threads_stream(offset):
    count = 5 * MOST_THREADS + 1000
    j = np.r_[0:count:997, count - 1]
    p = [offset % 2**64 + int(row) for row in j // MOST_THREADS]
    high, low = np.array([divmod(each // 4, 2**32) for each in p], np.uint64).T
    rest = np.array([[0], [42], [0]], np.uint64)
    word = np.choose(
        [each % 4 for each in p], philox(low, high, np.uint64(j % MOST_THREADS), *rest)
    )
    want = -np.log(word.astype(np.float32) * 2.0**-32 + 2.0**-33, dtype=np.float64)
    np.testing.assert_allclose(exponential(count, offset=offset)[0][j], want, rtol=2e-7)


def test_950_multiplies_by_the_reciprocal_where_the_others_divide():
    (unit,), three = exponential(1000), np.float32(3)
    np.testing.assert_array_equal(exponential(1000, lambd=3.0)[0], unit / three)
    on_950 = exponential(1000, lambd=3.0, soc="ascend950")[0]
    np.testing.assert_array_equal(on_950, (1 / three) * unit)
    assert (on_950 != unit / three).any()


@pytest.mark.parametrize(
    "changes",
    [
        {"lambd": 0.3, "soc": "ascend950", "seed": -5},
        {"lambd": 3e38, "offset": 2**40 + 3},
        {"lambd": 1e-42, "seed": 2**64 - 1},
    ],
)
def test_exponential_in_both_executors(dtype, changes, in_both_executors):
    in_both_executors(exponential, 2 * MOST_THREADS + 11, dtype, **changes)


def test_950_refuses_more_than_2_gib_and_names_the_socs_that_take_it():
    with pytest.raises(OpspecError, match="ascend910b and ascend910_93 take it"):
        exponential(2**29 + 1, soc="ascend950")


def lora(*inputs, scale=0.5):
    return add_lora(*inputs, layer_idx=1, scale=scale, y_offset=2, y_slice_size=-1)


def lora_inputs(make, rng, rows, width):
    y, x = make((rows, width + 16)), make((rows, width))
    indices = rng.integers(-1, 4, rows, np.int32)
    return y, x, make((3, 2, width, 16)), indices, make((3, 2, 16, width))


@pytest.mark.parametrize(("rows", "width"), [(5, 32), (1500, 1024), (300, 1040)])
def test_add_lora_equals_the_formula_row_by_row(rng, rows, width):
    def on_a_grid(shape):  # so that every sum is exact, in any order
        return (rng.integers(-4, 5, shape) / 4).astype(np.float16)

    y, x, b, indices, a = inputs = lora_inputs(on_a_grid, rng, rows, width)
    want = y.copy()
    for row, k in enumerate(indices):
        if 0 <= k < 3:
            z1 = (a[k, 1].astype("f8") @ x[row]).astype(np.float16)
            z2 = (b[k, 1].astype("f8") @ z1).astype(np.float16)
            want[row, 2 : 2 + width] += z2 * np.float16(0.3)
    np.testing.assert_array_equal(lora(*inputs, scale=0.3)[0], want)


def test_add_lora_in_both_executors(rng, awkward, in_both_executors):
    def normal(shape):
        return rng.normal(size=shape).astype(np.float16)

    y, x, b, indices, a = lora_inputs(normal, rng, 300, 1024)
    x[:9] = awkward((9, 1024), np.float16)
    for factor in 0.3, 1e-6, 500.0:
        in_both_executors(lora, awkward(y.shape, y.dtype), x, b, indices, a, scale=factor)


def test_add_lora_blames_an_overflow_only_if_its_inputs_are_finite(rng):
    y, x, b, indices, a = lora_inputs(lambda shape: np.full(shape, 99, np.float16), rng, 9, 16)
    assert np.isnan(lora(y, x, b, indices, a, scale=0.0)[0]).any()
    assert "65504" in add_lora.explain_nan(y, x, b, indices, a, scale=0.0, layer_idx=1)
    assert add_lora.explain_nan(y * np.nan, x, b, indices, a, scale=0.0, layer_idx=1) is None


@pytest.mark.parametrize(
    ("tracker", "found_inf", "want"),
    [(3, 0, (8, 4)), (4, 0, (16, 0)), (5, 0, (8, 6)), (4, 1, (4, 0)), (4, np.nan, (4, 0))],
)
def test_amp_update_scale(dtype, tracker, found_inf, want):
    inputs = np.array(8, dtype), np.array([tracker], np.int32), np.array([found_inf], dtype)
    got = amp_update_scale(*inputs, growth_factor=2.0, backoff_factor=0.5, growth_interval=5)
    assert [output.tolist() for output in got] == [[value] for value in want]
