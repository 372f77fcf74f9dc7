"""Options that several commands share."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from opspec.config import Config

Command = TypeVar("Command", bound=Callable[..., Any])

paths_argument = click.argument("paths", nargs=-1, type=click.Path(exists=True))
specs_option = click.option(
    "--specs",
    type=click.Path(exists=True),
    help="Where to find the op. Default: ./specs, then the five that ship with opspec.",
)
strict_option = click.option("--strict", is_flag=True, help="Fail on warnings too.")


def output_format_option(*choices: str) -> Callable[[Command], Command]:
    return click.option(
        "--output-format",
        type=click.Choice(choices),
        default=choices[0],
        show_default=True,
        help="How to print the result.",
    )


def socs_option(help: str) -> Callable[[Command], Command]:
    return click.option(
        "--soc", "socs", multiple=True, metavar="SOC", shell_complete=complete_soc, help=help
    )


def reading_options(command: Command) -> Command:
    """Adds -D, -I and --config, which reach the command through `config_for`."""

    def keep(ctx: click.Context, param: click.Parameter, value: object) -> None:
        ctx.meta[f"opspec.{param.name}"] = value

    option = partial(click.option, expose_value=False, callback=keep)
    for add in (
        option(
            "--config",
            type=click.Path(exists=True, dir_okay=False),
            help="Use this file instead of the nearest opspec.toml.",
        ),
        option(
            "-I",
            "include_dirs",
            multiple=True,
            type=click.Path(exists=True, file_okay=False),
            help="Look for C++ headers here too.",
        ),
        option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a C++ macro."),
    ):
        command = add(command)
    return command


def config_for(paths: Sequence[str]) -> "Config":
    """The opspec.toml of these paths, with the running command's options on top."""
    from opspec.config import load_config

    given = click.get_current_context().meta
    config = load_config(paths, given["opspec.config"])
    macros = dict(config.defines)
    for define in given["opspec.defines"]:
        name, equals, value = define.partition("=")
        if not name.partition("(")[0].isidentifier():
            raise click.BadParameter(f"{name!r} is not a macro name", param_hint="-D")
        macros[name] = value if equals else "1"
    include_dirs = (*given["opspec.include_dirs"], *config.include_dirs)
    return config._replace(defines=macros, include_dirs=include_dirs)


def complete_soc(ctx: click.Context, param: click.Parameter, prefix: str) -> list[str]:
    from opspec.facts.socs import SOCS

    return [name for name in SOCS if name.startswith(prefix)]


def use_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")
