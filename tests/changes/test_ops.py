"""What each edit of one op means."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from opspec.changes.api import diff

X, BIAS = "{name: x}", "{name: bias, optional: true}"
AXIS, EPS = "{name: axis, type: int}", "{name: eps, type: float, default: 1e-6}"
MODE = "{name: mode, type: int, default: 0}"


def items(*parts):
    return f"[{', '.join(parts)}]"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"types": "{T: [float32, float16, float32]}"}, []),
        ({"socs": "[ascend950, ascend910b]", "summary": "Adds."}, []),
        ({"attrs": items(AXIS, EPS.replace("1e-6", "0.000001"))}, []),
        ({"overrides": "[{socs: [ascend950], types: {T: [float32, float16]}}]"}, []),
        ({"op": "ADD"}, ["renamed-op"]),
        ({"op": "Sum"}, ["renamed-op"]),
        ({"socs": "[ascend950]"}, ["removed-soc"]),
        ({"socs": "[ascend910b, ascend950, ascend310p]"}, ["added-soc"]),
        ({"types": "{T: [float16]}"}, ["removed-rows"]),
        ({"types": "{T: [int8, float16, float32]}"}, ["added-rows"]),
        ({"outputs": "[{name: y, format: NCHW}]"}, ["added-rows", "removed-rows"]),
        ({"inputs": items(X)}, ["removed-parameter"]),
        ({"inputs": items(BIAS, X)}, ["moved-parameter"]),
        ({"inputs": items(X, "{name: z, optional: true}", BIAS)}, ["moved-parameter"]),
        ({"inputs": items(X, BIAS, "{name: z}")}, ["added-required-parameter"]),
        ({"inputs": items(X, BIAS, "{name: z, dynamic: true}")}, ["added-required-parameter"]),
        ({"outputs": "[{name: y}, {name: z, optional: true}]"}, ["added-required-parameter"]),
        (
            {"inputs": items(X, BIAS, "{name: z, dtype: int8, optional: true}")},
            ["added-optional-parameter"],
        ),
        ({"inputs": items(X, "{name: bias}")}, ["parameter-made-required"]),
        ({"inputs": items("{name: x, optional: true}", BIAS)}, ["parameter-made-optional"]),
        ({"inputs": items(X, "{name: bias, dynamic: true}")}, ["changed-dynamic"]),
        ({"inputs": items("{name: self}", BIAS)}, ["renamed-parameter"]),
        ({"inputs": items("{name: x, contiguous: auto}", BIAS)}, ["changed-setting"]),
        ({"attrs": items(EPS)}, ["removed-parameter"]),
        ({"attrs": items(EPS, AXIS)}, ["moved-parameter"]),
        ({"attrs": items(AXIS.replace("axis", "dim"), EPS)}, ["renamed-parameter"]),
        ({"attrs": items(AXIS.replace("int", "list_int"), EPS)}, ["changed-attr-type"]),
        ({"attrs": items(AXIS, EPS.replace("1e-6", "1e-5"))}, ["changed-default"]),
        ({"attrs": items(AXIS, "{name: eps, type: float}")}, ["parameter-made-required"]),
        ({"attrs": items("{name: axis, type: int, default: 3}", EPS)}, ["parameter-made-optional"]),
        ({"flags": "{dynamic_format: false}"}, ["changed-setting"]),
        ({"extra": "{opFile.value: add_apt}"}, ["changed-setting"]),
    ],
    ids=str,
)
def test_edit(spec, rules, edit, expected):
    assert rules(spec("old.yaml"), spec("new.yaml", **edit)) == expected


def test_a_row_can_go_while_every_tensor_keeps_its_dtypes(spec, changes):
    shape = {"socs": "[ascend950]", "outputs": "[{name: y, dtype: I}]"}
    old = spec("old.yaml", types="{T: [float16, float32], I: [int32, int64]}", **shape)
    new = spec("new.yaml", types="[{T: float16, I: int64}, {T: float32, I: int32}]", **shape)
    [finding] = changes(old, new)
    assert finding["message"] == (
        "Add loses 2 rows on ascend950: (x/bias, y) = (float16, int32) and (float32, int64)"
    )
    assert (finding["op"], finding["soc"], finding["path"]) == ("Add", "ascend950", str(new))
    assert finding["related"][0]["path"] == str(old)


def test_rows_are_compared_for_each_soc(spec, changes):
    new = spec("new.yaml", overrides="[{socs: [ascend910b], types: {T: [float16]}}]")
    assert [finding["soc"] for finding in changes(spec("old.yaml"), new)] == ["ascend910b"]


def test_a_change_on_every_soc_is_one_finding(spec, changes):
    [finding] = changes(spec("old.yaml"), spec("new.yaml", inputs=items(X)))
    assert (finding["message"], finding["soc"]) == ("input `bias` of Add is gone", None)


def test_a_soc_may_take_its_new_name_but_not_its_old_one(spec, rules):
    former, current = spec("a.yaml", socs="[ascend910_95]"), spec("b.yaml", socs="[ascend950]")
    assert rules(former, current) == ["added-soc"]
    assert "removed-soc" in rules(current, former)
    assert "removed-rows" in rules(former, spec("c.yaml", socs="[ascend950]", types="{T: [int8]}"))


@pytest.mark.parametrize(
    ("mode", "old_attrs", "added", "severity"),
    [
        ("aclnn", [], MODE, "warning"),
        ("aclnn", [], MODE.replace("}", ", version: 2}"), "note"),
        (
            "aclnn",
            ["{name: k, type: int, default: 0, version: 2}"],
            MODE.replace("}", ", version: 2}"),
            "warning",
        ),
        ("aclnn_exclude", [], MODE, "note"),
        ("aclnn_inner", [], MODE, "note"),
        ("${MODE}", [], MODE, "note"),
    ],
)
def test_an_optional_attribute_and_aclnn(spec, write, changes, mode, old_attrs, added, severity):
    for side in ("old", "new"):
        write(f"{side}/op_host/CMakeLists.txt", f"add_modules_sources(OPTYPE add ACLNNTYPE {mode})")
    spec("old/add.yaml", attrs=items(AXIS, *old_attrs))
    spec("new/add.yaml", attrs=items(AXIS, *old_attrs, added))
    [finding] = changes("old", "new")
    assert finding["severity"] == severity
    assert ("no ACLNNTYPE" in (finding["help"] or "")) == (mode == "${MODE}")


def test_warnings_fail_under_strict_and_levels_apply(opspec, spec, write):
    sides = spec("old.yaml"), spec("new.yaml", inputs=items("{name: self}", BIAS))
    assert opspec("diff", *sides).exit_code == 0
    assert opspec("diff", "--strict", *sides).exit_code == 1
    write("opspec.toml", '[rules]\nrenamed-parameter = "error"')
    assert opspec("diff", *sides).exit_code == 1


def test_markdown_keeps_a_users_text_as_text(opspec, spec):
    attr = "[{name: mode, type: str, default: '%s'}]"
    old, new = spec("old.yaml", attrs=attr % "a"), spec("new.yaml", attrs=attr % "<b>*[x](y)`")
    lines = opspec("diff", old, new, "--output-format", "markdown").stdout.splitlines()
    assert lines[:3] == ["### Operators: 1 breaking change", "", "#### Breaking"]
    assert r'`mode` of Add changes its default from "a" to "\<b\>\*\[x\](y)\`"' in lines[4]


DTYPES = st.sampled_from(["float16", "float32", "int8"])
ROWS = st.lists(st.tuples(DTYPES, DTYPES), min_size=1, max_size=6)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ROWS, ROWS)
def test_it_breaks_exactly_when_a_row_is_lost(spec, old, new):
    def side(name, rows):
        types = items(*(f"{{T: {x}, Y: {y}}}" for x, y in rows))
        return spec(name, types=types, outputs="[{name: y, dtype: Y}]")

    result = diff(side("old.yaml", old), side("new.yaml", new))
    assert result.ok == (set(old) <= set(new))
    assert bool(result.findings) == (set(old) != set(new))
