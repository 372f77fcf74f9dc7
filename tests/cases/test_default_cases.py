import errno
import json
import math
import os
from pathlib import Path

import numpy as np
import pytest

from opspec import run, write_cases
from opspec.cases import folder as folder_module
from opspec.cases.manifest import read_manifest
from opspec.tensors.reading import read_raw

SCALE = ("cases", "--op=Scale", "--soc=ascend950", "-o", "out")
ONE = (*SCALE, "--only=*1_float16_example")
CASE = Path("out/scale_1_float16_example")
SPEC = """opspec: 1
op: Own
socs: [ascend950]
types: {T: [float32, int4]}
inputs: [{name: x, dtype: T}, {name: axes, dtype: int32, optional: true}]
outputs: [{name: y, dtype: T}]
reference: own.py
"""


def tensors(folder, entries):
    return {t.name: read_raw(os.path.join(folder, t.file), t.dtype, t.shape) for t in entries}


def contents(folder):
    return {
        str(p.relative_to(folder)): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()
    }


@pytest.mark.parametrize(
    ("op", "soc", "count"),
    [
        ("Scale", "A5", 12),
        ("AddLora", "310P", 4),
        ("AmpUpdateScale", "A2", 3),
        ("SimThreadExponential", "A3", 12),
    ],
)
def test_each_golden_is_the_reference_of_its_inputs(tmp_path, op, soc, count):
    results = write_cases(op, soc, tmp_path)
    assert [result.status for result in results] == ["written"] * count
    for result in results:
        manifest = read_manifest(result.folder)
        inputs = tensors(result.folder, manifest.inputs)
        outputs = run(manifest.op, manifest.soc, inputs, manifest.attributes)
        goldens = tensors(result.folder, manifest.outputs)
        assert {k: v.tobytes() for k, v in outputs.items()} == {
            k: v.tobytes() for k, v in goldens.items()
        }


def test_the_sizes_are_those_that_trouble_kernels(tmp_path):
    results = write_cases("Scale", "ascend950", tmp_path, dtype="float16")
    shapes = {r.name.rpartition("_")[2]: read_manifest(r.folder).inputs[0].shape for r in results}
    assert (shapes["example"], shapes["smallest"]) == ((2, 3, 4), (1, 1, 1))
    assert shapes["tail"][-1] * 2 % 32 and math.prod(shapes["tail"]) * 2 % 32
    assert 2**20 <= math.prod(shapes["large"]) < 2**21


def test_files_are_named_as_in_the_vendors_samples(opspec):
    opspec(*ONE)
    opspec("cases", "--op=ApplyAdamW", "--soc=A5", "--dtype=fp32", "--size=M=2", "-o", "adam")
    names = [f"input/input_{name}.bin" for name in ("bias", "scale", "x")]
    assert sorted(contents(CASE)) == [*names, "manifest.json", "output/golden.bin"]
    [adam] = Path("adam").iterdir()
    assert read_manifest(adam).outputs[1][:3] == ("m", "output/golden_m.bin", "output/output_m.bin")


def test_the_same_seed_gives_the_same_bytes_even_from_a_random_reference(opspec, write):
    write("specs/own.yaml", SPEC)
    write(
        "specs/own.py", "import numpy\ndef own(x, _):\n    return numpy.random.rand(9).astype('f')"
    )
    for output, seed in (("a", 1), ("b", 1), ("c", 2)):
        opspec("cases", "--op=Own", "--soc=A5", "--only=*_example", "--seed", seed, "-o", output)
    assert contents("a") == contents("b")
    assert all(data != contents("c")[name] for name, data in contents("a").items())


def test_sizes_and_rows_out_of_reach_are_skipped_with_their_reason(opspec, write):
    write("specs/own.yaml", SPEC)
    write(
        "specs/own.py", "def own(x, axes):\n    assert x.size < 999\n    return x.sum(tuple(axes))"
    )
    result = opspec("cases", "--op=Own", "--soc=A5", "--input=axes=[0]", "-o", "out")
    assert result.exit_code == 0
    assert "skipped: own_1_float32_large\n  the op does not take these sizes" in result.stdout
    assert "skipped: own_2_int4_example\n  input `x` is int4" in result.stdout
    assert result.stdout.endswith("to out; 2 skipped.\n")
    assert read_manifest("out/own_1_float32_example").outputs[0].shape == (8,)


def test_a_reference_that_fails_on_the_example_fails_the_command(opspec, write):
    write("specs/own.yaml", SPEC)
    write("specs/own.py", "def own(x, axes):\n    print('noise')\n    raise KeyError('k')")
    result = opspec("cases", "--op=Own", "--soc=A5", "-o", "out", "--output-format=json")
    failed, _ = json.loads(result.stdout)
    assert (result.exit_code, failed["status"], Path("out").exists()) == (1, "failed", False)
    assert "own.py:3: the reference raised KeyError" in failed["message"]


def test_a_case_too_large_for_memory_is_refused_before_it_starts(opspec):
    result = opspec(*ONE, "--size=B=1000000000000")
    assert (result.exit_code, Path("out").exists()) == (1, False)
    assert "TiB of memory" in result.stdout


def test_writing_again_keeps_files_that_are_not_ours(opspec, write):
    opspec(*ONE)
    before = contents(CASE)
    theirs = {"notes.txt": b"mine", "output/output.bin": b"device"}
    for name, data in theirs.items():
        write(CASE / name, data)
    assert opspec(*ONE, "--seed=1").exit_code == 0
    after = contents(CASE)
    assert after.keys() == (before | theirs).keys() and theirs.items() <= after.items()
    assert after["output/golden.bin"] != before["output/golden.bin"]
    assert os.listdir("out") == [CASE.name]


@pytest.mark.parametrize("name", ["input/input_x.bin", "manifest.json"])
def test_a_folder_that_is_not_a_case_is_left_alone(opspec, write, name):
    write(CASE / name, "mine")
    result = opspec(*ONE)
    assert (result.exit_code, contents(CASE)) == (1, {name: b"mine"})
    assert "is in the way" in result.stdout


@pytest.mark.parametrize(
    ("error", "status"), [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt(), 130)]
)
def test_an_interrupted_case_leaves_the_old_one_whole(opspec, monkeypatch, error, status):
    def fail(file, array):
        file.write(np.zeros(1))
        raise error

    opspec(*ONE)
    before = contents("out")
    monkeypatch.setattr(folder_module, "write_raw", fail)
    assert opspec(*SCALE, "--seed=1").exit_code == status
    assert (contents("out"), os.listdir("out")) == (before, [CASE.name])


def test_the_manifest_has_the_attributes_as_they_were_passed(write, tmp_path):
    spec = write("own.yaml", SPEC + "attrs: [{name: dims, type: list_int, default: [-1]}]\n")
    write("own.py", "def own(x, _, dims):\n    dims[0] += x.ndim\n    return x")
    [result] = write_cases("Own", "A5", tmp_path, specs=spec, only=["*float32_example"])
    assert read_manifest(result.folder).attributes == {"dims": [-1]}
