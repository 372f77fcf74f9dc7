"""Sharing out the work, and choosing and loading numba."""

import os
import shutil
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes

import opspec
from opspec.errors import UsageError
from opspec.executor import choice, threads
from opspec.executor.job import span
from opspec.kernels.scale import scale


@given(shape=array_shapes(min_dims=0, max_dims=4), data=st.data())
def test_a_span_is_a_slice_of_the_flattened_array(shape, data):
    array = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    array = array.transpose(data.draw(st.permutations(range(array.ndim))))
    start = data.draw(st.integers(0, array.size - 1))
    stop = data.draw(st.integers(start + 1, array.size))
    np.testing.assert_array_equal(span(array, start, stop), array.ravel()[start:stop])


def doubled(x):
    return scale(x, np.full(1, 2, x.dtype), None, axis=0, num_axes=0, scale_from_blob=True)[0]


def test_memory_beyond_the_output_is_a_few_blocks(monkeypatch):
    monkeypatch.setattr(threads, "core_count", lambda: 2)
    x = np.ones((2**12, 2**11), np.float16).T
    tracemalloc.start()
    y = doubled(x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak - y.nbytes <= 2**24


@pytest.mark.parametrize("cores", [1, 3, 64])
@pytest.mark.parametrize("count", [0, 1, 2, 37])
def test_every_task_is_done_once(monkeypatch, cores, count):
    monkeypatch.setattr(threads, "core_count", lambda: cores)
    done = []
    threads.for_each(done.append, range(count))
    assert sorted(done) == list(range(count))


def test_an_interrupt_stops_the_work_and_leaves_no_thread(monkeypatch):
    monkeypatch.setattr(threads, "core_count", lambda: 4)
    before, done, interrupted = threading.active_count(), [], threading.Event()

    def work(task):
        done.append(task)
        if threading.current_thread() is threading.main_thread():
            interrupted.set()
            raise KeyboardInterrupt
        interrupted.wait()

    with pytest.raises(KeyboardInterrupt):
        threads.for_each(work, range(10**6))
    assert len(done) < 10**6
    assert threading.active_count() == before


def test_the_work_is_done_where_no_thread_can_start(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threads, "core_count", lambda: 4)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    done = []
    threads.for_each(done.append, range(9))
    assert len(done) == 9


def test_concurrent_callers_get_their_own_results():
    inputs = [np.full(2**21 + 5, value, np.float32) for value in range(4)]
    with ThreadPoolExecutor(4) as pool:
        for x, y in zip(inputs, pool.map(doubled, inputs), strict=True):
            assert (y == 2 * x).all()


@pytest.mark.parametrize(
    ("calls", "imported", "first_compiled"),
    [
        ([0.05], False, None),
        ([0.05, 0.02, 0.03], False, None),
        ([0.05, 0.05], False, 1),
        ([0.05], True, 0),
        ([2.0], False, 0),
        ([0.3, 0.31, 0.32], False, 2),
        ([0.0005] * 1000, True, None),
    ],
)
def test_numba_is_loaded_once_it_repays(monkeypatch, calls, imported, first_compiled):
    monkeypatch.setitem(sys.modules, "numba", sys if imported else None)
    ledger = choice.Ledger()
    assert next((i for i, call in enumerate(calls) if ledger.repays(call)), None) == first_compiled


def test_another_value_of_the_variable_is_refused(monkeypatch):
    monkeypatch.setenv("OPSPEC_JIT", "yes")
    with pytest.raises(UsageError, match="OPSPEC_JIT is `yes`"):
        doubled(np.ones(1, np.float32))


PRELUDE = """
import os, sys, numpy as np
from opspec.kernels.scale import scale
def call(size=2**22, dtype="f4"):
    x, two = np.ones(size, dtype), np.full(1, 2, dtype)
    (y,) = scale(x, two, None, axis=0, num_axes=0, scale_from_blob=True)
    print(y.min(), y.max())
"""


@pytest.fixture
def python(tmp_path):
    """Runs code in a new process, in the test's folder, and gives the words that it prints."""

    def run(code, **variables):
        environment = os.environ | {"OPSPEC_JIT": "", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, "-c", PRELUDE + code],
            cwd=tmp_path,
            env=environment | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    return run


def test_one_large_call_imports_nothing_heavy_and_a_second_compiles(python, tmp_path):
    pytest.importorskip("numba")
    report = "print({'numba', 'ml_dtypes'} & set(sys.modules) or None)\n"
    printed = python(f"call()\n{report}call()\nprint('numba' in sys.modules)")
    assert printed == ["2.0", "2.0", "None", "2.0", "2.0", "True"]
    assert list(tmp_path.rglob("*.nbc"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_go_on(python):
    code = "call(); sys.stdout.flush()\nif os.fork(): os.wait()\nelse: call()"
    assert python(code, PYTHONWARNINGS="ignore") == ["2.0"] * 4


def test_a_broken_numba_leaves_numpy_working_unless_it_is_demanded(python, write):
    write("numba.py", "raise OSError('no libllvmlite')")
    assert python("call(); call(); call()") == ["2.0"] * 6
    code = "try: call()\nexcept Exception as error: print(type(error).__name__, error)"
    printed = " ".join(python(code, OPSPEC_JIT="1"))
    assert "UsageError OPSPEC_JIT is 1, but numba cannot be used: no libllvmlite" in printed


@pytest.mark.parametrize("variables", [{"NUMBA_DISABLE_JIT": "1"}, {"NUMBA_CPU_NAME": "generic"}])
def test_float16_works_where_numba_cannot_do_it(python, variables):
    pytest.importorskip("numba")
    assert python("import numba; call(dtype='f2')", **variables) == ["2.0"] * 2


def test_numba_works_from_a_thread_and_with_nowhere_to_cache(python):
    pytest.importorskip("numba")
    code = (
        "import tempfile, threading\n"
        "tempfile.TemporaryFile = lambda **_: open('/', 'w')  # numba's test of a cache folder\n"
        "threading.Thread(target=call, args=[4]).start()"
    )
    assert python(code, OPSPEC_JIT="1", NUMBA_DEBUG_CACHE="1") == ["2.0"] * 2


def test_the_disk_cache_is_reused_but_never_when_stale_or_damaged(python, tmp_path):
    pytest.importorskip("numba")
    package = Path(opspec.__file__).parent
    shutil.copytree(package, tmp_path / "opspec", ignore=shutil.ignore_patterns("__pycache__"))
    python("call(4)", OPSPEC_JIT="1")
    assert "loaded" in python("call(4)", OPSPEC_JIT="1", NUMBA_DEBUG_CACHE="1")

    # The process that sees its kernel edited must not store the old loop for the new source.
    edit = (
        "import pathlib; kernel = pathlib.Path('opspec/kernels/scale.py')\n"
        "kernel.write_text(kernel.read_text().replace('(x * scale,)', '(x + scale + x,)'))\n"
    )
    assert python(edit + "call(4)", OPSPEC_JIT="1") == ["2.0"] * 2
    assert python("call(4)", OPSPEC_JIT="1") == ["4.0"] * 2

    for entry in tmp_path.rglob("*.nbc"):
        entry.write_bytes(entry.read_bytes()[:100])
    assert python("call(4)", OPSPEC_JIT="1") == ["4.0"] * 2
