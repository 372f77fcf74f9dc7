import json

import pytest

import opspec as api
from opspec.errors import UsageError
from opspec.facts.socs import resolve_soc
from tests.sample_ops import cpp, spec


@pytest.mark.parametrize(
    ("given", "table"),
    [
        ("ascend910b", "ascend910b"),
        ("Ascend910B3", "ascend910b"),
        ("ascend910b4-1", "ascend910b"),
        ("Ascend910ProB", "ascend910"),
        ("Ascend950PR_9599", "ascend950"),
        ("Ascend910_9599", "ascend950"),
        ("ascend910_95", "ascend910_95"),
        ("Ascend910_95", "ascend950"),
        ("mc62cm12a", "mc62"),
        ("KirinX90", "kirinx90"),
    ],
)
def test_a_soc_by_any_of_its_names(given, table):
    assert resolve_soc(given) == table


@pytest.mark.parametrize("given", ["Ascend910B", "ASCEND910B", "910b"])
def test_the_chip_910b_is_never_taken_for_the_soc(given):
    with pytest.raises(UsageError, match=r"`ascend910`.*`ascend910b`"):
        resolve_soc(given)


def test_a_prefix_is_not_a_soc():
    with pytest.raises(UsageError, match="extra-socs"):
        resolve_soc("Ascend910B9")


def test_the_users_specs_come_before_those_that_ship(opspec, write):
    assert list(api.find_op("Scale").targets) == ["ascend950"]
    write("specs/mine.yaml", spec("Scale", "kirinx90"))
    assert list(api.find_op("Scale").targets) == ["kirinx90"]
    assert list(api.find_op("AddLora").targets) == ["ascend910b", "ascend310p"]
    write("specs/mine.yaml", spec("Scale", "ascend310p, ascend910"))
    assert list(api.find_op("Scale").targets) == ["ascend310p", "ascend910"]
    write("other/op_host/a.cpp", cpp("Scale"))
    assert list(api.find_op("Scale", "other").targets) == ["ascend910b"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", spec("Scale", dtypes="fp16")),
        ("a.yaml", "opspec: 1\n["),
        ("scale.yaml", "{"),
        ("scale.yaml", spec("Ｓｃａｌｅ")),
    ],
)
def test_a_broken_spec_is_no_reason_to_look_further(opspec, write, name, content):
    write(f"specs/{name}", content)
    result = opspec("show", "Scale")
    assert (result.exit_code, f"specs/{name}" in result.stderr) == (1, True)


def test_an_op_that_ships_does_not_stand_in_for_one_in_another_letter_case(opspec, write):
    write("specs/mine.yaml", spec("SCALE"))
    result = opspec("show", "Scale")
    assert (result.exit_code, "did you mean SCALE?" in result.stderr) == (1, True)
    assert "did you mean AddLora?" in opspec("show", "addlora").stderr


def test_show_gives_the_matrix_and_an_ops_rows(opspec, write):
    write("specs/a.yaml", spec("Add", "ascend910b, ascend950", "float16, int8"))
    write("specs/b.yaml", spec("Sub"))
    assert [line.split() for line in opspec("show").stdout.splitlines()] == [
        ["op", "ascend910b", "ascend950"],
        ["Add", "2", "rows", "2", "rows"],
        ["Sub", "1", "row", "-"],
    ]
    assert "2    int8" in opspec("show", "Add", "--soc", "Ascend910B3").stdout
    (data,) = json.loads(opspec("show", "Add", "--output-format", "json").stdout)
    assert data["socs"]["ascend950"]["inputs"][0]["dtypes"] == ["float16", "int8"]
    assert "it is defined for ascend910b" in opspec("show", "Sub", "--soc", "A5").stderr
    assert "did you mean AddLora?" in opspec("show", "add_lora").stderr
