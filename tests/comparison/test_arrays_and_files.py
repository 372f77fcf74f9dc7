import numpy as np
import pytest

from opspec.comparison.api import assert_close, compare
from opspec.errors import UsageError
from opspec.tensors.writing import write_tensors


def test_assert_close_raises_the_whole_report(values):
    golden = {"y": values(), "count": np.int32([3])}
    assert_close(golden, dict(golden))
    wrong = golden | {"count": np.int32([4])}
    with pytest.raises(AssertionError) as raised:
        assert_close(golden, wrong)
    result = compare(golden, wrong)
    assert str(raised.value) == str(result)
    assert [output.name for output in result.failures] == ["count"]
    assert repr(result) == "<Comparison: 1 of 2 outputs failed. count: 1 element differs>"


def test_any_layout_is_read_in_row_major_order_and_left_alone(values):
    golden = values("float32")
    device = np.asfortranarray(golden).astype(">f4")
    device[3, 2] = np.nan
    before = device.copy()
    for standard in ("mixed", "exact"):
        [element] = compare(golden, device, standard=standard).outputs[0].bad.worst
        assert (element.position, element.offset) == ((3, 2), 65)
    assert device.tobytes() == before.tobytes()


def test_changes_to_a_copy_on_write_mapping_survive(write):
    device = np.memmap(write("y.bin", bytes(4096)), np.int32, "c")
    device[:] = 1
    assert compare(np.ones(1024, np.int32), device)
    assert device.all()


def test_rank_zero_and_python_numbers():
    assert compare(np.float16(0.1), np.array(0.1, np.float16))
    assert compare(np.float16(1), np.float16(2)).outputs[0].bad.worst[0].position == ()
    assert compare([0.1, 2], np.float16([0.1, 2]), standard="exact")
    assert compare({"n": np.int8([1, 2])}, {"n": [1, 2]})
    assert not compare([1.5], np.int8([1]))
    assert not compare([257], np.int8([1]))


def test_lists_of_tensors(values):
    a, b = values(), values()
    assert compare((a, b), [a, b])
    assert compare({"p": a, "q": b}, (a, b))
    assert compare((a, b), {"p": a, "q": b})
    assert compare({"y": [a, b], "absent": None}, {"y": [a, b]})
    assert not compare((a,), (a, b))
    assert "`y[1]`" in str(compare({"y": [a, b]}, {"y": [a]}))
    assert "there is a `y[1]`" in str(compare({"y": [a]}, {"y": [a, b]}))


def test_names_must_match_unless_one_side_has_none(values):
    y = values()
    assert compare(y, {"y": y})
    assert compare({"y": y}, y)
    assert "no tensor is named `y`" in str(compare({"y": y}, {"z": y}))
    assert "got 1 tensor for 2 outputs" in str(compare({"y": y, "z": y}, y))


def test_dtype_and_shape_must_match(values):
    y = values()
    assert "expected float16, got float32" in str(compare(y, y.astype(np.float32)))
    assert "expected [5, 21], got [21, 5]" in str(compare(y, y.reshape(21, 5)))


@pytest.mark.parametrize("standard", ["mixed", "exact"])
def test_a_more_precise_golden_must_be_declared(values, standard):
    golden = values("double")
    assert "--dtype float16" in str(compare(golden, golden.astype(np.float16)))
    assert compare(golden, golden.astype(np.float16), dtype=np.float16, standard=standard)
    assert not compare(golden, golden, dtype="float16", standard=standard)


def test_comparing_nothing_is_not_a_pass(write, values):
    empty = np.empty((0, 3), np.float32)
    for result in (
        compare({}, {}),
        compare([], []),
        compare(empty, empty),
        compare(write("a.bin", b""), write("b.bin", b""), dtype="float32"),
    ):
        assert not result
        assert "nothing was compared" in str(result)
    both = {"y": values(), "rest": empty}
    assert compare(both, both)


@pytest.mark.parametrize("value", [None, object(), [[1], [1, 2]], {"y": {"a": 1, "b": 2}}])
def test_what_is_not_a_tensor_is_refused(value):
    with pytest.raises(UsageError):
        compare(np.ones(1), value)


SUFFIXES = (".npy", ".npz", ".safetensors", ".bin")


@pytest.mark.parametrize("right", SUFFIXES)
@pytest.mark.parametrize("left", SUFFIXES)
def test_any_two_kinds_of_file(tmp_path, values, left, right):
    golden, actual = str(tmp_path / f"golden{left}"), str(tmp_path / f"result{right}")
    settings = {"dtype": "half", "shape": (5, 21)} if left == right == ".bin" else {}
    y = values()
    write_tensors(golden, {"y": y})
    write_tensors(actual, {"y": y})
    assert compare(golden, actual, **settings)
    y[4, 1] = 0
    write_tensors(actual, {"y": y})
    assert compare(golden, actual, **settings).outputs[0].bad.worst[0].position == (4, 1)


def test_nameless_bytes_take_the_other_sides_dtype(tmp_path, values):
    y = values("bfloat16")
    for name in "ab":
        np.save(tmp_path / name, y)
    assert compare(tmp_path / "a.npy", y)
    assert compare(y, tmp_path / "a.npy")
    assert compare(tmp_path / "a.npy", tmp_path / "b.npy", dtype="bf16")
    assert "--dtype" in str(compare(tmp_path / "a.npy", tmp_path / "b.npy"))


def test_raw_files_need_a_dtype_unless_a_name_gives_it(write, values):
    data = values().tobytes()
    with pytest.raises(UsageError, match="--dtype"):
        compare(write("golden.bin", data), write("output.bin", data))
    result = compare(write("golden_0_float16__shape_5x21.bin", data), write("output.bin", data))
    assert result
    assert result.outputs[0].shape == (5, 21)


def test_a_golden_stands_for_the_output_only_if_named_as_that(write):
    golden = write("golden.bin", bytes(8))
    assert compare(golden, golden, dtype="int32")
    assert "missing" in str(compare(golden, golden.parent, dtype="int32"))
    write("output.bin", bytes(8))
    assert compare(golden, golden.parent, dtype="int32")


@pytest.mark.filterwarnings("error")
def test_signalling_nans_raise_no_warning(write):
    golden = np.uint32([0x7F800001] * 4).view(np.float32)
    assert not compare(golden, write("y.bin", bytes(16)))


def test_a_damaged_file_fails_by_name(write, values):
    for name in ("y.npy", "y.npz", "y.safetensors"):
        assert f"{name} is not a valid" in str(compare(values(), write(name, b"not a tensor")))
