"""opspec run."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from opspec.cli.call_options import call_options, op_options, pairs, runner_from, stdout_to_stderr
from opspec.cli.options import output_format_option, use_colour


@click.command("run")
@op_options
@click.option(
    "--inputs",
    "bundles",
    multiple=True,
    type=click.Path(dir_okay=False),
    help="A .safetensors or .npz file that holds inputs by name.",
)
@click.option(
    "--input",
    "singles",
    multiple=True,
    metavar="NAME=FILE|VALUE",
    callback=pairs,
    help="One input: a tensor file, a raw .bin file, a number or a list.",
)
@call_options
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False),
    help="Write the outputs to a .safetensors or .npz file; or one to .npy or .bin.",
)
@output_format_option("text", "json")
def command(
    bundles: Sequence[str],
    singles: Sequence[tuple[str, str]],
    attrs: Mapping[str, str],
    dtype: Mapping[str, str],
    sizes: Mapping[str, int],
    shape: Mapping[str, Sequence[int]],
    seed: int,
    output: str | None,
    output_format: str,
    **op: Any,
) -> None:
    """Compute an op on the CPU with its reference function.

    With no input it runs the spec's example, varied by --dtype, --size, --shape and --seed.
    """
    from opspec.runner.choices import choices_from
    from opspec.runner.files import check_output, read_inputs
    from opspec.runner.names import flattened
    from opspec.runner.repeatable import seeded_globally
    from opspec.runner.summary import summarise, summary_text
    from opspec.tensors.writing import write_tensors
    from opspec.terminal import one_line

    choices = choices_from(dtype, shape, sizes, seed)
    runner = runner_from(**op)
    values = runner.attributes.parsed(attrs)
    if bundles or singles:
        inputs = read_inputs(runner.rows, bundles, singles, choices)
        call = runner.given_call(inputs, values, {}, choices)
    else:
        call = runner.example_call(values, {}, choices)
    if output:
        check_output(output, runner.target, call.row, [*bundles, *(text for _, text in singles)])
    with stdout_to_stderr(), seeded_globally(seed):
        outputs = runner.compute(call)
        summary = summarise(runner, call, outputs)
    if output:
        write_tensors(output, flattened(outputs))
    if output_format == "json":
        import json

        from opspec.cases.manifest import as_json

        click.echo(json.dumps(as_json(summary._asdict()), indent=2))
    else:
        wrote = f"\n\nWrote {one_line(output)}." if output else ""
        click.echo(summary_text(summary, use_colour()) + wrote)
