import json
import re
import shlex
import shutil
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from conformance import Places
from conformance.checks import vectors

ROOT = Path(__file__).parents[2]
SCALE = ("run", "--op", "Scale", "--soc", "ascend950")
X = np.arange(6, dtype=np.float16).reshape(2, 3)
DOUBLED = [[0, 2, 4], [6, 8, 10]]


def test_the_report_shows_the_row_and_the_outputs(opspec):
    result = opspec(*SCALE, "--input", "x=[[1, -2], [inf, 4]]", "--input", "scale=[2, 0.5]")
    assert result.stdout == (
        "Scale on ascend950, row 2 of 3\n\n"
        "input  shape   dtype\nx      [2, 2]  float32\nscale  [2]     float32\n\n"
        "attribute        value\naxis             1\nnum_axes         1\nscale_from_blob  true\n\n"
        "output  shape   dtype    min  max  mean  inf  NaN\n"
        "y       [2, 2]  float32  -1   2    1     1    0\n"
    )


def test_nan_is_pointed_out_with_its_reason(opspec):
    values = {"var": 1, "m": 0, "v": 0, "grad": 1, "beta1_power": 1, "beta2_power": 1, "lr": 0.1}
    values |= {"weight_decay": 0, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8}
    inputs = [f"--input={name}={value}" for name, value in values.items()]
    result = opspec("run", "--op=ApplyAdamW", "--soc=ascend950", "--dtype=bf16", *inputs)
    assert result.exit_code == 0
    assert re.search("holds NaN, in 1 element of `var`\nnote: .*bfloat16", result.stdout)


@pytest.mark.parametrize(
    "arguments",
    [
        "--inputs all.safetensors",
        "--inputs all.npz",
        "--inputs x.npz --input scale=2,2,2",
        "--input x=x.npy --input scale=all.npz",
        "--input x=x.npy --input scale=2 --shape scale=3",
        "--input x=x.bin --input scale=[2,2,2] --dtype float16 --shape 2x3",
        "--input x=x.bin --inputs all.npz --shape x=[2,3]",
    ],
)
def test_inputs_come_from_any_kind_of_file(opspec, arguments):
    tensors = {"x": X, "scale": np.full(3, 2, np.float16)}
    save_file(tensors, "all.safetensors")
    np.savez("all.npz", **tensors)
    np.savez_compressed("x.npz", x=X)
    np.save("x.npy", np.asfortranarray(X))
    X.tofile("x.bin")
    assert opspec(*SCALE, *arguments.split(), "-o", "y.npy").exit_code == 0
    assert (np.load("y.npy").dtype, np.load("y.npy").tolist()) == (np.float16, DOUBLED)


def test_bfloat16_that_numpy_saved_is_read_once_named(opspec):
    np.save("x.npy", X.astype(ml_dtypes.bfloat16))
    call = (*SCALE, "--input=x=x.npy", "--input=scale=2,2,2", "-o", "y.safetensors")
    assert "--dtype" in opspec(*call).stderr
    assert opspec(*call, "--dtype=bfloat16").exit_code == 0
    assert load_file("y.safetensors")["y"].tolist() == DOUBLED


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--input x=x.bin --input scale=1 --shape 2,3", 1, "could be float16, float32 or bfloat16"),
        ("--input x=x.bin --input scale=1 --dtype fp16", 1, "does not state the shape"),
        ("--input x=x.bin --input scale=1 --dtype fp32 --shape 2,3", 1, "x.bin is too short"),
        ("--input x=x.npy --input scale=1 --dtype x=fp32", 1, "is float16, not the float32"),
        ("--input x=x.npy --input scale=1 --shape x=6", 1, "reshapes no array"),
        ("--input x=absent.npy --input scale=1", 1, "neither a file nor a value"),
        ("--input x=x.npy --input scale=1,1,1 -o ./x.npy", 1, "is an input of this call"),
        ("--input x=1 --input x=2", 2, "names `x` twice"),
        ("--inputs x.npy", 1, "does not hold tensors by name"),
        ("--dtype bfloat16 -o y.npz", 1, "would load back as nameless bytes"),
        ("-o y.txt", 2, "cannot tell a format"),
        ("--attr axis", 2, "NAME=VALUE"),
        ("--attr axis=1+1", 1, "cannot be `1+1`"),
        ("--shape 2,-3", 2, "not a size"),
        ("--seed -1", 2, "the seed cannot be `-1`"),
    ],
)
def test_a_bad_command_says_why_and_writes_nothing(opspec, tmp_path, arguments, status, message):
    np.save("x.npy", X)
    X.tofile("x.bin")
    result = opspec(*SCALE, *arguments.split())
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["x.bin", "x.npy"]
    assert np.load("x.npy").tolist() == X.tolist()


def test_tensor_lists_are_numbered(opspec, own_op):
    own_op(
        "types: {T: [int8, int32]}\ninputs: [{name: x, dtype: T, dynamic: true}]\n"
        "outputs: [{name: x, dtype: T, dynamic: true}]",
        "def own(x):\n    return x[::-1]",
    )
    own = ("run", "--op=Own", "--soc=ascend950")
    opspec(*own, "--input=x=[1,2]", "--input=x=3", "--dtype=int32", "-o", "once.npz")
    opspec(*own, "--inputs=once.npz", "-o", "twice.npz")
    assert {k: v.tolist() for k, v in np.load("twice.npz").items()} == {"x[0]": [1, 2], "x[1]": [3]}
    report = json.loads(opspec(*own, "--shape=x[0]=5", "--output-format=json").stdout)
    assert [tensor["shape"] for tensor in report["outputs"]] == [[5]]
    assert "without a gap" in opspec(*own, "--input=x[1]=3").stderr


def test_dtype_picks_an_output(opspec, own_op):
    own_op(
        "types: {I: [int32, int64]}\ninputs: [{name: x, dtype: float32}]\n"
        "outputs: [{name: y, dtype: I}]",
        "def own(x, output_dtypes):\n    return x.argmax().astype(output_dtypes[0])",
    )
    own = ("run", "--op=Own", "--soc=ascend950", "--input=x=[1,5,2]", "-o", "y.npy")
    assert "--dtype y=int32" in opspec(*own).stderr
    opspec(*own, "--dtype=y=int64")
    assert (np.load("y.npy").dtype, np.load("y.npy")) == (np.int64, 1)


@pytest.mark.parametrize("page", ["examples/own_op/README.md", "docs/run.md", "docs/cases.md"])
def test_the_documented_commands_work_as_typed(opspec, page):
    shutil.copytree(ROOT / "examples/own_op", "examples/own_op")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    commands = [shlex.split(line, comments=True) for line in "".join(blocks).splitlines()]
    assert commands
    for _, *arguments in commands:
        result = opspec(*arguments)
        assert result.exit_code == 0, result.output


def test_the_example_op_computes_its_formula(opspec):
    own = ("run", "--specs", ROOT / "examples/own_op", "--op=RowRmsNorm", "--soc=ascend950")
    opspec(*own, "--input=x=[[2,-2]]", "--input=gamma=[1,3]", "--attr=epsilon=0", "-o", "out.npz")
    assert {k: v.tolist() for k, v in np.load("out.npz").items()} == {
        "y": [[1, -3]],
        "rstd": [[0.5]],
    }


def test_the_vectors_pass(shared, tmp_path):
    outcomes = list(vectors.check(Places(tmp_path, shared, tmp_path, 0)))
    assert [(outcome.figure, outcome.details) for outcome in outcomes] == [("147 of 147", ())] * 2
