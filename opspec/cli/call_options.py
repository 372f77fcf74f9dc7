"""What `run` and `cases` share: the options that name an op and describe a call."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from opspec.cli.options import Command, complete_soc, config_for, reading_options, specs_option

if TYPE_CHECKING:
    from opspec.runner.core import Runner

_Callback = Callable[[click.Context, click.Parameter, Sequence[str]], Any]


def pairs(
    ctx: click.Context, param: click.Parameter, texts: Sequence[str]
) -> list[tuple[str, str]]:
    """The callback for an option that is always NAME=VALUE."""
    return [_pair(param, text) for text in texts]


def _pair(param: click.Parameter, text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name.strip() and equals):
        raise click.BadParameter(f"{text!r} is not of the form {param.metavar}")
    return name.strip(), value


def _by_name(convert: Callable[[str], Any], *, nameless: bool = False) -> _Callback:
    """A callback that gives a dict. A value with no name, where allowed, is under ""."""

    def callback(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> Any:
        values = {}
        for text in texts:
            name, value = ("", text) if nameless and "=" not in text else _pair(param, text)
            if name in values:
                raise click.BadParameter(f"given twice for {repr(name) if name else 'the call'}")
            values[name] = convert(value)
        return values

    return callback


def _size(text: str) -> int:
    if not re.fullmatch(r"[0-9][0-9_]{0,19}(?<!_)", text.strip()):
        raise click.BadParameter(f"{text!r} is not a size: give a whole number from 0 up")
    return int(text.replace("_", ""))


def dimensions(text: str) -> list[int]:
    """`4,8`, `4x8` or `[4, 8]`; and `[]` for rank 0."""
    inner = text.strip().strip("[]()").strip().removesuffix(",")
    return [_size(part) for part in re.split(r"[,，xX×*]", inner)] if inner else []


def op_options(command: Command) -> Command:
    """Adds the options that `runner_from` takes."""
    for option in (
        reading_options,
        click.option(
            "--lenient",
            is_flag=True,
            help="As the vendor's test kit: take results of another dtype, surplus results, "
            "and a case file's unknown attributes.",
        ),
        click.option(
            "--reference",
            metavar="FILE[:FUNCTION]",
            help="Compute with this Python function or golden.py, not the spec's reference.",
        ),
        specs_option,
        click.option(
            "--soc",
            required=True,
            metavar="SOC",
            shell_complete=complete_soc,
            help="A SoC such as ascend950, or a chip such as Ascend910B3.",
        ),
        click.option("--op", required=True, metavar="OP", help="The op, such as ApplyAdamW."),
    ):
        command = option(command)
    return command


def call_options(command: Command) -> Command:
    """Adds `attrs`, and the arguments of `choices_from`."""
    for option in (
        click.option(
            "--seed",
            type=int,
            default=0,
            metavar="N",
            help="Seed for the random inputs. Default: 0.",
        ),
        click.option(
            "--shape",
            multiple=True,
            metavar="[NAME=]DIMS",
            callback=_by_name(dimensions, nameless=True),
            help="The shape of an input, such as 4,8. With no name, of the main inputs.",
        ),
        click.option(
            "--size",
            "sizes",
            multiple=True,
            metavar="NAME=N",
            callback=_by_name(_size),
            help="Change one of the example's named sizes.",
        ),
        click.option(
            "--dtype",
            multiple=True,
            metavar="[NAME=]DTYPE",
            callback=_by_name(str, nameless=True),
            help="The dtype of an input or output. With no name, of the main input.",
        ),
        click.option(
            "--attr",
            "attrs",
            multiple=True,
            metavar="NAME=VALUE",
            callback=_by_name(str),
            help="Set an attribute.",
        ),
    ):
        command = option(command)
    return command


def runner_from(
    op: str,
    soc: str,
    specs: str | None,
    reference: str | None,
    lenient: bool,
) -> "Runner":
    from opspec.runner.api import runner_for

    config = config_for([specs or "."])
    return runner_for(op, soc, specs, reference, config, lenient)


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Keep what a reference prints, even from C or a child process, out of the results."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
