"""opspec compare."""

import os
from typing import Any

import click

from opspec.cli.call_options import dimensions
from opspec.cli.options import output_format_option, use_colour
from opspec.comparison.standards import STANDARDS
from opspec.terminal import progress_bar


@click.command("compare")
@click.argument("expected", type=click.Path(exists=True))
@click.argument("actual", type=click.Path(readable=False))
@click.option(
    "--standard",
    metavar=f"[{'|'.join(STANDARDS)}]",
    default="mixed",
    show_default=True,
    shell_complete=lambda ctx, param, prefix: [s for s in STANDARDS if s.startswith(prefix)],
    help="The vendor's accuracy standard for floats. Integers must always be equal.",
)
@click.option("--rtol", type=float, help="The relative tolerance, instead of the standard's.")
@click.option("--atol", type=float, help="The absolute tolerance, instead of the standard's.")
@click.option("--ptol", type=float, help="The share of elements that may be outside them, 0 to 1.")
@click.option("--max-error", type=float, help="The largest absolute error that mixed allows.")
@click.option("--dtype", help="The device's dtype, for raw files or a more precise golden.")
@click.option("--shape", metavar="DIMS", help="The shape of raw files, such as 4,8.")
@output_format_option("full", "json", "junit")
def command(
    expected: str, actual: str, shape: str | None, output_format: str, **settings: Any
) -> None:
    """Judge a device's outputs against the golden ones.

    EXPECTED is a case folder, a folder of them, or a tensor file (.npy, .npz, .safetensors or
    raw). ACTUAL is the folder or file that the device wrote; it may be EXPECTED's own folder.
    """
    # We multiply no matrices, and OpenBLAS's idle threads would spin on the cores that we need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from opspec.comparison import text
    from opspec.comparison.api import compare

    sizes = None if shape is None else dimensions(shape)
    with progress_bar("Comparing") as progress:
        result = compare(expected, actual, shape=sizes, progress=progress, **settings)
    if output_format == "full":
        report = text.render(result.outputs, use_colour())
    else:
        from opspec.comparison.machine import json_report, junit_report

        report = (json_report if output_format == "json" else junit_report)(result.outputs)
    click.echo(report, nl=False)
    if not result:
        raise click.exceptions.Exit(1)
