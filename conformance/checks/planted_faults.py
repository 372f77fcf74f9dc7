"""`compare` passes a right result and catches each planted fault, on the five ops' cases."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from conformance import Outcome, Places
from opspec.cases.api import write_cases
from opspec.cases.manifest import MANIFEST, read_manifest
from opspec.comparison.api import Comparison, compare
from opspec.tensors.dtypes import Array, dtype_name, kind_of, numpy_dtype
from opspec.tensors.reading import read_raw

OPS = {
    "AddLora": "ascend910b",
    "AmpUpdateScale": "ascend950",
    "ApplyAdamW": "ascend950",
    "Scale": "ascend950",
    "SimThreadExponential": "ascend950",
}
# Flat outputs in, and what the device writes out; None where the fault cannot occur.
Plant = Callable[[list[Array], np.random.Generator], list[Array] | None]


def right(outputs: list[Array], random: np.random.Generator) -> list[Array]:
    return outputs


def last_bit(outputs: list[Array], random: np.random.Generator) -> list[Array]:
    """As another order of rounding gives. Large values are left: the vendor's cap is absolute."""
    for output in outputs:
        if kind_of(dtype_name(output.dtype)) == "float":
            flips = (random.random(output.size) < 0.5) & (np.abs(output.astype(np.float32)) < 64)
            output.view(f"u{output.itemsize}")[flips] ^= 1
    return outputs


def _tail(output: Array) -> Array:
    """What lies past the last whole block of 32 bytes."""
    return output[output.size - output.nbytes % 32 // output.itemsize :]


def wrong_tail(outputs: list[Array], random: np.random.Generator) -> list[Array] | None:
    if not (tail := _tail(outputs[0])).size:
        return None
    tail[:] = tail.astype(np.float32) * -2 + random.uniform(50, 100, tail.size)
    return outputs


def zeroed_tail(outputs: list[Array], random: np.random.Generator) -> list[Array] | None:
    tail = _tail(outputs[0])
    # A tail that should be near zero anyway cannot show it.
    if not tail.size or np.abs(tail.astype(np.float32)).min() < 2**-5:
        return None
    tail[:] = 0
    return outputs


def stray_nan(outputs: list[Array], random: np.random.Generator) -> list[Array] | None:
    if not (finite := np.flatnonzero(np.isfinite(outputs[0]))).size:
        return None
    outputs[0][random.choice(finite)] = np.nan
    return outputs


def swapped(outputs: list[Array], random: np.random.Generator) -> list[Array] | None:
    return [outputs[1], outputs[0], *outputs[2:]] if len(outputs) > 1 else None


def short_file(outputs: list[Array], random: np.random.Generator) -> list[Array]:
    return [*outputs[:-1], outputs[-1][:-1]]


def wrong_dtype(outputs: list[Array], random: np.random.Generator) -> list[Array]:
    other = "bfloat16" if outputs[0].dtype == np.float16 else "float16"
    return [outputs[0].astype(np.float32).astype(numpy_dtype(other)), *outputs[1:]]


def no_output(outputs: list[Array], random: np.random.Generator) -> list[Array]:
    return []


def passes(result: Comparison) -> bool:
    return result.passed


def fails_with(*words: str) -> Callable[[Comparison], bool]:
    return lambda result: not result and any(word in str(result) for word in words)


def _shows_tail(result: Comparison) -> bool:
    first = result.outputs[0]
    told = bool(first.faults or first.hints)
    return told and first.bad is not None and first.bad.where in ("the tail", "everywhere")


TRIALS: dict[str, tuple[Plant, Callable[[Comparison], bool]]] = {
    "a right result passes": (right, passes),
    "one that differs in the last bit passes": (last_bit, passes),
    "a wrong tail fails, and is located": (wrong_tail, lambda r: not r and _shows_tail(r)),
    "a zeroed tail fails or, where the standard allows it, gets a note": (zeroed_tail, _shows_tail),
    "one stray NaN fails": (stray_nan, fails_with("inf or NaN does not match in 1 element")),
    "swapped outputs fail, and are named": (swapped, fails_with("are the outputs swapped?")),
    "a short file fails, and is named": (short_file, fails_with("truncated")),
    "the wrong dtype fails, and is named": (wrong_dtype, fails_with("wrong dtype")),
    "no output at all fails": (no_output, fails_with("missing")),
}


def check(places: Places) -> Iterator[Outcome]:
    for op, soc in OPS.items():
        write_cases(op, soc, places.scratch / op, seed=places.seed)
    folders = sorted(path.parent for path in places.scratch.rglob(MANIFEST))
    random = np.random.default_rng(places.seed)
    for claim, (plant, as_claimed) in TRIALS.items():
        results = {
            folder.name: result
            for folder in folders
            if (result := _trial(folder, plant, random, places.scratch / "device")) is not None
        }
        missed = [name for name, result in results.items() if not as_claimed(result)]
        figure = f"{len(results) - len(missed)} of {len(results)} cases"
        if plant is zeroed_tail:
            figure += f", {sum(map(passes, results.values()))} by a note"
        yield Outcome(claim, figure, bool(results) and not missed, tuple(missed))


def _trial(
    folder: Path, plant: Plant, random: np.random.Generator, device: Path
) -> Comparison | None:
    entries = read_manifest(str(folder)).outputs
    goldens = [read_raw(str(folder / entry.file), entry.dtype).copy() for entry in entries]
    if (outputs := plant(goldens, random)) is None:
        return None
    shutil.rmtree(device, ignore_errors=True)
    (device / "output").mkdir(parents=True)
    for entry, output in zip(entries, outputs, strict=False):
        output.tofile(device / entry.device_file)
    return compare(folder, device)
