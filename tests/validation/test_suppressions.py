import json

import pytest

ROWS_TWICE = "[float16, float16]"


@pytest.mark.parametrize(
    "where",
    [
        {"dtypes": "[flaot16]  # opspec: ignore[unknown-dtype] 原因"},
        {"dtypes": "[flaot16]  #opspec:ignore [ unknown-dtype ]\r"},
        {"dtypes": "[flaot16]", "before": "  # opspec: ignore[unknown-dtype]\n\n  # why\n"},
    ],
)
def test_a_comment_on_the_line_or_above(opspec, spec, where):
    spec("a.yaml", **where)
    result = opspec("validate", "--strict")
    assert result.exit_code == 0
    assert "Not shown: 1 finding suppressed by a comment." in result.stdout


@pytest.mark.parametrize("comment", ["// %s", "/* %s */", "// old chip // %s"])
def test_the_same_form_in_cpp(definition, rules, comment):
    definition("a.cpp", soc="ascend1", tail=" " + comment % "opspec: ignore[unknown-soc]")
    assert rules() == []


def test_only_the_named_rule_and_line(spec, rules):
    spec("a.yaml", socs="[ascend950] # opspec: ignore[duplicate-row]", dtypes=ROWS_TWICE)
    assert rules() == ["unused-suppression", "duplicate-row"]


def test_a_comment_in_the_definition_silences_a_json_companion(opspec, definition, write, rules):
    source = definition("add/op_host/add_def.cpp")
    write("add/op_host/config/ascend910b/add_binary.json", '{"op_type": "Add", "op_list": []}')
    [finding] = json.loads(opspec("validate", "--output-format", "json").stdout)
    lines = source.read_text().split("\n")
    lines[finding["related"][0]["line"] - 1] += f" // opspec: ignore[{finding['rule']}]"
    source.write_text("\n".join(lines))
    assert rules() == []


@pytest.mark.parametrize(
    "comment",
    [
        "opspec: ignore",
        "opspec: ignore[]",
        "opspec: ignore duplicate-row",
        "opspec: ignroe[duplicate-row]",
        "opspec: disable=duplicate-row",
        "opspec-ignore[duplicate-row]",
        "opspec：ignore[duplicate-row]",
        "opspec: ignore[duplicate-rows]",
        "opspec: ignore[removed-op]",
    ],
)
def test_a_near_miss_is_reported_and_silences_nothing(spec, rules, comment):
    spec("a.yaml", dtypes=f"{ROWS_TWICE} # {comment}")
    assert sorted(rules()) == ["duplicate-row", "invalid-suppression"]


@pytest.mark.parametrize(
    "line", ["# opspec: 1", "# opspec generated this", "# opspec ignores this comment"]
)
def test_other_comments_are_left_alone(spec, rules, line):
    spec("a.yaml", before=line + "\n")
    assert rules() == []


def test_a_string_is_no_comment(definition, rules):
    definition("a.cpp", head='const char* text = "// opspec: ignore[unknown-soc]";')
    assert rules() == []


def test_a_comment_is_not_called_unused_when_its_rule_could_not_run(spec, rules):
    spec("a.yaml", dtypes="[flaot16] # opspec: ignore[duplicate-row]")
    assert rules() == ["unknown-dtype"]


def test_a_duplicate_op_is_judged_by_a_whole_run_only(spec, rules):
    twin = spec("a/a.yaml")
    spec("b/b.yaml", op="Add # opspec: ignore[duplicate-op]")
    assert rules() == rules("b") == []
    twin.unlink()
    assert rules() == ["unused-suppression"]
