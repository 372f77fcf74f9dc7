"""python -m benchmarks [SUITE...]: each module of benchmarks/suites is a suite."""

import importlib
import pkgutil
import tempfile
from pathlib import Path

import click

from benchmarks import Comparison, Setup, suites

NAMES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def table_row(result: Comparison) -> str:
    ratio = result.peer_seconds / result.seconds if result.peer_seconds else None
    target = ""
    if ratio and result.target:
        target = f"{result.target:.2g}x" if result.target < 10 else f"{result.target:.0f}x"
        target += "" if ratio >= result.target else " **short**"
    cells = (
        result.work,
        duration(result.seconds),
        f"{result.peak_bytes / 2**20:.0f} MiB" if result.peak_bytes is not None else "",
        result.peer,
        duration(result.peer_seconds),
        f"{ratio:.{2 if ratio < 10 else 0}f}x" if ratio else "",
        target,
    )
    return f"| {' | '.join(cells)} |"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option(
    "--checkouts",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A folder that holds ops-nn and ops-math. Rows that need them are skipped without it.",
)
@click.option(
    "--vendor-seconds",
    default=1.27,
    show_default=True,
    help="CPU seconds that the vendor's route takes for one definition on this machine.",
)
def main(names: tuple[str, ...], checkouts: Path | None, vendor_seconds: float) -> None:
    """Time opspec beside its peers, and print Markdown tables."""
    for name in names or NAMES:
        click.echo(f"\n### {name}\n")
        click.echo("| Work | opspec | Peak memory | Peer | Peer's time | Ratio | Target |")
        click.echo("|---|---|---|---|---|---|---|")
        measure = importlib.import_module(f"benchmarks.suites.{name}").measure
        with tempfile.TemporaryDirectory() as scratch:
            for result in measure(Setup(Path(scratch), checkouts, vendor_seconds)):
                click.echo(table_row(result))


main()
