import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec.comparison import scan, tally
from opspec.comparison.api import assert_close, compare
from opspec.errors import UsageError
from opspec.tensors.dtypes import numpy_dtype

# rtol, atol and the cap of the mixed rule; the relative rule's threshold; close's rtol and ptol.
NUMBERS = {
    "float32": (2**-10, 2**-16, 0.01, 2**-13, 1e-4),
    "double": (2**-10, 2**-16, 0.01, 2**-13, 1e-4),
    "float16": (2**-9, 2**-9, 0.1, 2**-10, 1e-3),
    "bfloat16": (2**-6, 2**-6, 1, 2**-7, 1e-3),
    "float8_e4m3fn": (2**-2, 2**-4, 4, 2**-3, 1e-4),
    "float8_e5m2": (2**-1, 2**-3, 8, 2**-2, 1e-4),
}
STANDARDS = ("mixed", "relative", "close", "exact")


def by_the_book(golden, device, dtype, standard):
    """The verdict and which elements are bad, from whole arrays."""
    rtol, atol, cap, threshold, close = NUMBERS[dtype]
    g, a = (x.astype(np.float64 if dtype == "double" else np.float32) for x in (golden, device))
    finite = np.isfinite(g) & np.isfinite(a)
    stray = ~finite & ~(g == a) & ~(np.isnan(g) & np.isnan(a))
    error = np.where(finite, abs(a - g), 0)
    if standard == "exact":
        bad = stray | (finite & ((g != a) | (np.signbit(g) != np.signbit(a))))
        return not bad.any(), bad
    if standard == "close":
        bad = ~np.isclose(a, g, close, 1e-8, equal_nan=True)
        return bad.mean() <= close, bad
    if standard == "relative":
        e = error / (abs(g) + 1e-7)
        fine = not finite.any() or (e[finite].mean() < threshold > e[finite].max() / 10)
        return fine and not stray.any(), stray | (finite & (e >= threshold))
    outside, capped = error > atol + rtol * abs(g), error.astype(float) > cap
    return outside.mean() <= 0.01 and not (stray | capped).any(), outside | stray | capped


@pytest.mark.parametrize("standard", STANDARDS)
@pytest.mark.parametrize("dtype", NUMBERS)
@given(
    seed=st.integers(0, 2**32),
    size=st.integers(1, 400),
    scale=st.sampled_from([1e-5, 1, 300]),
    noise=st.sampled_from([0, 1e-4, 1e-3, 1e-2, 0.3]),
    share=st.sampled_from([0.005, 0.02, 1]),
    oddities=st.lists(
        st.tuples(*[st.sampled_from([np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0])] * 2), max_size=2
    ),
)
def test_blocks_agree_with_whole_arrays(dtype, standard, seed, size, scale, noise, share, oddities):
    random = np.random.default_rng(seed)
    golden = random.normal(0, scale, size)
    device = golden * (1 + random.normal(0, noise, size) * (random.random(size) < share))
    for pair in oddities:
        at = random.integers(size)
        golden[at], device[at] = pair
    with np.errstate(all="ignore"):
        golden, device = (x.astype(numpy_dtype(dtype)) for x in (golden, device))
        passed, bad = by_the_book(golden, device, dtype, standard)

    [whole] = compare(golden, device, standard=standard).outputs
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scan, "BLOCK_BYTES", 312)
        [output] = compare(golden, device, standard=standard).outputs
    assert output.passed == whole.passed == passed
    assert repr(output.bad) == repr(whole.bad)  # as text, since NaN equals nothing
    offsets = np.flatnonzero(bad).tolist()
    if not offsets:
        assert output.bad is None
        return
    assert output.bad[:3] == (len(offsets), offsets[0], offsets[-1])
    assert len({element.offset for element in output.bad.worst} & set(offsets)) == min(5, bad.sum())
    assert sum(row.elements for row in output.bad.histogram) + output.totals.stray == len(offsets)


def changed(array, where, value):
    array = array.copy()
    array[where] = value
    return array


ONES = np.ones(1000, np.float32)


@pytest.mark.parametrize(
    ("device", "settings", "passed"),
    [
        (changed(ONES, slice(10), 1.005), {}, True),
        (changed(ONES, slice(11), 1.005), {}, False),
        (changed(ONES, slice(11), 1.005), {"ptol": 0.011}, True),
        (changed(ONES, 0, 1.005), {"ptol": 0}, False),
        (ONES + 0.005, {"rtol": 0.006}, True),
        (ONES + 0.5, {"atol": 0.6}, True),
        (changed(ONES, 0, 1.02), {}, False),
        (changed(ONES, 0, 1.02), {"max_error": np.inf}, True),
        (changed(ONES, 0, np.nan), {"ptol": 1, "max_error": np.inf}, False),
        (changed(ONES, 0, np.nan), {"standard": "close", "ptol": 0.001}, True),
        (changed(ONES, 0, 1.001), {"standard": "stat_rel_err"}, True),
        (changed(ONES, 0, 1.002), {"standard": "relative"}, False),
        (ONES + 0.0002, {"standard": "relative"}, False),
        (ONES + 0.0002, {"standard": "relative", "rtol": 0.001}, True),
        (changed(ONES, 0, 1.0000001), {"standard": "relative", "rtol": 0}, False),
    ],
)
def test_limits(device, settings, passed):
    assert compare(ONES, device, **settings).passed == passed


def test_one_rounding_step_of_a_large_value_fails_and_says_why():
    result = compare(np.float16([128, 1]), np.float16([128.125, 1]))
    assert result.outputs[0].bad.worst[0][2:] == (128, 128.125, 0.125, 1)
    assert "--max-error" in str(result)
    assert not result


@pytest.mark.parametrize("standard", STANDARDS)
@pytest.mark.parametrize(
    ("dtype", "golden", "device"),
    [
        ("int64", 2**62, 2**62 + 1),
        ("int64", -(2**63), 2**63 - 1),
        ("uint64", 2**64 - 1, 2**64 - 2),
        ("int8", 127, -128),
        ("bool", True, False),
    ],
)
def test_integers_must_be_equal(dtype, golden, device, standard):
    expected = np.full(1000, golden, dtype)
    assert compare(expected, expected.copy(), standard=standard)
    [output] = compare(expected, changed(expected, 7, device), standard=standard).outputs
    assert not output
    assert output.bad.worst[0][:5] == ((7,), 7, golden, device, abs(golden - device))


def test_tolerances_do_not_loosen_integers():
    assert not compare(np.int32([100]), np.int32([101]), rtol=1, atol=5, ptol=1)


def test_scale_bytes_must_be_equal():
    dtype = numpy_dtype("float8_e8m0")
    assert not compare(np.uint8([1, 255]).view(dtype), np.uint8([2, 255]).view(dtype))
    assert compare(np.uint8([1, 255]).view(dtype), np.uint8([1, 255]).view(dtype))
    with pytest.raises(UsageError, match="cannot judge"):
        compare(np.ones(1, numpy_dtype("float8_e4m3fn")), np.ones(1, dtype), dtype=dtype)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_values_are_judged_by_close(dtype):
    golden = np.array([1 + 1j, np.nan, 3j], dtype)
    nearly = golden * np.float32(1.00001)
    assert compare(golden, nearly).outputs[0].tolerance.standard == "close"
    assert compare(golden, nearly)
    assert not compare(golden, nearly, standard="exact")
    for standard in STANDARDS:
        [output] = compare(golden, changed(golden, 2, -3j), standard=standard).outputs
        assert [element[1:5] for element in output.bad.worst] == [(2, 3j, -3j, 6)]


def test_the_worst_are_the_worst_of_every_block(monkeypatch):
    monkeypatch.setattr(scan, "BLOCK_BYTES", 400)
    device = np.random.default_rng(0).integers(0, 300, (50, 100)).astype(np.float32)
    worst = compare(np.zeros_like(device), device).outputs[0].bad.worst
    assert [e.offset for e in worst] == np.argsort(-device, None, "stable")[:5].tolist()
    assert all(device[element.position] == element.actual for element in worst)


def test_a_sampled_histogram_says_so_and_leaves_the_counts_exact(monkeypatch):
    monkeypatch.setattr(tally, "SAMPLED_ABOVE", 1000)
    golden = np.ones(50_000, np.float16)
    result = compare(golden, changed(golden, slice(10_001, 30_003), 1.5))
    bad = result.outputs[0].bad
    assert bad[:4] == (20_002, 10_001, 30_002, "one block")
    assert bad.histogram == ((512, 20_002),)
    assert "~20,002" in str(result)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"standard": "cosine"}, "not a standard"),
        ({"standard": "exact", "rtol": 1}, "has no rtol"),
        ({"standard": "relative", "ptol": 0.1}, "has no ptol"),
        ({"rtol": np.nan}, "rtol is nan"),
        ({"atol": -1}, "atol is -1"),
        ({"ptol": 5}, "share from 0 to 1"),
        ({"dtype": "flaot16"}, "did you mean `float16`"),
        ({"dtype": "int32"}, "cannot judge"),
        ({"shape": (-1,)}, "not a shape"),
        ({"shape": (10, 100)}, "for raw files"),
    ],
)
def test_wrong_settings_are_refused(settings, message):
    with pytest.raises(UsageError, match=message):
        assert_close(ONES, ONES, **settings)
