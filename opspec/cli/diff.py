"""opspec diff."""

import click

from opspec.cli.options import (
    config_for,
    output_format_option,
    reading_options,
    socs_option,
    strict_option,
    use_colour,
)


@click.command("diff")
@click.argument("paths", nargs=-1, type=click.Path(), metavar="OLD NEW | --against REF [PATH]...")
@click.option("--against", metavar="REF", help="Compare the work tree with this git commit.")
@socs_option("The SoC of an msopgen JSON, which names none. May be repeated.")
@output_format_option("full", "concise", "json", "markdown", "github", "gitlab", "sarif")
@strict_option
@reading_options
def command(
    paths: tuple[str, ...],
    against: str | None,
    socs: tuple[str, ...],
    output_format: str,
    strict: bool,
) -> None:
    """Say what a change means for callers.

    An error breaks callers, a warning breaks some, and a note breaks none. Either side may be a
    spec, a C++ definition or a folder.
    """
    from opspec.changes.api import diff, diff_against
    from opspec.cli.summary import changes_summary, with_summary
    from opspec.levels import fails
    from opspec.report import render
    from opspec.terminal import progress_bar

    if against is None and len(paths) != 2:
        raise click.UsageError("give two paths, OLD and NEW, or a git commit with --against REF")
    config = config_for(paths[1:] if against is None else paths)
    with progress_bar("Reading") as progress:
        if against is None:
            result = diff(paths[0], paths[1], config, socs=socs, progress=progress)
        else:
            result = diff_against(against, paths, config, socs=socs, progress=progress)

    colour = use_colour()
    report = render(result.findings, output_format, colour=colour, tree=result.tree)
    click.echo(with_summary(report, changes_summary(result, colour), output_format), nl=False)
    raise click.exceptions.Exit(int(fails(result.findings, strict)))
