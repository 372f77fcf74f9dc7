import json

import numpy as np
import pytest

import opspec
from opspec import OpspecError

X = np.float32([1, -2])
UNARY = "inputs: [{name: x, dtype: float32}]\noutputs: [{name: y, dtype: float32}]\n"
TWO_OUTPUTS = UNARY.replace("float32}]\n", "float32}, {name: z, dtype: float32, optional: true}]\n")
LISTS = """
inputs: [{name: xs, dtype: float32, dynamic: true}, {name: bias, dtype: float32, optional: true}]
outputs: [{name: ys, dtype: float32, dynamic: true}, {name: n, dtype: int64}]
attrs: [{name: alpha, type: float, default: 2}]
"""


def run(specs, inputs=None, **options):
    return opspec.run("Own", "ascend950", inputs or {"x": X}, specs=specs, **options)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def own(x):\n    return x.reshape(7)", "own.py:2: the reference raised ValueError"),
        (
            "import sys\ndef own(x):\n    sys.exit(0)",
            r"own.py:3: the reference called sys.exit\(0\)",
        ),
        ("\nimport absent_module", "own.py:2: the reference needs the module `absent_module`"),
        ("def own(x):\n    import absent_module", "own.py:2: the reference needs the module"),
        ("\n\ndef own(x:\n", "own.py:3: the reference is not valid Python"),
        ("def own(x):\n    x += 1", "own.py:2: .*\nhelp: its inputs are read-only"),
        ("def own(x, w):\n    pass", "own.py:1: the reference's parameters do not fit the op"),
        ("def own(x):\n    pass", "own.py:1: the reference returned None for output `y`"),
        ("def own(x):\n    return x, x", "returned 2 arrays, but the op has 1 output"),
        (
            "def own(x):\n    return x > 0",
            "returned bool for output `y`, where the row has float32",
        ),
        ("def own(x):\n    return {'y': x}", "returned a dict"),
        ("def a(x): pass\ndef b(x): pass", "defines `a` and `b`, so it is not clear"),
    ],
)
def test_a_references_fault_is_its_own(own_op, code, message):
    with pytest.raises(OpspecError, match=message):
        run(own_op(UNARY, code))
    assert X.tolist() == [1, -2]


@pytest.mark.parametrize("result", ["x, x", "x[::-1], x.T", "(w := -x), w", "(w := -x)[:], w"])
def test_results_share_memory_with_nothing(own_op, result):
    y, z = run(own_op(TWO_OUTPUTS, f"def own(x, _):\n    return {result}")).values()
    assert not any(np.shares_memory(a, b) for a, b in ((X, y), (X, z), (y, z)))
    assert y.flags.carray and z.flags.carray


@pytest.mark.parametrize("result", ["x", "x, None"])
def test_an_optional_output_may_be_left_out(own_op, result):
    assert list(run(own_op(TWO_OUTPUTS, f"def own(x, _):\n    return {result}"))) == ["y"]


@pytest.mark.parametrize("result", ["ys, len(xs)", "*ys, len(xs)"])
def test_tensor_lists_go_in_and_come_out(own_op, result):
    code = f"def own(xs, bias, alpha):\n    ys = [x * alpha for x in xs]\n    return {result}"
    specs = own_op(LISTS, code)
    outputs = run(specs, {"xs": [X, X[:1]]})
    assert ([y.tolist() for y in outputs["ys"]], outputs["n"]) == ([[2, -4], [2]], 2)
    with pytest.raises(OpspecError, match="the list `xs` mixes float32 and float16"):
        run(specs, {"xs": [X, X.astype("f2")]})


def test_soc_and_output_dtypes_go_only_to_those_who_declare_them(own_op):
    for parameters, check in (
        ("**others", "not others"),
        ("soc, output_dtypes", "(soc, output_dtypes['y']) == ('ascend950', output_dtypes[0])"),
    ):
        code = f"def own(x, {parameters}):\n    assert {check}\n    return -x"
        assert run(own_op(UNARY, code))["y"].tolist() == [-1, 2]


def test_a_reference_may_be_a_module_and_may_import_its_neighbours(own_op, write):
    write("specs/neighbour_of_own.py", "def twice(x):\n    return x + x\n")
    specs = own_op(UNARY, "from neighbour_of_own import twice as own")
    for reference in (None, "numpy:negative"):
        assert run(specs, reference=reference)["y"].tolist() == ([-1, 2] if reference else [2, -4])


def test_an_edited_reference_is_read_again(own_op, write):
    specs = own_op(UNARY)
    assert run(specs)["y"][0] == 1
    write("specs/own.py", "def own(x):\n    return x * 30\n")
    assert run(specs)["y"][0] == 30


GOLDEN_BODY = """
def compute(xs, bias=None, *, alpha, **kwargs):
    assert kwargs["input_dtypes"] == (("float32", "float32"), "float32")
    assert kwargs["input_ori_shapes"] == (((2,), (2,)), None)
    assert kwargs["output_dtypes"] == ("float32", "int64")
    assert kwargs["input_formats"] == (("ND", "ND"), "ND")
    assert kwargs["short_soc_version"] == "Ascend950"
    xs[0] *= alpha
    return [*xs, len(xs)]
"""


@pytest.mark.parametrize(
    "table",
    [
        '__golden__ = {"aclnn": {"own": "absent"}, "kernel": {"own": "compute"}}',
        'class Spec:\n    golden = compute\n__spec__ = {"aclnnOwn": "Absent", "own": "Spec"}',
        'class Spec:\n    golden = staticmethod(compute)\n__spec__ = {"Own": Spec}',
    ],
)
def test_a_golden_file_gets_the_test_kits_keywords_and_inputs_to_write_in(own_op, table):
    outputs = run(own_op(LISTS, GOLDEN_BODY + table), {"xs": [X, X]})
    assert [y.tolist() for y in outputs["ys"]] == [[2, -4], [1, -2]]
    assert X.tolist() == [1, -2]


def test_a_golden_function_gets_only_the_keywords_that_it_declares(own_op):
    code = '__golden__ = {"kernel": {"own": "f"}}\ndef f(x):\n    return -x'
    assert run(own_op(UNARY + "attrs: [{name: n, type: int, default: 1}]", code))["y"][0] == -1


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ('__golden__ = {"aclnn": {"aclnnOwn": "f"}}', "no kernel-level entry for Own"),
        ('__golden__ = {"kernel": {"other": "f"}}', "only for `other`"),
        ('__golden__ = {"kernel": {"own": "f"}}', "has no function `f`"),
        ("__golden__ = {}\n1 / 0\ndef f():\n    import socket", "own.py:4: .* imports socket"),
    ],
)
def test_an_unusable_golden_file_is_refused(own_op, code, message):
    with pytest.raises(OpspecError, match=message):
        run(own_op(UNARY, code))


def test_a_golden_file_is_not_run_for_lying_nearby(own_op, write, tmp_path):
    specs = own_op(UNARY, reference=None)
    for name in ("golden.py", "tests/assets/golden.py"):
        write(f"specs/{name}", f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(OpspecError, match=r"no reference function.*\nhelp: read .*golden\.py"):
        run(specs)
    assert not (tmp_path / "ran").exists()


def test_what_a_reference_prints_stays_out_of_the_results(own_op, opspec, capfd):
    own_op(UNARY, "import os\nprint('one')\ndef own(x):\n    os.write(1, b'two')\n    return x")
    result = opspec("run", "--op=Own", "--soc=ascend950", "--output-format=json")
    assert json.loads(result.stdout)["outputs"][0]["shape"] == [4, 8]
    assert (result.stderr, *capfd.readouterr()) == ("one\n", "", "two")


def test_a_golden_file_keeps_the_test_kits_habits(own_op):
    body = (
        "inputs: [{name: x, dtype: float32}, {name: k, dtype: int32}]\n"
        "outputs: [{name: y, dtype: bool}]\nattrs: [{name: dst_type, type: int, default: 3}]"
    )
    code = (
        '__golden__ = {"kernel": {"own": "f"}}\ndef f(x, k, dst_type=None):\n'
        '    assert dst_type is None\n    return (x > 0).astype("int8") * int(k)'
    )
    specs = own_op(body, code)
    y = run(specs, {"x": X, "k": np.int32([1])})["y"]
    assert (type(y), y.dtype, y.tolist()) == (np.ndarray, bool, [True, False])
    with pytest.raises(OpspecError, match="returned int8"):
        run(specs, {"x": X, "k": np.int32([2])})


def test_lenient_takes_what_the_test_kit_takes(own_op):
    specs = own_op(UNARY, "def own(x):\n    return x.astype(float) / 4, x")
    with pytest.raises(OpspecError, match="have --lenient drop the rest"):
        run(specs)
    y = run(specs, lenient=True)["y"]
    assert (y.dtype, y.tolist()) == (np.float32, [0.25, -0.5])
    with pytest.raises(OpspecError, match="returned complex64"):
        run(specs, lenient=True, reference=lambda x: x * 1j)


def test_a_golden_file_may_use_one_element_as_an_axis(own_op):
    body = (
        "inputs: [{name: x, dtype: float32}, {name: axis, dtype: int32}]\n"
        "outputs: [{name: y, dtype: float32}]"
    )
    code = (
        'import numpy\n__golden__ = {"kernel": {"own": "f"}}\n'
        "def f(x, axis):\n    return numpy.concatenate([x, x[axis]], axis=axis)"
    )
    assert run(own_op(body, code), {"x": X, "axis": np.int32([0])})["y"].tolist() == [1, -2, 1]


@pytest.mark.parametrize(("attrs", "expected"), [({}, [-2, 1]), ({"order": []}, [])])
def test_an_unstated_empty_list_leaves_a_golden_function_its_own_default(own_op, attrs, expected):
    specs = own_op(
        UNARY + "attrs: [{name: order, type: list_int, default: []}]",
        '__golden__ = {"kernel": {"own": "f"}}\ndef f(x, order=(1, 0)):\n    return x[list(order)]',
    )
    assert opspec.run("Own", "ascend950", {"x": X}, attrs, specs=specs)["y"].tolist() == expected


def test_a_failure_on_the_default_shapes_says_how_to_change_them(own_op):
    specs = own_op(UNARY, "def own(x):\n    return x @ x")
    with pytest.raises(OpspecError, match="4 x 8 unless given `--shape NAME=DIMS`"):
        opspec.run("Own", "ascend950", specs=specs)
