"""opspec validate."""

from typing import Literal

import click

from opspec.cli.options import (
    config_for,
    output_format_option,
    reading_options,
    socs_option,
    strict_option,
    use_colour,
)


@click.command("validate")
@click.argument("paths", nargs=-1, type=click.Path())
@socs_option("The SoC of an msopgen JSON, which names none. May be repeated.")
@output_format_option("full", "concise", "json", "github", "gitlab", "sarif")
@strict_option
@click.option("--notes", is_flag=True, help="Show notes too. JSON always has them.")
@click.option(
    "--changed",
    is_flag=True,
    help="PATHS are the files of a commit: check the ops that they bear on, if any.",
)
@click.option(
    "--baseline",
    type=click.Path(dir_okay=False),
    help="Use this baseline instead of the nearest opspec-baseline.json.",
)
@click.option("--no-baseline", is_flag=True, help="Report what the baseline accepts, too.")
@click.option("--write-baseline", is_flag=True, help="Accept today's errors and warnings.")
@click.option(
    "--prune-baseline", is_flag=True, help="Drop the entries that no longer apply; add none."
)
@reading_options
def command(
    paths: tuple[str, ...],
    socs: tuple[str, ...],
    output_format: str,
    strict: bool,
    notes: bool,
    changed: bool,
    baseline: str | None,
    no_baseline: bool,
    write_baseline: bool,
    prune_baseline: bool,
) -> None:
    """Check definitions, and the files beside them.

    PATHS are specs, C++ definitions, files that belong to an op, or folders to search. The
    default is the current folder. No user code is run.
    """
    from opspec.cli.summary import validation_summary, with_summary
    from opspec.levels import fails
    from opspec.report import render
    from opspec.terminal import progress_bar
    from opspec.validation.api import validate

    if no_baseline + write_baseline + prune_baseline > 1 or (no_baseline and baseline):
        raise click.UsageError(
            "--no-baseline, --write-baseline and --prune-baseline each exclude the others, "
            "and --no-baseline takes no --baseline"
        )
    update: Literal["write", "prune"] | None = (
        "write" if write_baseline else "prune" if prune_baseline else None
    )
    with progress_bar("Checking") as progress:
        result = validate(
            paths,
            config_for(paths),
            socs=socs,
            baseline=baseline or not no_baseline,
            update_baseline=update,
            changed=changed,
            progress=progress,
        )

    notes = notes or output_format == "json"
    shown = [finding for finding in result.findings if notes or finding.severity != "note"]
    colour = use_colour()
    report = render(shown, output_format, colour=colour)
    click.echo(
        with_summary(report, validation_summary(result, notes, colour), output_format), nl=False
    )
    raise click.exceptions.Exit(int(fails(result.findings, strict)))
