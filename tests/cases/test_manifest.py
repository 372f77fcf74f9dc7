import json

import pytest

from opspec import OpspecError
from opspec.cases.manifest import (
    CaseInput,
    CaseOutput,
    Manifest,
    Tolerance,
    manifest_text,
    read_manifest,
)

# As the first release wrote it. Every later one must read it.
VERSION_1 = """{
  "format_version": 1, "name": "one", "op": "Abs", "soc": "ascend950", "seed": 3,
  "attributes": {"axes": [1], "p": "inf"},
  "inputs": [{"name": "x", "file": "input/input_x.bin", "dtype": "int8", "shape": [2, 3],
              "format": "ND"}],
  "outputs": [{"name": "y", "file": "output/golden.bin", "device_file": "output/output.bin",
               "dtype": "int8", "shape": [], "format": "ND", "tolerance": {"rtol": 0.5}}]
}"""
MANIFEST = Manifest(
    *("one", "Abs", "ascend950", 3, {"axes": [1], "p": "inf"}),
    (CaseInput("x", "input/input_x.bin", "int8", (2, 3)),),
    (CaseOutput("y", "output/golden.bin", "output/output.bin", "int8", (), "ND", Tolerance(0.5)),),
)


def test_version_1_is_read_and_written(tmp_path, write):
    write("manifest.json", "\ufeff" + VERSION_1.replace("\n", "\r\n"))
    assert read_manifest(str(tmp_path)) == MANIFEST
    with_floats = MANIFEST._replace(attributes={"axes": (1,), "p": float("inf")})
    assert json.loads(manifest_text(with_floats)) == json.loads(VERSION_1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("output/golden.bin", "../golden.bin", "not a path inside the case folder"),
        ("output/output.bin", "/output.bin", "not a path inside the case folder"),
        ("input/input_x.bin", "..\\\\x.bin", "not a path inside the case folder"),
        ("output/output.bin", "./output/golden.bin", "the golden file itself"),
        ('"format_version": 1', '"format_version": 2', "upgrade opspec"),
        ('"seed": 3', '"seed": "3"', "`seed` is not a whole number"),
        ('"op": "Abs",', "", "`op` is missing"),
        ("[2, 3]", "[2, -3]", r"`inputs\[0\].shape` is not a list of sizes"),
        ("int8", "int7", "not a dtype"),
        ("0.5", "-1", "tolerance.rtol"),
        ('"one",', '"one"', "manifest.json:2: not valid JSON"),
        pytest.param("[1]", "[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_faulty_manifest_names_its_fault(tmp_path, write, old, new, message):
    write("manifest.json", VERSION_1.replace(old, new))
    with pytest.raises(OpspecError, match=message):
        read_manifest(str(tmp_path))
