"""opspec generate."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from opspec.cli import options
from opspec.phrases import counted
from opspec.terminal import one_line, paint, printable, progress_bar

if TYPE_CHECKING:
    from opspec.generation.api import Generation
    from opspec.generation.workspace import Change

_KINDS = ("proto", "binary", "simplified-key")
_MOST_LISTED = 40
_DIFF_STYLES = {"+": "green", "-": "red", "@": "blue"}


@click.command("generate")
@options.paths_argument
@click.option(
    "-o", "--output", type=click.Path(file_okay=False), help="Start a folder per op in this one."
)
@click.option("--check", is_flag=True, help="Print the diff instead of writing; fail if any.")
@click.option("--force", is_flag=True, help="Remove what the spec does not have, comments too.")
@click.option(
    "--create",
    multiple=True,
    type=click.Choice([*_KINDS, "all"]),
    help="Create this kind of file where it is absent. May be repeated.",
)
@options.reading_options
def command(
    paths: tuple[str, ...],
    output: str | None,
    check: bool,
    force: bool,
    create: tuple[str, ...],
) -> None:
    """Make each op folder agree with its spec.

    PATHS are specs that lie beside an op_host/, or folders to search; the default is the current
    folder. Only what disagrees is touched, and after any error nothing is written.
    """
    from opspec.generation.api import generate
    from opspec.report import render
    from opspec.tree import Tree

    with progress_bar("Generating") as progress:
        result = generate(
            paths,
            options.config_for(paths),
            output=output,
            check=check,
            force=force,
            create=_KINDS if "all" in create else create,
            progress=progress,
        )
    if check:
        _echo_patch(result.changes)
    # Findings point into the files as they were.
    earlier = Tree({path: before for path, before, _ in result.changes})
    report = render(result.findings, "full", colour=options.use_colour(), tree=earlier)
    lines = "".join(f"{one_line(line)}\n" for line in _summary(result, check))
    click.echo(("\n" if check and result.changes else "") + report + lines, nl=False)
    raise click.exceptions.Exit(int(not result.ok or (check and bool(result.changes))))


def _echo_patch(changes: Sequence["Change"]) -> None:
    from opspec.generation.patch import patch

    data = patch(changes)
    if not sys.stdout.isatty():
        click.echo(data, nl=False)  # byte for byte, or it would not apply
        return
    for line in data.decode(errors="replace").split("\n")[:-1]:
        style = "bold" if line.startswith(("+++ ", "--- ")) else _DIFF_STYLES.get(line[:1])
        text = printable(line.removesuffix("\r").expandtabs(4))
        click.echo(paint(text, style, options.use_colour()) if style else text)


def _summary(result: "Generation", check: bool) -> Iterator[str]:
    ops, files = counted(result.ops, "op"), counted(len(result.changes), "file")
    if not result.ok:
        errors = sum(finding.severity == "error" for finding in result.findings)
        verb = "would be" if check else "was"
        yield f"Found {counted(errors, 'error')}, so nothing {verb} written."
    elif not result.changes:
        yield f"Checked {ops}: nothing to change."
    elif check:
        yield f"Checked {ops}: {files} would change. Run it without `--check` to apply this."
    else:
        for path, before, after in result.changes[:_MOST_LISTED]:
            verb = "created" if before is None else "deleted" if after is None else "updated"
            yield f"{verb} {path}"
        if more := len(result.changes[_MOST_LISTED:]):
            yield f"and {more:,} more"
        yield f"Checked {ops}: changed {files}."
