import shutil
from pathlib import Path

import numpy as np
import pytest

from opspec.cases.api import write_cases
from opspec.cases.manifest import Tolerance
from opspec.comparison.api import compare
from opspec.errors import OpspecError, UsageError
from opspec.tensors.dtypes import numpy_dtype
from opspec.tensors.writing import write_tensors


@pytest.mark.parametrize(
    ("file", "actual"),
    [
        ("out/y.bin", "out"),
        ("out/y.npy", "out"),
        ("out/output.bin", "out"),
        ("out/output_0.bin", "out"),
        ("out/output_y.bin", "out"),
        ("out/output/output.bin", "out"),
        ("out/outputs.safetensors", "out"),
        ("out/golden/y.bin", "out"),
        ("out/a/y.bin", "out"),
        ("out/a.bin", "out"),
        ("out/anything.bin", "out/anything.bin"),
        ("a/output/y.bin", "a"),
        ("a/output/y.bin", "a/output"),
        ("a/y.bin", "a"),
    ],
)
def test_where_one_output_may_be(tmp_path, case, values, file, actual):
    y = values()
    folder = case("a", {"y": y}, {"x": values()})
    write_tensors(str(tmp_path / file), {"y": y})
    assert compare(folder, tmp_path / actual)
    write_tensors(str(tmp_path / file), {"y": -y})
    [output] = compare(folder, tmp_path / actual).outputs
    assert (output.actual_file, output.bad.total) == (str(tmp_path / file), y.size)


def test_several_outputs_by_name_number_or_bundle(tmp_path, case, write, values):
    goldens = {"y[0]": values(), "y[1]": values(), "n": np.int32([3])}
    folder = case("a", goldens)
    for file, array in zip(("y_0", "output_1", "n"), goldens.values(), strict=True):
        write(f"out/{file}.bin", array.tobytes())
    write_tensors(str(tmp_path / "bundled/output.npz"), goldens)
    for actual in ("out", "bundled", "bundled/output.npz"):
        assert compare(folder, tmp_path / actual)
    assert compare(folder / "manifest.json", goldens)


def test_an_outputs_own_name_beats_anothers_number(tmp_path, case, write, values):
    y = values()
    write("out/output_1.bin", y.tobytes())
    result = compare(case("a", {"output_1": y, "z": y}), tmp_path / "out")
    assert [output.name for output in result.failures] == ["z"]


def test_a_missing_output_lists_the_names_looked_for(tmp_path, case, write, values):
    y = values()
    write("out/result.bin", y.tobytes())
    report = str(compare(case("a", {"y": y}), tmp_path / "out"))
    for part in ("FAIL  a: y", "missing", "y.bin", "output_0.bin", "output.bin", "result.bin"):
        assert part in report
    assert "missing" in str(compare(tmp_path / "a", tmp_path / "nowhere"))


def test_two_candidates_are_ambiguous_unless_equal(tmp_path, case, write, values):
    y = values()
    folder = case("a", {"y": y})
    write("out/y.bin", y.tobytes())
    write("out/output.bin", y.tobytes())
    assert compare(folder, tmp_path / "out")
    write("out/output.bin", (-y).tobytes())
    assert "ambiguous" in str(compare(folder, tmp_path / "out"))


@pytest.mark.parametrize("top", ["a", "copy"])
@pytest.mark.parametrize("below", ["", "golden", "input", "golden/y.bin", "input/y.bin"])
def test_goldens_and_inputs_are_never_outputs(tmp_path, case, values, top, below):
    y = values()
    folder = case("a", {"y": y}, {"y": y})
    shutil.copytree(folder, tmp_path / "copy")
    [output] = compare(folder, tmp_path / top / below).outputs
    assert not output
    assert output.totals is None


def test_nor_through_a_link_or_a_copy_with_no_manifest(tmp_path, case, values):
    folder = case("a", {"y": values()}, {"x": values()})
    shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*.json"))
    assert not compare(folder, tmp_path / "copy")
    (folder / "y.bin").symlink_to(folder / "golden/y.bin")
    assert not compare(folder, folder)


def test_what_may_be_a_copy_of_the_golden_gets_a_note(tmp_path, case, values):
    folder = case("a", {"y": values()})
    shutil.copytree(folder / "golden", tmp_path / "out")
    assert "only a copy?" in str(compare(folder, tmp_path / "out"))


def test_a_cases_golden_file_is_typed_by_its_manifest(case, write, values):
    y = values()
    golden, output = case("a", {"y": y}) / "golden/y.bin", write("result.bin", y.tobytes())
    assert compare(golden, output).outputs[0][:6] == (None, "y", (), (), "float16", (5, 21))
    assert "expected first" in str(compare(output, golden, dtype="float16"))


def test_many_cases(tmp_path, case, write, values):
    y = values()
    for name in ("a", "b", "deep/c", "deep/broken"):
        case(f"cases/{name}", {"y": y})
    write("cases/deep/broken/manifest.json", "{")
    write("out/a/y.bin", y.tobytes())
    write("out/y.bin", y.tobytes())
    write("out/deep/c/output/y.bin", y.tobytes())
    (tmp_path / "cases/loop").symlink_to(tmp_path / "cases")
    result = compare(tmp_path / "cases", tmp_path / "out")
    verdicts = {output.case: output.passed for output in result.outputs}
    assert verdicts == {"a": True, "b": False, "deep/broken": False, "deep/c": True}
    assert str(result).endswith("2 of 4 outputs failed, in 2 of 4 cases.")
    with pytest.raises(UsageError, match="4 cases"):
        compare(tmp_path / "cases", tmp_path / "out/y.bin")


def test_no_case_or_no_output_is_not_a_pass(tmp_path, case):
    with pytest.raises(OpspecError, match="nothing was compared"):
        compare(tmp_path, tmp_path)
    assert "nothing was compared" in str(compare(case("a", {}), tmp_path))


def test_an_output_that_is_meant_to_be_empty_must_still_be_written(case, write):
    folder = case("a", {"y": np.empty((0, 4), np.float32)})
    assert not compare(folder, folder)
    write("a/y.bin", b"")
    assert compare(folder, folder)


def test_a_damaged_golden_fails(case, write, values):
    folder = case("a", {"y": values()})
    write("a/golden/y.bin", bytes(4))
    write("a/y.bin", bytes(4))
    assert "too short" in str(compare(folder, folder))


def test_a_cases_own_tolerance_is_for_close_alone(case, values):
    y = values("float32")
    folder = case("a", {"y": y}, tolerance=Tolerance(rtol=0.01))
    assert compare(folder, y * 1.002, standard="close")
    assert not compare(folder, y * 1.002, standard="close", rtol=0.001)
    assert not compare(folder, y * 1.002)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda y: b"", ["truncated: it has 0 bytes, but float16 [5, 21] takes 210"]),
        (lambda y: y.tobytes()[:-1], ["truncated"]),
        (lambda y: y.tobytes()[:192], ["truncated", "tail was not copied"]),
        (lambda y: y.tobytes() + bytes(14), ["oversized", "padded"]),
        (lambda y: y.astype(np.float32).tobytes(), ["oversized", "read as float32"]),
        (lambda y: bytes(420), ["oversized", "4 bytes for each element"]),
        (lambda y: y.astype(numpy_dtype("bfloat16")).tobytes(), ["read as bfloat16"]),
        (lambda y: (-y).tobytes(), ["the input `x`, unchanged"]),
        (lambda y: bytes(210), ["never written"]),
    ],
)
def test_faults_are_named(case, write, values, spoil, words):
    y = values()
    folder = case("a", {"y": y}, {"x": -y})
    result = compare(folder, write("y.bin", spoil(y)))
    assert not result
    assert all(word in str(result) for word in words)
    assert len(result.outputs[0].hints) <= 1


@pytest.mark.parametrize("other", [("float16", (5, 21)), ("int32", (3,))])
def test_swapped_outputs(tmp_path, case, write, values, other):
    m, v = values(), values(*other)
    write("out/m.bin", v.tobytes())
    write("out/v.bin", m.tobytes())
    first, second = compare(case("a", {"m": m, "v": v}), tmp_path / "out").failures
    assert first.hints == ("it matches the golden of `v`: are the outputs swapped?",)
    assert second.hints == ("it matches the golden of `m`: are the outputs swapped?",)


def test_no_hint_without_evidence(tmp_path, case, write, values):
    for name in "mv":
        write(f"out/{name}.bin", values().tobytes())
    result = compare(case("a", {"m": values(), "v": values()}, {"x": values()}), tmp_path / "out")
    assert [output.hints for output in result.failures] == [(), ()]


def test_a_case_that_lost_its_manifest_fails(tmp_path):
    cases = write_cases("Scale", "ascend950", tmp_path, only=["*_example"])
    for folder in (Path(case.folder) for case in cases):
        shutil.copy(folder / "output/golden.bin", folder / "output/output.bin")
    assert compare(tmp_path, tmp_path)
    (folder / "manifest.json").unlink()
    [failure] = compare(tmp_path, tmp_path).failures
    assert (failure.case, "no manifest.json" in failure.faults[0]) == (folder.name, True)
