import csv
import io
import math
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec import OpspecError, write_cases
from opspec.cases.manifest import Tolerance, read_manifest
from opspec.runner.literals import literal

ROW = {
    "testcase_name": "first",
    "op_name": "scale",
    "input_shapes": "((20, 3), (3,), None)",
    "input_dtypes": "('float32', 'fp32', None)",
    "input_formats": "('ND',)",
    "output_shapes": "((20, 3),)",
    "output_dtypes": "('float32',)",
    "attributes": "{'axis': -1, 'scale': [1, 2, 3]}",
    "input_data_ranges": "((5, 6, -0, nan), (None, None))",
    "precision_tolerances": "((0.01, 0.02),)",
    "absolute_precision": "1.00E-08",
    "is_enabled": "TRUE",
    "soc_series": "",
    "remark": "备注, on\ntwo lines",
}


def table(*changes, **dialect):
    writer = csv.DictWriter(text := io.StringIO(), ROW, lineterminator="\n", **dialect)
    writer.writeheader()
    writer.writerows(ROW | change for change in changes)
    return text.getvalue()


@pytest.fixture
def cases(write, tmp_path):
    def from_file(content, op="Scale", **options):
        file = write("cases.csv", content)
        return write_cases(op, "ascend950", tmp_path / "out", case_file=file, **options)

    return from_file


def test_a_row_gives_shapes_values_ranges_and_tolerances(cases):
    [result] = cases(table({}))
    manifest = read_manifest(result.folder)
    x, scale = (np.fromfile(os.path.join(result.folder, t.file), "f") for t in manifest.inputs)
    assert (manifest.name, manifest.attributes["axis"], scale.tolist()) == ("first", -1, [1, 2, 3])
    assert np.isnan(x).sum() == np.signbit(x[x == 0]).sum() == 1
    assert (x[x > 0].size, x[x > 0].min(), x[x > 0].max()) == (58, 5, 6)
    assert manifest.outputs[0].tolerance == Tolerance(0.01, 0.02, 1e-8)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + table({}).replace("\n", "\r\n"),
        table({}).replace("\n", "\r"),
        table({}).encode("gbk"),
        table({}, delimiter="\t"),
        "sep=;\n" + table({}, delimiter=";", quoting=csv.QUOTE_ALL),
        "My cases,,\n\n" + table({}) + ",,,\n\n# done\n",
        table({}).replace("input_shapes,", " Input Shapes , "),
        table({"input_shapes": "[[20, 3], [3]]", "input_dtypes": "float32", "is_enabled": "1"}),
        table({"attributes": ROW["attributes"].replace("{", "{'dynamic_shape': '[[-2]]', ")}),
        table({"output_shapes": "ELEWISE", "soc_series": "('Ascend950', '-Ascend310P')"}),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_gives_the_same_case(cases, tmp_path, content):
    def written():
        return {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")}

    cases(table({}))
    expected = written()
    assert [result.status for result in cases(content)] == ["written"]
    assert written() == expected


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"input_dtypes": "('int8',)"}, "failed", "input `x` is int8, but Scale on ascend950"),
        ({"output_dtypes": "('float16',)"}, "failed", "output `y` is float16"),
        ({"input_dtypes": "()"}, "failed", "no dtype for `x`"),
        ({"input_formats": "('FRACTAL_NZ',)"}, "failed", "has the format FRACTAL_NZ"),
        ({"input_shapes": "((20, 3), None)"}, "failed", "required input `scale`"),
        ({"input_shapes": "((1,), (1,), (1,), (1,))"}, "failed", "4 entries, but the op has 3"),
        ({"input_shapes": "((-1, 3), (3,))"}, "failed", "not a shape that `x` can have"),
        ({"input_shapes": "((20, 4), (3,))"}, "failed", "`scale`"),
        ({"input_shapes": "((2 * 10, 3), (3,))"}, "failed", "opspec evaluates none"),
        ({"input_shapes": "((10000000000000, 3), (3,))"}, "failed", "of memory"),
        ({"output_shapes": "((10000000000000, 3),)"}, "failed", "of memory"),
        ({"attributes": "{'axis': open('ran', 'w')}"}, "failed", "opspec evaluates none"),
        ({"attributes": "{'scale': [1, 2]}"}, "failed", "2 values for input `scale`"),
        ({"attributes": "{'axi': 1}"}, "failed", "did you mean `axis`"),
        ({"precision_tolerances": "((-1, 0),)"}, "failed", "negative"),
        ({"is_enabled": "false"}, "skipped", "not enabled"),
        ({"op_name": "abs"}, "skipped", "a case of `abs`"),
        ({"soc_series": "('Ascend910B',)"}, "skipped", "leaves out ascend950"),
        ({"soc_series": "('-Ascend950',)"}, "skipped", "leaves out ascend950"),
    ],
)
def test_a_row_that_gives_no_case_is_reported_by_its_line(cases, change, status, message):
    first, second = cases(table({}, {"testcase_name": "second"} | change))
    assert (first.status, second.status, second.line) == ("written", status, 4)
    assert message in str(second.error)


def test_the_command_shows_the_line_and_fails(opspec, write):
    write("cases.csv", table({}) + "unquoted,scale," + "((2, 3), (3,))," * 9 + "\n")
    result = opspec("cases", "--op=Scale", "--soc=ascend950", "--from=cases.csv", "-o", "out")
    assert (result.exit_code, os.listdir("out")) == (1, ["first"])
    assert "more than the header\n  --> cases.csv:4: unquoted\nhelp: put double" in result.stdout


def test_names_stay_inside_the_folder_and_apart(cases, tmp_path):
    cases(table(*({"testcase_name": name} for name in ("../up", "Same", "same", "", "用例 1"))))
    expected = {"up", "Same", "same_line6", "scale_line8", "用例_1"}
    assert set(os.listdir(tmp_path / "out")) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        (table(), "a header but no case"),
        (table({}).encode("utf-16"), "UTF-16"),
        ("testcase_name,api_name,tensor_dtypes\n", "cases of an API"),
        ("input_shapes,input_dtypes,input_shapes\n", "two columns `input_shapes`"),
        (table() + '"' + "x" * 200_000, "cases.csv:2: cannot read this row"),
        (table() + '# a note, "open\n' + table({}), "cases.csv:2: cannot read this row"),
        ('input_shapes,input_dtypes,remark\n(),f,"5 inch\n(),f,\n', "cases.csv:2: cannot read"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_case_file_is_refused(cases, content, message):
    with pytest.raises(OpspecError, match=message):
        cases(content)


def test_lists_and_the_rows_keywords_reach_a_golden_file(cases, write):
    spec = write(
        "own.yaml",
        "opspec: 1\nop: Own\nsocs: [ascend950]\ninputs:\n- {name: x, dtype: int8, dynamic: true}\n"
        "- {name: axes, dtype: int32}\noutputs: [{name: y, dtype: int8, dynamic: true}]\n",
    )
    golden = write(
        "golden.py",
        '__golden__ = {"kernel": {"own": "f"}}\ndef f(x, axes, **k):\n'
        '    assert (k["testcase_name"], k["input_ori_formats"][1]) == ("one", "NHWC")\n'
        '    assert k["input_ori_shapes"] == (((2,), (3,)), ())\n'
        "    return [each + int(axes[0]) for each in x]",
    )
    content = (
        "testcase_name;input_shapes;input_dtypes;input_ori_formats;input_data_ranges;attributes\n"
        "one;(((2,), (3,)), ());('int8', 'int32');NHWC;(((1, 1), (2, 2)), None);{'axis': 5}\n"
    )
    [result] = cases(content, "Own", specs=spec, reference=golden)
    outputs = read_manifest(result.folder).outputs
    goldens = {
        t.name: np.fromfile(os.path.join(result.folder, t.file), "i1").tolist() for t in outputs
    }
    assert goldens == {"y[0]": [6, 6], "y[1]": [7, 7, 7]}


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@given(
    st.recursive(
        SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=9
    )
)
def test_a_literal_reads_back_what_python_prints(value):
    assert literal(repr(value)) == value


@pytest.mark.parametrize(
    "text", ["(" * 999, "-" * 99_999 + "1", "9" * 9999, "-'a'", "{[]: 1}", "\0"], ids=range(6)
)
def test_a_literal_that_is_too_much_is_only_a_value_error(text):
    with pytest.raises(ValueError, match=r"\w"):
        literal(text)


def test_a_literal_knows_the_words_of_case_files():
    assert literal("(TRUE, -inf, float('inf'), 1-2j)") == [True, -math.inf, math.inf, 1 - 2j]


def test_lenient_hands_unknown_attributes_to_a_golden_file(opspec, write):
    write("cases.csv", table({"attributes": "{'fill': 7}"}))
    write(
        "golden.py",
        '__golden__ = {"kernel": {"scale": "f"}}\nimport numpy\n'
        'def f(*inputs, **k):\n    return numpy.array([k["fill"]], float)',
    )
    call = (
        "cases",
        "--op=Scale",
        "--soc=A5",
        "--from=cases.csv",
        "--reference=golden.py",
        "-o",
        ".",
    )
    assert "\nhelp: --lenient passes it on" in opspec(*call).stdout
    assert opspec(*call, "--lenient").exit_code == 0
    assert np.fromfile("first/output/golden.bin", "f").tolist() == [7]
    assert "fill" not in read_manifest("first").attributes
