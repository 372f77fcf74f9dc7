"""Printing the findings of a command that makes files from definitions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from opspec.cli.options import use_colour
from opspec.phrases import counted

if TYPE_CHECKING:
    from opspec.findings import Finding


def echo_findings(findings: Sequence["Finding"], output_format: str) -> None:
    """Notes are left to `validate`."""
    from opspec.report import render

    shown = [finding for finding in findings if finding.severity != "note"]
    click.echo(render(shown, output_format, colour=use_colour()), nl=False)


def closing_lines(
    findings: Sequence["Finding"], cpu_only: Sequence[str], written: bool
) -> list[str]:
    lines = []
    if cpu_only:
        lines.append(f"Passed over {counted(len(cpu_only), 'definition')} with no AI Core config.")
    if errors := sum(finding.severity == "error" for finding in findings):
        outcome = (
            "and left out the ops concerned"
            if written
            else "so nothing was written; --keep-going leaves out just the ops concerned"
        )
        lines.append(f"Found {counted(errors, 'error')}, {outcome}.")
    return lines
