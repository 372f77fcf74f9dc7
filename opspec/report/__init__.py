"""Findings as text. Each output format is a module here with the same `render` function."""

import importlib
from collections.abc import Sequence

from opspec.findings import Finding
from opspec.tree import DISK, Tree


def render(
    findings: Sequence[Finding], output_format: str, *, colour: bool = False, tree: Tree = DISK
) -> str:
    """The findings in the order given. Any text ends in a newline; `tree` has the source lines."""
    module = importlib.import_module(f"{__name__}.{output_format}")
    text: str = module.render(findings, colour, tree)
    return text
