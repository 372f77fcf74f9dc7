import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import opspec
from opspec import OpspecError
from opspec.facts.dtypes import DTYPES
from opspec.runner.arrays import Recipe, make
from opspec.runner.statistics import statistics
from opspec.tensors.dtypes import can_hold, dtype_name

HELD = [name for name in DTYPES if can_hold(name)]
FIVE = ["AddLora", "AmpUpdateScale", "ApplyAdamW", "Scale", "SimThreadExponential"]


@pytest.mark.parametrize("name", FIVE)
def test_each_example_is_finite_in_every_dtype_and_at_another_size(name):
    op = opspec.find_op(name)
    for soc, target in op.targets.items():
        for dtype in target.inputs[0].dtypes:
            for sizes in ({}, dict.fromkeys(op.example.sizes, 32)):
                first, *others = opspec.run(op, soc, dtype=dtype, sizes=sizes).values()
                assert dtype_name(first.dtype) == dtype
                assert all(np.isfinite(array).all() for array in (first, *others))


def test_the_seed_decides_the_bytes():
    first, again, other = (opspec.run("Scale", "A5", seed=s)["y"].tobytes() for s in (7, 7, 8))
    assert first == again != other


def test_the_other_inputs_and_attributes_follow_the_main_shape():
    assert opspec.run("Scale", "A5", shape=(5, 7))["y"].shape == (5, 7)
    assert opspec.run("ApplyAdamW", "A5", shape=(2, 3, 4))["m"].shape == (2, 3, 4)
    assert opspec.run("SimThreadExponential", "A5", shape={"self": ()})["self"].shape == ()
    with pytest.raises(OpspecError, match="`m`"):
        opspec.run("ApplyAdamW", "A5", shape={"m": (3, 3)})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": {"Q": 1}}, "no size `Q`\nhelp: its sizes are `B`, `C` and `N`"),
        ({"sizes": {"B": -1}}, "size `B` cannot be `-1`"),
        ({"sizes": {"B": 3}, "shape": (4, 4)}, "given as 3, and by the shape as 4"),
        ({"sizes": {"B": 10**12}}, r"needs about [\d.]+ TiB of memory"),
        ({"sizes": {"B": 10**30}}, "no tensor can have the shape"),
        ({"shape": {"y": (1,)}}, "no input `y`"),
        ({"dtype": "flaot16"}, "did you mean `float16`"),
    ],
)
def test_a_bad_choice_is_refused(options, message):
    with pytest.raises(OpspecError, match=message):
        opspec.run("Scale", "ascend950", **options)


@pytest.mark.parametrize("dtype", HELD)
def test_with_no_example_tensors_are_4_by_8_in_any_dtype(own_op, dtype):
    specs = own_op(f"inputs: [{{name: x, dtype: {dtype}}}]\noutputs: [{{name: y, dtype: {dtype}}}]")
    y = opspec.run("Own", "ascend950", specs=specs)["y"]
    assert (y.shape, dtype_name(y.dtype)) == ((4, 8), dtype)
    found = statistics(y)
    assert found.min < found.mean < found.max
    assert found.inf == found.nan == 0


@given(
    st.sampled_from(["float16", "bfloat16", "float32", "double", "float8_e4m3fn"]),
    st.floats(-400, 400),
    st.floats(64, 1e308),
)
def test_rounding_never_leaves_the_range(dtype, low, span):
    values = make(Recipe((99,), (low, low + span)), dtype, "x", 0).astype(float)
    assert np.isfinite(values).all()
    assert low <= values.min() <= values.max() <= low + span


@given(
    st.sampled_from(HELD),
    st.floats(),
    st.floats(),
    st.lists(st.floats(), max_size=3),
    st.integers(0, 5),
)
def test_any_range_gives_a_tensor(dtype, low, high, planted, size):
    array = make(Recipe((size,), (low, high), planted=planted), dtype, "x", 0)
    assert (array.shape, dtype_name(array.dtype)) == ((size,), dtype)


def test_both_ends_of_a_whole_range_appear_and_values_repeat():
    assert set(make(Recipe((200,), (-1, 2)), "int8", "x", 0).tolist()) == {-1, 0, 1, 2}
    assert make(Recipe((2, 4), values=(1, 2, 3)), "int8", "x", 0).tolist() == [
        [1, 2, 3, 1],
        [2, 3, 1, 2],
    ]


def test_statistics_are_of_the_finite_elements_across_blocks():
    array = np.full(200_000, 2, np.float16)
    array[[0, 70_000, 140_000, -1]] = math.nan, -math.inf, -1, 5
    assert statistics(array) == (-1, 5, pytest.approx(2), 1, 1)
    assert statistics(array[:1]) == (None, None, None, 0, 1)
    assert statistics(np.full(4, 1e308)).mean == 1e308
    assert statistics(np.uint64([2**64 - 1])).max == 2**64 - 1


def test_the_number_of_threads_changes_no_value(monkeypatch):
    def made(cores):
        monkeypatch.setattr("opspec.executor.threads.core_count", lambda: cores)
        return make(Recipe((3, 2**20)), "float16", "x", 0)

    alone = made(1)
    assert alone.tobytes() == made(3).tobytes()
    assert len({row.tobytes() for row in alone}) == 3


def test_an_integer_input_that_the_host_reads_is_a_single_one(own_op):
    specs = own_op(
        "inputs: [{name: x, dtype: float32}, {name: axes, dtype: int32, value_depend: optional}]\n"
        "outputs: [{name: y, dtype: int32}]",
        "def own(x, axes):\n    return axes",
    )
    assert opspec.run("Own", "ascend950", specs=specs)["y"].tolist() == [1]
    assert opspec.run("Own", "ascend950", specs=specs, shape={"axes": [3]})["y"].shape == (3,)


def test_indices_stay_small_in_a_row_where_the_data_has_their_dtype(own_op):
    specs = own_op(
        "types: {T: [float32, int32]}\n"
        "inputs: [{name: x, dtype: T}, {name: indices, dtype: int32}]\n"
        "outputs: [{name: y, dtype: T}, {name: at, dtype: int32}]",
        "def own(x, indices):\n    return x, indices",
    )
    y, at = opspec.run("Own", "ascend950", specs=specs, dtype="int32").values()
    assert y.min() < 0 <= at.min() <= at.max() <= 3 < y.max()
