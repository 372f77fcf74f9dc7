"""Runs elementwise formulas: widens the operands, works on all cores, narrows the results."""

from collections.abc import Sequence

from opspec.executor import blocks
from opspec.executor.job import Job
from opspec.executor.threads import for_each

TASK = 2**19


def execute(jobs: Sequence[Job]) -> None:
    """Fills the outputs of the jobs."""
    for_each(
        lambda task: blocks.run(*task),
        [
            (job, start, min(start + TASK, job.outputs[0].size))
            for job in jobs
            for start in range(0, job.outputs[0].size, TASK)
        ],
    )
