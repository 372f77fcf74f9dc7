"""python -m conformance CHECKOUTS [CHECK...]: each module of conformance/checks is a check."""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

import click

from conformance import Places, checks

NAMES = [module.name for module in pkgutil.iter_modules(checks.__path__)]
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("checkouts", type=FOLDER)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--shared", type=FOLDER, default=Path(__file__).parents[2] / "shared")
@click.option("--seed", default=0, help="For the checks that draw ops at random.")
def main(checkouts: Path, names: tuple[str, ...], shared: Path, seed: int) -> None:
    """Check opspec against the vendor's repositories, checked out in CHECKOUTS."""
    failed = False
    for name in names or NAMES:
        click.echo(name)
        check = importlib.import_module(f"conformance.checks.{name}").check
        with tempfile.TemporaryDirectory() as scratch:
            for outcome in check(Places(checkouts, shared, Path(scratch), seed)):
                failed |= not outcome.passed
                verdict = "ok  " if outcome.passed else "FAIL"
                click.echo(f"  {verdict} {outcome.claim}: {outcome.figure}")
                for detail in outcome.details:
                    click.echo(f"         {detail}")
    sys.exit(failed)


main()
