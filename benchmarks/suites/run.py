"""Whole `opspec run` and `opspec cases` processes."""

import sys
from collections.abc import Iterator

from benchmarks import Comparison, Setup, run_process, tool

ADAM = ("--op", "ApplyAdamW", "--soc", "ascend950")
SIDE = 4096

# What a gen_data.py does for Scale: whole arrays from NumPy's global generator, then `tofile`.
_GEN_DATA = f"""
import numpy as np
x = np.random.uniform(-1, 1, ({SIDE}, {SIDE})).astype(np.float16)
scale, bias = np.random.uniform(-1, 1, (2, {SIDE})).astype(np.float16)
y = (x.astype(np.float32) * scale.astype(np.float32) + bias.astype(np.float32)).astype(np.float16)
for name, array in dict(x=x, scale=scale, bias=bias, golden=y).items():
    array.tofile(name + ".bin")
"""


def measure(setup: Setup) -> Iterator[Comparison]:
    def timed(work: str, *arguments: object, rounds: int = 3) -> Comparison:
        seconds, peak = run_process([tool("opspec"), *arguments], setup.scratch, rounds)
        return Comparison(work, seconds, peak_bytes=peak)

    def python(code: str, rounds: int = 3) -> float:
        return run_process([sys.executable, "-c", code], setup.scratch, rounds).seconds

    yield timed("`run`, ApplyAdamW's example", "run", *ADAM, rounds=15)._replace(
        peer="Python importing NumPy", peer_seconds=python("import numpy", 15), target=1 / 2.5
    )
    yield timed("`run`, ApplyAdamW at 16M elements", "run", *ADAM, f"--shape={SIDE},{SIDE}")
    yield timed("`cases`, 3 small ones", "cases", *ADAM, "--only=*_example", "-o", "small")
    yield timed("`cases`, ApplyAdamW's 12 by default", "cases", *ADAM, "-o", "default")
    scale = ("cases", "--op=Scale", "--soc=ascend950", "--dtype=float16", "-o", "large")
    yield timed("`cases`, Scale at 16M elements", *scale, f"--shape={SIDE},{SIDE}")._replace(
        peer="a gen_data.py in NumPy", peer_seconds=python(_GEN_DATA), target=2
    )
    yield timed("`cases`, Scale at 160M", *scale, f"--shape={10 * SIDE},{SIDE}", rounds=1)
