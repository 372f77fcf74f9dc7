import json
import re
from pathlib import Path

import pytest

import opspec as api
from tests.conftest import ROOT
from tests.sample_ops import cpp, msopgen, spec


def tables(folder="out"):
    """The ops in each SoC's JSON table."""
    paths = sorted(Path(folder).glob("*.json"))
    return {path.name.split("-")[1]: list(json.loads(path.read_bytes())) for path in paths}


def sections(path):
    return re.split(r"(?m)^(?=\[)", path.read_text())[1:]


def test_the_five_ops_give_the_vendors_tables(opspec, shared):
    assert opspec("compile", ROOT / "specs", "-o", "out").exit_code == 0
    expected = sorted((shared / "expected/five/all").iterdir())
    assert [path.name for path in sorted(Path("out").iterdir())] == [path.name for path in expected]
    for path in expected:
        if path.suffix == ".json":
            assert Path("out", path.name).read_bytes() == path.read_bytes()
        else:
            assert sections(Path("out", path.name)) == sorted(sections(path))


def test_every_line_of_an_ini_section(write):
    path = write(
        "op.yaml",
        """\
opspec: 1
op: Conv2DV2
socs: [ascend950]
types: {T: [float32, float16]}
inputs:
  - {name: x, dtype: T, format: NCHW, bin_dtype: float32, unknown_format: null, virtual: true}
outputs:
  - name: y
    dtype: T
    dynamic: true
    shape_depends_on_compute: true
    init_value: [{dtype: float32, type: int8, value: 1}, {dtype: float16, type: float16, value: 2}]
attrs:
  - {name: g, type: str, default: dropped, optional: false}
  - {name: f, type: list_float, default: [1e-5, 123456.7, 1]}
flags: {dynamic_compile_static: null, dynamic_format: null, dynamic_rank: null, dynamic_shape: null}
extra: {softsync.flag: true}
fallback: true
hccl_groups: [g]
""",
    )
    assert api.compile(path).files["aic-ascend950-ops-info.ini"].splitlines() == [
        "[Conv2DV2]",
        "input0.name=x",
        "input0.dtype=float32,float16",
        "input0.for_bin_dtype=float32,float32",
        "input0.format=NCHW,NCHW",
        "input0.shape=all",
        "input0.paramType=optional",
        "input0.virtual=true",
        "output0.name=y",
        "output0.dtype=float32,float16",
        "output0.format=ND,ND",
        "output0.unknownshape_format=ND,ND",
        "output0.shape=all",
        "output0.paramType=dynamic",
        'output0.initValue={ "is_list" : true, "float16": { "type": "float16", "value": 2.000000 }'
        ', "float32": { "type": "int8", "value": 1 }}',
        "output0.outputShapeDependOnCompute=true",
        "attr.list=g,f",
        "attr_g.type=str",
        "attr_g.value=all",
        "attr_g.paramType=required",
        "attr_f.type=listFloat",
        "attr_f.value=all",
        "attr_f.paramType=optional",
        "attr_f.defaultValue=[1e-05,123457,1]",
        "needCheckSupport.flag=false",
        "precision_reduce.flag=true",
        "softsync.flag=true",
        "aclnnSupport.value=support_aclnn",
        "prebuildPattern.value=Opaque",
        "coreType.value=AiCore",
        "opFile.value=conv2_dv2",
        "opInterface.value=conv2_dv2",
        "mc2.ctx=mc2_context_0",
    ]


def test_all_three_kinds_of_source_give_the_same_tables(write):
    sources = [write("a/x.yaml", spec()), write("b/x.cpp", cpp()), write("c/x.json", msopgen())]
    first, *others = (api.compile(path, socs=["A2"]).files for path in sources)
    assert len(first) == 2
    assert others == [first, first]


def test_an_op_that_lacks_a_requested_soc_is_left_out_and_named(opspec):
    result = opspec("compile", ROOT / "specs", "-o", "out", "--soc", "Ascend310P3")
    assert (result.exit_code, tables()) == (0, {"ascend310p": ["AddLora"]})
    assert "AmpUpdateScale, ApplyAdamW, Scale and SimThreadExponential" in result.stdout


def test_one_error_means_nothing_is_written_unless_keep_going(opspec, write):
    write("good.yaml", spec())
    write("bad.yaml", spec("Bad", dtypes="fp16"))
    assert (opspec("compile", "-o", "out").exit_code, Path("out").exists()) == (1, False)
    with pytest.raises(api.OpspecError):
        api.compile().write("out")
    assert opspec("compile", "-o", "out", "--keep-going").exit_code == 1
    assert tables() == {"ascend910b": ["Add"]}


def test_check_compares_and_writes_nothing(opspec, write):
    write("add.yaml", spec(socs="ascend910b, ascend950"))
    assert "is missing" in opspec("compile", "-o", "out", "--check").stdout
    opspec("compile", "-o", "out")
    assert opspec("compile", "-o", "out", "--check").exit_code == 0
    write("add.yaml", spec(dtypes="float32"))
    result = opspec("compile", "-o", "out", "--check")
    assert result.exit_code == 1
    assert "differs" in result.stdout
    assert "no op has this table's SoC" in result.stdout
    assert "float32" not in Path("out/aic-ascend910b-ops-info.ini").read_text()


def test_two_definitions_for_one_soc_are_both_left_out(opspec, write):
    write("a/op_host/a.cpp", cpp())
    write("b/add.yaml", spec())
    write("c/add.yaml", spec(socs="ascend950"))
    result = opspec("compile", "-o", "out", "--keep-going", "--output-format", "json")
    (finding,) = json.loads(result.stdout)
    assert [finding["path"], finding["related"][0]["path"]] == ["b/add.yaml", "a/op_host/a.cpp"]
    assert tables() == {"ascend950": ["Add"]}


@pytest.mark.parametrize("folder", ["experimental", "scripts/opgen/template"])
def test_a_set_of_its_own_is_passed_over_unless_named(opspec, write, folder):
    write("math/add/add.yaml", spec())
    write(f"{folder}/add/add.yaml", spec(socs="ascend910b, ascend950"))
    assert opspec("validate").exit_code == 0
    assert f"Passed over {folder}" in opspec("compile", "-o", "out").stdout
    assert tables() == {"ascend910b": ["Add"]}
    assert opspec("compile", folder, "-o", "own").exit_code == 0
    assert list(tables("own")) == ["ascend910b", "ascend950"]
    assert "duplicate-op" in opspec("compile", "math", folder, "-o", "both").stdout


@pytest.mark.parametrize("path", [".", "add/add.yaml", "add/op_host", "add/op_host/add_def.cpp"])
@pytest.mark.parametrize("dtype", ["ge::DT_INT8", "Unknown()"])
def test_the_spec_speaks_for_the_cpp_beside_it(opspec, write, path, dtype):
    write("add/add.yaml", spec(socs="ascend950"))
    write("add/op_host/add_def.cpp", cpp(dtype=dtype))
    assert opspec("compile", path, "-o", "out").exit_code == 0
    assert tables() == {"ascend950": ["Add"]}
    assert opspec("validate", path).exit_code == 1


def test_cpp_does_not_stand_in_for_a_broken_spec(opspec, write):
    write("add/add.yaml", spec() + "  - [")
    write("add/op_host/add_def.cpp", cpp())
    assert opspec("compile", "-o", "out", "--keep-going").exit_code == 1
    assert tables() == {}


def test_sources_are_found_by_content(opspec, write):
    write("算子/anything.YML", spec())
    write("x/op_host/tiling.cc", cpp("Mul"))
    write("ci.yml", "opspec:\n  script: opspec validate\n")
    write("x/kernel.cpp", "#define MY_OP_ADD(x) x\nint a = MY_OP_ADD(1);")
    write("x/cases.json", '[{"case_name": "a", "op": "Sub", "input_desc": []}]')
    write(".cache/add.yaml", spec())
    Path("x/loop").symlink_to("..")
    assert opspec("compile", "-o", "out").exit_code == 0
    assert tables() == {"ascend910b": ["Add", "Mul"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", spec("Sub").replace("opspec: 1\n", "").encode()),
        ("a.yaml", spec("Sub").encode("utf-16")),
        ("a.cpp", cpp("Sub").encode("utf-16")),
        ("a.json", msopgen("Sub")[:-3].encode()),
    ],
    ids=["no version", "UTF-16 spec", "UTF-16 C++", "cut JSON"],
)
def test_a_file_that_looks_like_a_source_is_never_passed_over(opspec, write, name, content):
    write("add.yaml", spec())
    write(name, content)
    result = opspec("compile", "-o", "out", "--output-format", "json")
    assert [finding["path"] for finding in json.loads(result.stdout)] == [name]


@pytest.mark.parametrize(("name", "path"), [("abs.cpp", "."), ("abs_def.cpp", "math")])
def test_an_op_that_a_headers_macro_registers_is_found(opspec, write, name, path):
    body = cpp("NAME").partition("\n")[2].replace("\n", " \\\n")
    write("common/unary.h", f"#define WHOLE(NAME) {body}\n#define UNARY(NAME) WHOLE(NAME)\n")
    write(f"math/abs/op_host/{name}", '#include "../../../common/unary.h"\nUNARY(Abs)\n')
    assert opspec("compile", path, "-o", "out").exit_code == 0
    assert tables() == {"ascend910b": ["Abs"]}


def test_a_macro_from_the_command_line_may_take_arguments(opspec, write):
    write("add.cpp", cpp(body='LOG("built %d", 1);'))
    assert opspec("compile", "-o", "out").exit_code == 1
    assert opspec("compile", "-o", "out", "-D", "LOG(...)=").exit_code == 0
    assert opspec("compile", "-o", "out", "-D", "1x").exit_code == 2


def test_finding_nothing_is_an_error(opspec):
    result = opspec("compile", "-o", "out")
    assert (result.exit_code, "no-definitions" in result.stdout) == (1, True)


def test_many_definitions_are_read_by_workers_to_the_same_tables(write, tmp_path):
    paths = [write(f"op{number}.yaml", spec(f"Op{number}")) for number in range(120)]
    name = "aic-ascend910b-ops-info.ini"
    alone = sorted((api.compile(path).files[name] for path in paths), key=lambda s: s.split("]")[0])
    assert api.compile(tmp_path).files[name] == "".join(alone)
