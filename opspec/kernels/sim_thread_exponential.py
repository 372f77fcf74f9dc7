"""SimThreadExponential: exponential samples, in the order that a CUDA GPU would draw them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from opspec.errors import OpspecError
from opspec.executor import execute
from opspec.executor.formulas import ONE, Values, formula, log
from opspec.executor.job import Array, Job
from opspec.kernels.philox import philox, words
from opspec.kernels.shapes import check_rank

MOST_THREADS = 256 * 624
COST = 20e-9  # for the four samples of one counter
OLDER_SOCS = "ascend910b and ascend910_93"

_STEP, _HALF_STEP = np.float32(2.0**-32), np.float32(2.0**-33)
_LARGEST_LOG = np.float32(-(2.0**-24))


@formula
def sample(word: Values, lambd: np.float32, by_reciprocal: bool) -> Values:
    u = np.float32(word) * _STEP + _HALF_STEP
    ln = np.minimum(log(u), _LARGEST_LOG)  # u can be 1, and a sample must not be 0
    return (-ONE / lambd) * ln if by_reciprocal else ln / -lambd


@formula
def four_samples(
    thread: Values,
    counter: tuple[np.uint64, np.uint64],
    key: tuple[np.uint64, np.uint64],
    lambd: np.float32,
    by_reciprocal: bool,
) -> tuple[Values, ...]:
    a, b, c, d = philox(counter[0], counter[1], np.uint64(thread), np.uint64(0), key[0], key[1])
    return (
        sample(a, lambd, by_reciprocal),
        sample(b, lambd, by_reciprocal),
        sample(c, lambd, by_reciprocal),
        sample(d, lambd, by_reciprocal),
    )


def sim_thread_exponential(
    self: Array, *, count: int, lambd: float, seed: int, offset: int, soc: str
) -> tuple[Array]:
    _check(self, count, lambd, offset, soc)
    out = np.empty(self.shape, self.dtype)
    flat = out.ravel()
    threads = np.arange(min(count, MOST_THREADS), dtype=np.uint32)
    # Row r holds position offset + r of every thread's stream, and one counter gives four rows.
    rows = [flat[:0]] * (offset % 4)
    rows += [flat[start : start + MOST_THREADS] for start in range(0, count, MOST_THREADS)]
    rows += [flat[:0]] * (-len(rows) % 4)
    jobs: list[Job] = []
    for step in range(len(rows) // 4):
        counter = offset % 2**64 // 4 + step
        constants = (words(counter), words(seed), np.float32(lambd), soc == "ascend950")
        jobs += _jobs(rows[4 * step : 4 * step + 4], threads, constants)
    execute(jobs, COST)
    return (out,)


def _jobs(rows: list[Array], threads: Array, constants: tuple[Any, ...]) -> Iterator[Job]:
    """Fills four rows. Samples past the end of a short row go to a scratch array."""
    for start, stop in pairwise(sorted({0, *map(len, rows)})):
        outputs = tuple(
            row[start:stop] if len(row) >= stop else np.empty(stop - start, row.dtype)
            for row in rows
        )
        yield Job(four_samples, outputs, (threads[start:stop],), constants)


def _check(self: Array, count: int, lambd: float, offset: int, soc: str) -> None:
    check_rank("self", self)
    if count != self.size:
        raise OpspecError(
            f"`count` is {count}, but must be the number of elements of `self`",
            f"`self` has shape {list(self.shape)}, so set `count` to {self.size}",
        )
    if not lambd > 0:
        raise OpspecError(
            f"`lambd` is {lambd:g}, but must be above 0",
            "it is the rate, as a float32: the samples have the mean 1 / lambd",
        )
    aligned = f"use {offset - offset % 4} or {offset - offset % 4 + 4}"
    if soc != "ascend950":
        if offset % 4 == 1:
            raise OpspecError(
                f"`offset` is {offset}, which {soc} would silently round down to {offset - 1}",
                f"{aligned}; no SoC takes a multiple of 4 plus 1",
            )
        if count == 0:
            raise OpspecError(
                f"`self` is empty, but {soc} needs at least one element",
                "ascend950 takes an empty tensor" + (" at a multiple of 4" if offset % 4 else ""),
            )
    elif offset % 4:
        raise OpspecError(
            f"`offset` is {offset}, but must be a multiple of 4 on {soc}",
            aligned + (f"; {OLDER_SOCS} take {offset}" if offset % 4 > 1 and count else ""),
        )
    elif self.nbytes > 2**31:
        raise OpspecError(
            f"`self` has {self.nbytes:,} bytes, but the most on {soc} is {2**31:,}",
            f"{soc} would split it into parts with other offsets; {OLDER_SOCS} take it whole",
        )
