"""manifest.json: what a case folder holds. Reading one needs no NumPy."""

import json
import math
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from opspec.errors import OpspecError
from opspec.facts.dtypes import DTYPES
from opspec.tensors.shapes import Shape, is_shape
from opspec.tree import DISK

MANIFEST = "manifest.json"
FORMAT_VERSION = 1
_REMAKE = "write the case again with `opspec cases`"


class Tolerance(NamedTuple):
    """What a TTK case file gives for the `close` rule. None leaves a number at its default."""

    rtol: float | None = None
    ptol: float | None = None  # the share of elements that may fail
    atol: float | None = None


class CaseInput(NamedTuple):
    """One tensor. Those of a list are named `x[0]`, `x[1]`; an absent optional has no entry."""

    name: str
    file: str  # below the case folder, with `/` between its parts
    dtype: str
    shape: Shape
    format: str = "ND"


class CaseOutput(NamedTuple):
    name: str
    file: str  # the golden values
    device_file: str  # where the device is expected to write its own
    dtype: str
    shape: Shape
    format: str = "ND"
    tolerance: Tolerance | None = None


class Manifest(NamedTuple):
    name: str
    op: str
    soc: str
    seed: int
    attributes: Mapping[str, Any]  # as JSON has them: lists, and "inf", "-inf" or "nan"
    inputs: tuple[CaseInput, ...]
    outputs: tuple[CaseOutput, ...]


def is_case_folder(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, MANIFEST))


def manifest_text(manifest: Manifest) -> str:
    return json.dumps({"format_version": FORMAT_VERSION} | as_json(manifest), indent=2) + "\n"


def as_json(value: Any) -> Any:
    """Plain data for strict JSON, which has no inf or NaN."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = {key: item for key, item in value._asdict().items() if item is not None}
    if isinstance(value, Mapping):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def read_manifest(folder: str) -> Manifest:
    """A case folder's manifest. No file name in it is absolute or climbs out of the folder."""
    path = os.path.join(folder, MANIFEST)
    if not is_case_folder(folder):
        raise OpspecError(
            f"{folder} is not a case folder: it has no {MANIFEST}", "`opspec cases` writes them"
        )
    try:
        return _manifest(json.loads(DISK.text(path)), path)
    except json.JSONDecodeError as error:
        raise OpspecError(f"{path}:{error.lineno}: not valid JSON: {error.msg}", _REMAKE) from None
    except RecursionError:
        raise OpspecError(f"{path} is nested too deeply", _REMAKE) from None
    except (ValueError, OverflowError) as error:
        raise OpspecError(f"{path}: {error}", _REMAKE) from None


def _manifest(data: object, path: str) -> Manifest:
    version = _field(data, "format_version", int)
    if version > FORMAT_VERSION:
        raise OpspecError(
            f"{path} has format version {version}, and this opspec reads up to {FORMAT_VERSION}",
            "upgrade opspec",
        )
    inputs, outputs = _field(data, "inputs", list), _field(data, "outputs", list)
    return Manifest(
        _field(data, "name", str),
        _field(data, "op", str),
        _field(data, "soc", str),
        _field(data, "seed", int),
        _field(data, "attributes", dict),
        tuple(_input(entry, f"inputs[{index}].") for index, entry in enumerate(inputs)),
        tuple(_output(entry, f"outputs[{index}].") for index, entry in enumerate(outputs)),
    )


def _input(entry: Any, where: str) -> CaseInput:
    dtype, shape = _field(entry, "dtype", str, where), _field(entry, "shape", list, where)
    if dtype not in DTYPES:
        raise ValueError(f"`{where}dtype` is `{dtype}`, which is not a dtype")
    if not is_shape(shape):
        raise ValueError(f"`{where}shape` is not a list of sizes")
    return CaseInput(
        _field(entry, "name", str, where),
        _file_name(entry, "file", where),
        dtype,
        tuple(shape),
        _field(entry, "format", str, where) if "format" in entry else "ND",
    )


def _output(entry: Any, where: str) -> CaseOutput:
    name, file, dtype, shape, layout = _input(entry, where)
    device_file = _file_name(entry, "device_file", where)
    if os.path.normpath(device_file) == os.path.normpath(file):
        raise ValueError(f"`{where}device_file` names the golden file itself")
    tolerance = None
    if entry.get("tolerance") is not None:
        given = _field(entry, "tolerance", dict, where)
        tolerance = Tolerance(*(_allowance(given, key, where) for key in Tolerance._fields))
    return CaseOutput(name, file, device_file, dtype, shape, layout, tolerance)


def _allowance(given: Mapping[str, Any], key: str, where: str) -> float | None:
    if (value := given.get(key)) is None:
        return None
    if type(value) not in (int, float) or not 0 <= value < math.inf:
        raise ValueError(f"`{where}tolerance.{key}` is not a number from 0 up")
    return float(value)


def _file_name(entry: object, key: str, where: str) -> str:
    name: str = _field(entry, key, str, where)
    if re.search(r"[\\:\0\ud800-\udfff]", name) or {"", ".."} & set(name.split("/")):
        raise ValueError(f"`{where}{key}` is `{name}`, which is not a path inside the case folder")
    return name


def _field(data: object, key: str, kind: type, where: str = "") -> Any:
    if not isinstance(data, dict) or key not in data:
        raise ValueError(f"`{where}{key}` is missing")
    if type(data[key]) is not kind:
        wanted = {int: "a whole number", str: "text", list: "a list", dict: "an object"}[kind]
        raise ValueError(f"`{where}{key}` is not {wanted}")
    return data[key]
