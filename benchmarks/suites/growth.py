"""Each command at ten times the usual size, beside ten times its time at the usual size."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import Comparison, Finished, Setup, run_process, tool
from benchmarks.samples import write_specs, write_wide_spec

COMMANDS = {
    "`validate`, YAML": "validate specs",
    "`compile`, YAML": "compile specs -o tables",
    "`show`": "show --specs specs",
    "`generate`, new folders": "generate specs -o ops",
    "`validate`, C++ and companions": "validate ops",
    "`compile`, C++": "compile ops -o tables2",
    "`import`": "import ops -o imported",
    "`diff`, C++ to YAML": "diff ops widened",
}


def measure(setup: Setup) -> Iterator[Comparison]:
    for noun, usual, write in (("ops", 1200, write_specs), ("rows", 200, write_wide_spec)):
        small, large = (_time_all(setup.scratch / noun, write, n) for n in (usual, usual * 10))
        for work, ours in large.items():
            peer = f"10 x {usual:,} {noun} ({small[work].peak_bytes >> 20} MiB)"
            yield Comparison(
                f"{work}, {usual * 10:,} {noun}",
                ours.seconds,
                peer,
                10 * small[work].seconds,
                peak_bytes=ours.peak_bytes,
            )


def _time_all(folder: Path, write: Callable[..., Path], size: int) -> dict[str, Finished]:
    write(folder / "specs", size)
    write(folder / "widened", size, extra_dtype=True)
    times = {}
    for work, arguments in COMMANDS.items():
        os.sync()  # or this command pays for flushing what the last one wrote
        times[work] = run_process([tool("opspec"), *arguments.split()], folder, rounds=1)
    shutil.rmtree(folder)
    return times
