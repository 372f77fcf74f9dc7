"""The test vectors of the five ops, through the command line and through `opspec.run`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (lets safetensors load bfloat16)
import numpy as np
from click.testing import CliRunner
from safetensors.numpy import load_file, save_file

import opspec
from conformance import Outcome, Places
from opspec.cli import cli

Tensors = dict[str, np.ndarray]
Case = dict[str, Any]


def check(places: Places) -> Iterator[Outcome]:
    files = sorted((places.shared / "vectors").glob("*/cases.json"))
    cases = [(file.parent, case) for file in files for case in json.loads(file.read_text())]
    for way, route in (("opspec.run", through_python), ("the command line", through_command)):
        faults = []
        for folder, case in cases:
            tensors = load_file(folder / Path(case["file"]).name)
            outputs = route(folder.name, case, _with_prefix(tensors, "in."), places.scratch)
            if fault := fault_of(case, outputs, _with_prefix(tensors, "out.")):
                faults.append(f"{folder.name} {case['id']}: {fault}")
        figure = f"{len(cases) - len(faults)} of {len(cases)}"
        yield Outcome(
            f"vectors that pass through {way}", figure, bool(cases) and not faults, tuple(faults)
        )


def through_python(op: str, case: Case, inputs: Tensors, scratch: Path) -> Tensors | str:
    """The outputs, or the refusal."""
    try:
        return opspec.run(op, soc=case["soc"], inputs=inputs, attrs=case["attrs"])
    except opspec.OpspecError as error:
        return error.message


def through_command(op: str, case: Case, inputs: Tensors, scratch: Path) -> Tensors | str:
    given, written = scratch / "in.safetensors", scratch / "out.safetensors"
    save_file(inputs, given)
    written.unlink(missing_ok=True)
    arguments = ["run", "--op", op, "--soc", case["soc"], "--inputs", given, "-o", written]
    arguments += [f"--attr={name}={json.dumps(value)}" for name, value in case["attrs"].items()]
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    if result.exit_code == 1 and not written.exists():
        return result.stderr
    return load_file(written) if result.exit_code == 0 else {}


def fault_of(case: Case, got: Tensors | str, expected: Tensors) -> str | None:
    if "refuse" in case:
        return None if isinstance(got, str) else f"not refused ({case['refuse']})"
    if isinstance(got, str):
        return f"refused: {got}"
    if got.keys() != expected.keys():
        return f"the outputs are {list(got)}"
    for name, want in expected.items():
        if (got[name].dtype, got[name].shape) != (want.dtype, want.shape):
            return f"`{name}` is {got[name].dtype} {got[name].shape}"
        wide = got[name].astype(float), want.astype(float)
        if not np.allclose(*wide, rtol=case["rtol"], atol=case["atol"], equal_nan=True):
            return f"`{name}` has other values"
    return None


def _with_prefix(tensors: Tensors, prefix: str) -> Tensors:
    return {k.removeprefix(prefix): array for k, array in tensors.items() if k.startswith(prefix)}
