"""opspec cases."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from opspec.cli.call_options import call_options, op_options, pairs, runner_from, stdout_to_stderr
from opspec.cli.options import output_format_option, use_colour


def _literals(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> dict[str, Any]:
    from opspec.runner.literals import literal

    values = {}
    for name, text in pairs(ctx, param, texts):
        try:
            values[name] = literal(text)
        except ValueError:
            raise click.BadParameter(f"{text!r} is not a number or a list of numbers") from None
    return values


@click.command("cases")
@op_options
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False),
    help="Write a folder for each case here.",
)
@click.option(
    "--from",
    "case_file",
    type=click.Path(exists=True, dir_okay=False),
    help="Take the cases from this TTK case file (CSV).",
)
@click.option(
    "--input",
    "values",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_literals,
    help="Fix an input's values, such as axes=[0,1].",
)
@call_options
@click.option(
    "--only", multiple=True, metavar="PATTERN", help="Only cases so named, such as '*_tail'."
)
@click.option(
    "--max-mib",
    type=click.IntRange(0),
    metavar="N",
    help="Skip a case whose inputs and stated outputs take more than N MiB.",
)
@output_format_option("text", "json")
def command(
    output: str,
    case_file: str | None,
    values: Mapping[str, Any],
    attrs: Mapping[str, str],
    dtype: Mapping[str, str],
    sizes: Mapping[str, int],
    shape: Mapping[str, Sequence[int]],
    seed: int,
    only: Sequence[str],
    max_mib: int | None,
    output_format: str,
    **op: Any,
) -> None:
    """Write inputs and golden outputs for a device test.

    By default it covers every row, at the example's sizes and at sizes that trouble device
    kernels: the smallest, one with an odd tail, and a large one.
    """
    from opspec.cases.api import write_cases
    from opspec.cases.report import cases_json, cases_text, succeeded
    from opspec.terminal import progress_bar

    runner = runner_from(**op)
    with stdout_to_stderr(), progress_bar("Writing cases") as progress:
        results = write_cases(
            runner.op,
            runner.target.soc,
            output,
            case_file=case_file,
            attrs=runner.attributes.parsed(attrs),
            values=values,
            dtype=dtype,
            shape=shape,
            sizes=sizes,
            seed=seed,
            only=only,
            max_bytes=None if max_mib is None else max_mib * 2**20,
            reference=op["reference"],
            lenient=runner.lenient,
            progress=progress,
        )
    if output_format == "json":
        click.echo(cases_json(results))
    else:
        click.echo(cases_text(results, output, case_file, use_colour()))
    if not succeeded(results):
        raise click.exceptions.Exit(1)
