import click

from opspec.cli import options
from opspec.cli.findings import closing_lines, echo_findings
from opspec.phrases import counted
from opspec.terminal import one_line, progress_bar


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True))
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False),
    help="Write below this folder. Default: into each op's folder, beside op_host/.",
)
@options.socs_option("A SoC for msopgen JSON, which names none. May be repeated.")
@click.option("--force", is_flag=True, help="Replace existing specs.")
@click.option("--keep-going", is_flag=True, help="Leave out ops with errors; write the rest.")
@options.output_format_option("full", "concise", "json")
@options.reading_options
def command(
    paths: tuple[str, ...],
    output: str | None,
    socs: tuple[str, ...],
    force: bool,
    keep_going: bool,
    output_format: str,
) -> None:
    """Write a spec for each C++ or msopgen JSON definition."""
    from opspec.importing import import_specs

    config = options.config_for(paths)
    with progress_bar("Importing") as progress:
        imported = import_specs(
            paths, output, socs=socs, force=force, config=config, progress=progress
        )
    lines = []
    if proceed := imported.ok or keep_going:
        imported.write(keep_going=True)
        written = list(imported.files)
        where = f" below {output}" if output else ""
        lines.append(
            f"Wrote {written[0] if len(written) == 1 else counted(len(written), 'spec') + where}."
        )
        if imported.unchanged:
            lines.append(f"Left {counted(len(imported.unchanged), 'spec')} that already agreed.")
    echo_findings(imported.findings, output_format)
    if output_format != "json":
        lines += closing_lines(imported.findings, imported.cpu_only, proceed)
        click.echo("\n".join(map(one_line, lines)))
    raise SystemExit(not imported.ok)
