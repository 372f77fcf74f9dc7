from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from opspec.cli import options
from opspec.errors import OpspecError, UsageError
from opspec.phrases import listed
from opspec.terminal import progress_bar

if TYPE_CHECKING:
    from opspec.config import Config
    from opspec.model import Op


@click.command("show")
@click.argument("name", metavar="[OP]", required=False)
@options.socs_option("Show only this SoC, given by table or chip name. May be repeated.")
@options.specs_option
@options.output_format_option("full", "json", "markdown")
@options.reading_options
def command(
    name: str | None,
    socs: tuple[str, ...],
    specs: str | None,
    output_format: str,
) -> None:
    """Show which ops each SoC has, or one op's signature and rows."""
    from opspec.facts.socs import resolve_soc
    from opspec.project.lookup import find_ops

    config = options.config_for([specs or "."])
    tables = [resolve_soc(soc, config.extra_socs) for soc in socs]
    if name:
        ops = _on_socs(find_ops(name, specs, config, next(iter(tables), None)), tables)
        click.echo(_text(ops, tables, output_format), nl=False)
    elif output_format == "markdown":
        raise UsageError("Markdown tables describe one op", "name it: `opspec show OP ...`")
    else:
        _show_all(specs, config, tables, output_format)


def _on_socs(ops: Sequence["Op"], socs: Sequence[str]) -> list["Op"]:
    present = [soc for op in ops for soc in op.targets]
    if lacking := [soc for soc in socs if soc not in present]:
        message = f"{ops[0].name} is not defined for {listed(lacking, 'or')}"
        raise OpspecError(message, f"it is defined for {listed(present)}")
    return [op for op in ops if not socs or op.targets.keys() & socs]


def _text(ops: Sequence["Op"], socs: Sequence[str], output_format: str) -> str:
    import json

    from opspec.emit.markdown import markdown_text
    from opspec.emit.overview import op_data, signature_text

    if output_format == "json":
        return json.dumps([op_data(op, socs) for op in ops], indent=2) + "\n"
    text = markdown_text if output_format == "markdown" else signature_text
    return "\n".join(text(op, [soc for soc in socs if soc in op.targets]) for op in ops)


def _show_all(specs: str | None, config: "Config", socs: list[str], output_format: str) -> None:
    from opspec.emit.overview import matrix_text
    from opspec.project.lookup import all_ops
    from opspec.report import render

    with progress_bar("Reading definitions") as progress:
        ops, errors = all_ops(specs, config, socs, progress)
    ops = [op for op in ops if not socs or op.targets.keys() & socs]
    text = _text(ops, socs, "json") if output_format == "json" else matrix_text(ops, socs)
    click.echo(text, nl=False)
    click.echo(render(errors, "concise"), nl=False, err=True)
    raise SystemExit(bool(errors))
