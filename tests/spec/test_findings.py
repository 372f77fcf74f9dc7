import json

import pytest

GOOD = """\
opspec: 1
op: Gather
socs: [ascend910b, ascend950]
types:
  T: [float16, float32]
  I: [int32, int64]
inputs:
  - {name: x, dtype: T}
  - {name: indices, dtype: I}
outputs:
  - {name: y, dtype: T}
attrs:
  - {name: axis, type: int, default: 0}
  - {name: scale, type: float, default: 1e-3}
overrides:
  - socs: [ascend950]
    inputs: [{name: x, format: NCHW}]
reference: my_ops.gather:gather
example:
  sizes: {N: 8}
  inputs: {x: [N], indices: {shape: [2], values: [0, 1]}}
  attrs: {axis: 0}
"""
FILL = "{dtype: float16, type: int8, value: 1}"
TYPES = "types:\n  T: [float16, float32]\n  I: [int32, int64]\n"

# (old text, new text, rule, the text that the finding starts at, a word of the advice)
MISTAKES = [
    ("[float16,", "[flaot16,", "unknown-dtype", "flaot16", "`float16`"),
    ("[float16,", "[fp16,", "unknown-dtype", "fp16", "`float16`"),
    ("[float16,", "[DT_BF16,", "unknown-dtype", "DT_BF16", "`bfloat16`"),
    ("[float16,", "[NHWC,", "unknown-dtype", "NHWC", "explain"),
    ("[float16,", "[variant,", "unknown-dtype", "variant", "explain"),
    ("y, dtype: T", "y, dtype: DT_INT8", "unknown-dtype", "DT_INT8", "`int8`"),
    ("y, dtype: T", "y, dtype: [int8]", "unknown-dtype", "[int8]", "variable"),
    ("y, dtype: T", "y, dtype: ND", "unknown-dtype", "ND", "explain"),
    ("inputs:\n", "order: {a: [b]}\ninputs:\n", "invalid-value", "{a:", "list"),
    ("example:", "[a]: {b: !c d}\nexample:", "invalid-yaml", "[a]", "name"),
    ("format: NCHW", "format: NZ", "unknown-format", "NZ", "FRACTAL_NZ"),
    ("format: NCHW", "format: I", "invalid-value", "I}]", "formats"),
    ("[ascend910b,", "[kirinx9030,", "unknown-soc", "kirinx9030", "`kirin9030`"),
    ("[ascend910b,", "[Ascend910B3,", "unknown-soc", "Ascend910B3", "`ascend910b`"),
    ("[ascend910b,", "[Ascend910B,", "unknown-soc", "Ascend910B", "`ascend910`"),
    (", ascend950]", ", ascend95O]", "unknown-soc", "ascend95O", "extra-socs"),
    ("[ascend910b,", "[ascend950,", "duplicate-name", "ascend950]\ntypes", "remove"),
    ("dtype: I}", "dtype: J}", "unknown-variable", "J}", "T or I"),
    ("dtype: I}", "dtype: T}", "unused-variable", "I: [", "remove"),
    ("[int32, int64]", "[]", "empty-variable", "[]", "at least one"),
    (" [int32, int64]", "", "empty-variable", "I:\n", "at least one"),
    ("inputs:\n", "order: [K]\ninputs:\n", "unknown-variable", "K]", "order"),
    ("name: indices", "name: x", "duplicate-name", "x, dtype: I", "rename"),
    ("name: scale", "name: axis", "duplicate-name", "axis, type: float", "rename"),
    ("default: 0}", "default: 1.0}", "invalid-default", "1.0", "whole number"),
    ("default: 0}", "default: true}", "invalid-default", "true", "whole number"),
    ("default: 0}", "default: DT_INT8}", "invalid-default", "DT_INT8", "`int8`"),
    ("default: 0}", f"default: {2**63}}}", "invalid-default", str(2**63), "between"),
    ("1e-3", "1e39", "invalid-default", "1e39", "largest"),
    ("1e-3", "1e-50", "invalid-default", "1e-50", "smallest"),
    ("type: float", "type: str", "invalid-default", "1e-3", '"1e-3"'),
    ("type: float", "type: list_float", "invalid-default", "1e-3", "[1e-3]"),
    ("type: int,", "type: Int,", "invalid-value", "Int,", "`int`"),
    ("float, default: 1e-3", 'str, default: "a\\nb"', "invalid-text", "scale", "one line"),
    ("- socs: [ascend950]", "- socs: [kirinx90]", "unknown-name", "kirinx90", "add `kirinx90`"),
    ("[{name: x, format", "[{name: xx, format", "unknown-name", "xx", "`x`"),
    (
        "inputs: [{name: x, format: NCHW}]",
        "types: {T: int8}",
        "unknown-variable",
        "types: {",
        "whole",
    ),
    (
        "reference:",
        "  - {socs: [ascend950], inputs: [{name: x, format: NHWC}]}\nreference:",
        "conflicting-overrides",
        "format: NHWC",
        "remove",
    ),
    ("gather:gather", "gather.gather", "invalid-reference", "my_ops", "my_ops.gather:gather"),
    ("y, dtype: T", "y, dtype: T, dtype: I", "duplicate-key", "dtype: I}\nattrs", "merge"),
    ("y, dtype: T", "y, dtypes: T", "unknown-key", "dtypes", "`dtype`"),
    ("y, dtype: T", "y, dtype:T", "unknown-key", "dtype:T", "space"),
    ("inputs:\n", "input:\n", "unknown-key", "input:\n", "`inputs`"),
    ("socs: [ascend910b", "soc: [ascend910b", "unknown-key", "soc:", "`socs`"),
    ("types:", "typse:", "unknown-key", "typse", "`types`"),
    ("y, dtype: T", "y", "missing-key", "{name: y}", "add"),
    ("op: Gather\n", "", "missing-key", "opspec", "op type"),
    ("y, dtype: T", "y, dtype: T, optional: yes", "invalid-value", "yes", "`true`"),
    (
        "y, dtype: T",
        "y, dtype: T, optional: true, dynamic: true",
        "invalid-value",
        "dynamic",
        "one",
    ),
    ("y, dtype: T", "y, dtype: T, contiguous: .nan", "invalid-value", ".nan", "auto"),
    ("y, dtype: T", f"y, dtype: T, init_value: [{FILL}]", "invalid-value", "[{dtype", "float32"),
    ("op: Gather", "op: ../Gather", "invalid-value", "../", "letters"),
    ("opspec: 1", "opspec: 2", "unsupported-version", "2", "upgrade"),
    ("reference:", "extra: {opFile: a}\nreference:", "invalid-setting", "opFile", "opFile.value"),
    ("reference:", "extra: {input0.dtype: a}\nreference:", "invalid-setting", "input0", "tensor"),
    ("x: [N]", "x: [M]", "unknown-name", "M]", "sizes"),
    ("{axis: 0}", "{axes: 0}", "unknown-name", "axes", "`axis`"),
    (
        TYPES,
        "types:\n  - {T: int8, I: int32}\n  - {T: bool}\n",
        "unknown-variable",
        "{T: bool",
        "I:",
    ),
    (TYPES, "types: {columns: [T, I], rows: [[int8]]}\n", "invalid-value", "[int8]", "T and I"),
    ("op: Gather", "op： Gather", "invalid-yaml", "socs", "fullwidth colon"),
    ("  I: [", "\tI: [", "invalid-yaml", "\tI", "spaces"),
    ("op: Gather", "op: !!python/name:os.system Gather", "invalid-yaml", "!!", "tag"),
    ("example:", "---\nexample:", "invalid-yaml", "---", "own file"),
    ("op: Gather", "op: Gather\x07", "invalid-yaml", "\x07", "remove"),
]


@pytest.fixture
def findings(opspec, write):
    def validate(content):
        result = opspec("validate", write("op.yaml", content), "--output-format", "json")
        found = json.loads(result.stdout)
        assert result.exit_code == any(finding["severity"] == "error" for finding in found)
        return found

    return validate


@pytest.mark.parametrize(("old", "new", "rule", "at", "advice"), MISTAKES)
def test_one_mistake_gives_one_finding_at_its_place(findings, old, new, rule, at, advice):
    assert old in GOOD
    text = GOOD.replace(old, new, 1)
    (finding,) = findings(text)
    assert finding["rule"] == rule
    rest = "\n".join(text.split("\n")[finding["line"] - 1 :])[finding["column"] - 1 :]
    assert rest.startswith(at)
    assert advice in finding["help"]


def test_unrelated_mistakes_are_all_reported_in_one_go(findings):
    text = (
        GOOD.replace("[ascend910b,", "[kirinx9030,")
        .replace("[float16,", "[fp16,")
        .replace("dtype: I}", "dtype: T, optinal: true}")
        .replace("default: 0}", "default: x}")
        .replace("- socs: [ascend950]", "- socs: [ascend950, ascend310p]")
        .replace("[{name: x,", "[{name: z,")
    )
    assert [finding["rule"] for finding in findings(text)] == [
        "unknown-soc",
        "unknown-dtype",
        "unused-variable",
        "unknown-key",
        "invalid-default",
        "unknown-name",
        "unknown-name",
    ]


def test_a_repeated_row_is_a_note_at_the_repeat(findings):
    (finding,) = findings(GOOD.replace("[int32, int64]", "[int32, int64, int32]"))
    assert (finding["rule"], finding["severity"]) == ("duplicate-row", "note")
    assert (finding["line"], finding["column"]) == (6, 21)


@pytest.mark.parametrize(
    "content",
    [
        GOOD.encode(),
        b"\xef\xbb\xbf" + GOOD.replace("\n", " \r\n").encode(),
        f"# 算子的说明\n\n{GOOD}\n\n".encode(),
        f"# 算子的说明\n{GOOD}".encode("gbk"),
    ],
)
def test_files_as_people_save_them_are_clean(findings, content):
    assert findings(content) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD.encode("utf-16"), "UTF-16"),
        (f"{GOOD}summary: 算子的说明\n".encode("gbk"), "UTF-8"),
        (b"", "empty"),
        (b"- a\n", "mapping"),
        (b"a: &a " + b"x" * 10**6 + b"\nb: [" + b"*a, " * 100 + b"]", "aliases"),
        (b"opspec: 1\nop: " + b"[" * 100_000, "nest"),
        (b"opspec: 1\nop: &a [*a]\n", "alias"),
        (
            b"a0: &a0 [x, x]\n"
            + b"".join(b"a%d: &a%d [%s]\n" % (i + 1, i + 1, b"*a%d, " % i * 9) for i in range(12)),
            "alias",
        ),
        (GOOD.replace("[int32, int64]", str(["int8"] * 10_001)).encode(), "20,002 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_names_the_cause(findings, content, cause):
    (finding,) = findings(content)
    assert cause in finding["message"]


def test_reading_stops_in_a_file_of_nothing_but_faults(findings):
    found = findings(GOOD + "".join(f"key{number}: 1\n" for number in range(5000)))
    assert [finding["rule"] for finding in found].count("spec-too-large") == 1
    assert len(found) == 501


def test_the_full_report_underlines_the_word_and_shows_the_repair(opspec, write):
    write("op.yaml", GOOD.replace("{name: y, dtype: T}", '{comment: "输出", name: y, dtype: fp16}'))
    assert opspec("validate", "op.yaml").stdout.startswith(
        """\
error[unknown-dtype]: `fp16` is not a dtype
  --> op.yaml:11:37
   |
11 |   - {comment: "输出", name: y, dtype: fp16}
   |                                       ^^^^ in output `y` of Gather
help: did you mean `float16`?
   |
11 |   - {comment: "输出", name: y, dtype: float16}
   |                                       ~~~~~~~
"""
    )


def test_a_specs_text_cannot_drive_the_terminal(opspec, write):
    write("op.yaml", GOOD.replace("[float16,", '["\\e[2J",'))
    output = opspec("validate", "op.yaml").stdout
    assert "[2J" in output
    assert "\x1b" not in output
