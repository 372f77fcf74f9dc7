import os
from typing import TYPE_CHECKING

import click

from opspec.cli import options
from opspec.cli.findings import closing_lines, echo_findings
from opspec.phrases import counted, listed
from opspec.terminal import one_line, progress_bar

if TYPE_CHECKING:
    from opspec.compiling import Tables


@click.command("compile")
@options.paths_argument
@click.option(
    "-o", "--output", required=True, type=click.Path(file_okay=False), help="The tables' folder."
)
@options.socs_option("Write only this SoC's tables. May be repeated.")
@click.option("--check", is_flag=True, help="Compare with the folder instead of writing.")
@click.option("--keep-going", is_flag=True, help="Leave out ops with errors; write the rest.")
@options.strict_option
@options.output_format_option("full", "concise", "json")
@options.reading_options
def command(
    paths: tuple[str, ...],
    output: str,
    socs: tuple[str, ...],
    check: bool,
    keep_going: bool,
    strict: bool,
    output_format: str,
) -> None:
    """Write the vendor's per-SoC tables, as JSON and ini."""
    from opspec.compiling import compile

    config = options.config_for(paths)
    with progress_bar("Reading definitions") as progress:
        tables = compile(paths, socs=socs, config=config, progress=progress)
    findings = list(tables.findings)
    failed = not tables.ok or (strict and any(f.severity == "warning" for f in findings))
    lines = []
    proceed = keep_going or not failed
    if proceed and check:
        outdated = tables.check(output)
        findings += outdated
        failed = failed or bool(outdated)
        if not outdated:
            lines.append(f"{counted(len(tables.files), 'table')} in {output} are up to date.")
    elif proceed:
        tables.write(output, keep_going=True)
        sizes = listed(
            (f"{soc} ({counted(len(o), 'op')})" for soc, o in tables.ops.items()), most=99
        )
        lines.append(
            f"Wrote {counted(len(tables.files), 'table')} to {output}"
            + (f": {sizes}." if sizes else ".")
        )
        lines += [
            f"No op has the SoC of {path} any more: delete it." for path in tables.stale(output)
        ]
    elif tables.ok:
        lines.append("Nothing was written, since --strict makes warnings fail.")

    echo_findings(findings, output_format)
    if output_format != "json":
        lines += _omissions(tables) + closing_lines(tables.findings, tables.cpu_only, proceed)
        click.echo("\n".join(map(one_line, lines)))
    raise SystemExit(failed)


def _omissions(tables: "Tables") -> list[str]:
    lacking = [
        f"Left out of {soc}, which {'it lacks' if len(ops) == 1 else 'they lack'}: {listed(ops)}."
        for soc, ops in tables.left_out.items()
        if ops
    ]
    return lacking + [
        f"Passed over {os.path.relpath(folder)}, a set of its own; name it to compile it."
        for folder in tables.passed_over
    ]
