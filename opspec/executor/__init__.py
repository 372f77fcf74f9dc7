"""Runs elementwise formulas: widens the operands, works on all cores, narrows the results.

There are two executors, `blocks` (NumPy) and `jit` (numba), and `choice` picks one. The bits of a
result depend neither on that nor on how the work is split. For that choice a kernel states its
`cost`: roughly the seconds that NumPy takes for one element.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opspec.executor import blocks
from opspec.executor.choice import LEAST_SECONDS, executor_for
from opspec.executor.formulas import unchanged
from opspec.executor.job import Array, Executor, Formula, Job
from opspec.executor.threads import MOST_THREADS, for_each

TASK = 2**20  # elements that a thread takes at a time


def execute(jobs: Sequence[Job], cost: float) -> None:
    """Fills the outputs of jobs of one kind."""
    tasks = [
        (job, start, min(start + TASK, job.outputs[0].size))
        for job in map(Job.with_long_cycles, jobs)
        for start in range(0, job.outputs[0].size, TASK)
    ]
    if tasks:
        run = executor_for(tasks[0][0].kind, cost * sum(job.outputs[0].size for job in jobs))
        most = blocks.MOST_THREADS if run is blocks.run else MOST_THREADS
        for_each(lambda task: run(*task), tasks, most)


def evaluate(
    formula: Formula, arrays: tuple[Array, ...], constants: tuple[Any, ...], count: int, cost: float
) -> list[Array]:
    """The `count` results of a formula, each with the shape and dtype of the first array."""
    like = arrays[0]
    if 0 < like.size * cost < LEAST_SECONDS and executor_for(formula, 0) is blocks.run:
        return blocks.at_once(formula, arrays, constants)
    results = [np.empty(like.shape, like.dtype) for _ in range(count)]
    execute([Job(formula, tuple(result.ravel() for result in results), arrays, constants)], cost)
    return results


def filled(
    run: Executor,
    formula: Formula,
    arrays: tuple[Array, ...],
    constants: tuple[Any, ...],
    dtype: np.dtype[Any],
) -> Array:
    """The one result of a formula, on this thread: for a kernel that shares out its own work."""
    out = np.empty(arrays[0].shape, dtype)
    run(Job(formula, (out.ravel(),), arrays, constants), 0, out.size)
    return out


def converted(run: Executor, array: Array, dtype: np.dtype[Any]) -> Array:
    return filled(run, unchanged, (array,), (), dtype)
