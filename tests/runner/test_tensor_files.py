import io
import os
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec import OpspecError
from opspec.facts.dtypes import DTYPES
from opspec.tensors import memory
from opspec.tensors.dtypes import can_hold, dtype_name, needs_ml_dtypes, numpy_dtype
from opspec.tensors.reading import read_raw, read_tensor, read_tensors
from opspec.tensors.writing import write_tensors

HELD = [name for name in DTYPES if can_hold(name)]


def npy_bytes(array):
    np.save(buffer := io.BytesIO(), array, allow_pickle=True)
    return buffer.getvalue()


@pytest.mark.parametrize("dtype", HELD)
@pytest.mark.parametrize("suffix", [".npy", ".npz", ".safetensors", ".bin"])
def test_a_file_loads_back_as_it_was_or_is_never_written(tmp_path, dtype, suffix):
    path = str(tmp_path / f"t{suffix}")
    whole = np.arange(1, 13).reshape(3, 4).astype(numpy_dtype(dtype))
    lossy = needs_ml_dtypes(dtype) if "np" in suffix else dtype == "complex128" and suffix != ".bin"
    for array in (whole, whole.T, whole[::2, 1:], whole[0, 0, ...], whole[:0]):
        if lossy:
            with pytest.raises(OpspecError, match=dtype):
                write_tensors(path, {"file": array})
            assert not os.listdir(tmp_path)
            continue
        write_tensors(path, {"file": array})
        back = read_raw(path, dtype, array.shape) if suffix == ".bin" else read_tensor(path)
        assert (dtype_name(back.dtype), back.shape) == (dtype, array.shape)
        assert back.tobytes() == array.tobytes()
        assert not back.flags.writeable


def test_a_safetensors_file_gets_the_usual_permissions(tmp_path, write):
    write_tensors(str(tmp_path / "t.safetensors"), {"x": np.ones(1)})
    assert (tmp_path / "t.safetensors").stat().st_mode == write("plain", "").stat().st_mode


@pytest.mark.parametrize("dtype", ["int4", "hifloat8", "complex32", "string", "qint8"])
def test_a_dtype_that_we_cannot_hold_is_refused_by_name(dtype):
    with pytest.raises(OpspecError, match=f"is {dtype}, which opspec cannot hold"):
        numpy_dtype(dtype)


def test_pickles_are_never_loaded(tmp_path, write):
    pickled = npy_bytes(np.array([{}], dtype=object))
    with zipfile.ZipFile(tmp_path / "t.npz", "w") as archive:
        archive.writestr("x.npy", pickled)
    for path in (write("t.npy", pickled), tmp_path / "t.npz"):
        with pytest.raises(OpspecError, match="pickled"):
            read_tensor(str(path))


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e4m3fn"])
def test_nameless_bytes_need_their_dtype_stated(write, dtype):
    path = str(write("t.npy", npy_bytes(np.ones(3, numpy_dtype(dtype)))))
    with pytest.raises(OpspecError, match="no stated dtype"):
        read_tensor(path)
    assert read_tensor(path, dtype=dtype).tolist() == [1, 1, 1]


@pytest.mark.parametrize("dtype", ["float16", "int16"])
def test_nameless_bytes_are_never_a_dtype_that_numpy_would_have_named(write, dtype):
    path = str(write("t.npy", npy_bytes(np.ones(3, numpy_dtype("bfloat16")))))
    with pytest.raises(OpspecError, match=f"bfloat16 and float8, not {dtype}"):
        read_tensor(path, dtype=dtype)


def test_a_file_of_the_wrong_size_is_refused(write):
    with pytest.raises(OpspecError, match=r"too short: it has 6 bytes, but float32 \[2\] takes 8"):
        read_raw(str(write("t.bin", bytes(6))), "float32", (2,))
    with pytest.raises(OpspecError, match="too long"):
        read_tensor(str(write("t.npy", npy_bytes(np.ones(2)) * 2)))


def test_an_archive_too_large_for_memory_is_refused_unread(tmp_path, monkeypatch):
    np.savez_compressed(tmp_path / "t.npz", x=np.zeros(2**26, np.uint8))
    monkeypatch.setattr(memory, "free_memory", lambda: 2**25)
    with pytest.raises(OpspecError, match=r"needs about 64\.0 MiB of memory"):
        read_tensors(str(tmp_path / "t.npz"))


@given(
    st.sampled_from([".npy", ".npz", ".safetensors"]), st.integers(0, 999), st.binary(max_size=4)
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, suffix, position, patch):
    path = tmp_path_factory.mktemp("damaged") / f"t{suffix}"
    write_tensors(str(path), {"x": np.ones((2, 3), np.float32)})
    data = path.read_bytes()
    position %= len(data)
    path.write_bytes(data[:position] + patch + data[position + 1 :])
    try:
        assert read_tensor(str(path)).nbytes <= len(data)
    except OpspecError as error:
        assert str(path) in error.message
