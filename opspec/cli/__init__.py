"""The command line: a thin layer over the Python API, one module per command.

Each module defines `command`, and imports what it needs inside it, so that `--help` and shell
completion stay quick.
"""

import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from opspec.errors import OpspecError
from opspec.phrases import closest
from opspec.terminal import printable

_COMMANDS = (
    *("validate", "compile", "run", "show", "explain"),
    *("import", "diff", "generate", "cases", "compare"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if not ctx.resilient_parsing and (near := closest(cmd_name, _COMMANDS)):
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {near!r}?")
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = importlib.import_module(f"opspec.cli.{module}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # so that a full disk or a closed pipe shows up here
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            message, status = "interrupted", 130
        except OpspecError as error:
            message, status = str(error), error.exit_status
        except OSError as error:
            message, status = f"{error.filename or 'output'}: {error.strerror or error}", 2
        except MemoryError:
            message, status = "out of memory", 2
        except Exception as error:
            if os.environ.get("OPSPEC_DEBUG"):
                raise
            message = (
                f"internal failure: {type(error).__name__}: {error}\n"
                "help: this is a bug in opspec; set OPSPEC_DEBUG=1 for a traceback to report"
            )
            status = 2
        click.echo(f"error: {printable(message)}", err=True)
        raise click.exceptions.Exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="opspec")
def cli() -> None:
    """Validate, compile and run Ascend operator definitions, with no toolkit or device."""


def main() -> None:
    gc.set_threshold(50_000)  # the default spends a fifth of a large run rescanning the model
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115 (it is None after `>&-`)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        cli(prog_name="opspec")
    finally:
        gc.freeze()  # nothing is worth collecting on the way out
