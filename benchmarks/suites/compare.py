"""`opspec compare` on 256 MiB files, beside a script that loads them and calls numpy.isclose."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import Comparison, Setup, best_seconds, peak_allocated, run_process, tool
from opspec.comparison.api import compare
from opspec.comparison.standards import choose
from opspec.tensors.dtypes import Array, needs_ml_dtypes, numpy_dtype

BYTES = 256 * 2**20
PEER = """
import sys, numpy{imports}
golden, actual = (numpy.fromfile(path, "{dtype}") for path in sys.argv[1:])
print(numpy.isclose(actual, golden, {rtol}, {atol}, equal_nan=True).mean())
"""


def measure(setup: Setup) -> Iterator[Comparison]:
    for dtype in ("float32", "float16", "bfloat16", "double", "float8_e4m3fn"):
        yield from _measure_dtype(dtype, setup.scratch / "golden.bin", setup.scratch / "output.bin")


def _measure_dtype(dtype: str, golden_file: Path, actual_file: Path) -> Iterator[Comparison]:
    element = numpy_dtype(dtype)
    _, rtol, atol, *_ = choose("mixed").tolerance(dtype)
    imports = ", ml_dtypes" if needs_ml_dtypes(dtype) else ""
    script = PEER.format(imports=imports, dtype=element.name, rtol=rtol, atol=atol)
    files = (golden_file, actual_file)

    # Large enough that atol alone cannot settle a block.
    random = np.random.default_rng(0)
    golden = random.uniform(-8, 8, 2**20).astype(element)
    bits = golden.view(f"u{element.itemsize}")
    right = (bits ^ random.integers(0, 2, golden.size, bits.dtype)).view(element)
    tail = np.concatenate([right[:-1000], np.zeros(1000, element)])
    tail[-1] = np.nan
    _write(golden_file, golden, golden)
    _write(actual_file, right, right)
    # The peer does the same work whatever the verdict.
    theirs = run_process([sys.executable, "-c", script, *files], rounds=3)
    peer = f"a script with numpy.isclose ({theirs.peak_bytes / 2**20:,.0f} MiB)"

    for label, body, end in (
        ("right to 1 ulp", right, right),
        ("wrong tail", right, tail),
        ("wrong everywhere", golden[::-1], golden[::-1]),
    ):
        _write(actual_file, body, end)
        command = [tool("opspec"), "compare", *files, "--dtype", dtype]
        ours = run_process(command, statuses=(0 if end is right else 1,))
        work = f"`opspec compare`, 256 MiB of {dtype}, {label}"
        yield Comparison(work, ours.seconds, peer, theirs.seconds, 2, ours.peak_bytes)

    _write(actual_file, right, tail)
    loaded = [np.fromfile(file, element) for file in files]
    seconds, peer_seconds = best_seconds(
        lambda: compare(*files, dtype=dtype),
        lambda: np.isclose(loaded[1], loaded[0], rtol, atol, equal_nan=True),
        rounds=2,
    )
    work = f"`opspec.compare` on the {dtype} files, wrong tail"
    peak = peak_allocated(lambda: compare(*files, dtype=dtype))
    yield Comparison(work, seconds, "numpy.isclose, already loaded", peer_seconds, 2, peak)


def _write(path: Path, body: Array, end: Array) -> None:
    with path.open("wb") as file:
        for _ in range(BYTES // body.nbytes - 1):
            file.write(body.tobytes())
        file.write(end.tobytes())
