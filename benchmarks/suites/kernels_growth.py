"""The kernels at ten times the usual size, where they should take ten times as long."""

from collections.abc import Iterator

from benchmarks import Comparison, Setup, best_seconds, peak_allocated, workloads
from benchmarks.workloads import DTYPES, ELEMENTS

SIZED = (
    lambda times: workloads.adam_w(DTYPES[0], times * ELEMENTS),
    lambda times: workloads.scale(DTYPES[0], (times * 16, 256, 4096)),
    lambda times: workloads.exponential(DTYPES[0], times * ELEMENTS),
    lambda times: workloads.add_lora(times * 512),
)


def measure(_: Setup) -> Iterator[Comparison]:
    for make in SIZED:
        usual, large = make(1), make(10)
        for name in "NumPy", "numba":
            with workloads.executor(jit=name == "numba"):
                (usual_seconds,) = best_seconds(usual.run, rounds=4)
                (seconds,) = best_seconds(large.run, rounds=3)
                peak = peak_allocated(large.run)
            peer = "ten calls of a tenth the size"
            yield Comparison(
                f"{large.label}, {name}", seconds, peer, 10 * usual_seconds, None, peak
            )
