import json
from pathlib import Path

import pytest

import opspec as api
from opspec.emit.spec import spec_text
from opspec.spec.read import read_spec_text
from tests.sample_ops import cpp, msopgen, spec

HEAD = "opspec: 1\nop: Add\nsocs: [ascend910b]\n"
X_AND_I = "inputs:\n  - {name: x, dtype: X}\n  - {name: i, dtype: I}\n"


@pytest.mark.parametrize(
    "text",
    [
        spec(dtypes="float16, float32"),
        HEAD
        + "inputs:\n  - {name: x, dtype: int8}\nattrs:\n  - {name: t, type: int, default: bool}\n",
        HEAD + "types:\n  X: [float16, float32]\n  I: [int32, int64]\n" + X_AND_I,
        HEAD + "types:\n  X: [float16, float32]\n  I: [int32, int64]\norder: [I, X]\n" + X_AND_I,
        HEAD + "types:\n  - {X: [float16, bool], I: int32}\n  - {X: int8, I: int64}\n" + X_AND_I,
        spec(socs="ascend910b, ascend950, kirinx90", dtypes="float16, float32")
        + "flags: {dynamic_format: false}\n"
        + "overrides:\n  - socs: [kirinx90]\n    types:\n      T: float16\n"
        + "    extra: {opFile.value: small}\n",
    ],
    ids=["one variable", "none", "product", "order", "pairs", "override"],
)
def test_a_careful_spec_is_written_back_word_for_word(text):
    assert spec_text(read_spec_text("a.yaml", text).ops[0]) == text


def test_many_irregular_rows_become_a_table():
    dtypes = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "bool"] * 2
    rows = "".join(f"    - [{a}, {b}]\n" for a, b in zip(dtypes, dtypes[1:]))  # noqa: B905, RUF007
    text = HEAD + f"types:\n  columns: [X, I]\n  rows:\n{rows}" + X_AND_I
    assert spec_text(read_spec_text("a.yaml", text).ops[0]) == text


def test_specs_keep_their_folder_below_the_path(opspec, write):
    write("repo/math/add/op_host/anything.cpp", cpp("AddV2"))
    assert opspec("import", "repo", "-o", "out").exit_code == 0
    assert api.compile("out/math/add/add_v2.yaml").files == api.compile("repo").files
    assert opspec("import", "repo/math/add/op_host/anything.cpp", "-o", "one").exit_code == 0
    assert Path("one/add_v2.yaml").exists()


def test_a_persons_file_is_replaced_only_with_force(opspec, write):
    write("add/op_host/add_def.cpp", cpp())
    assert opspec("import", "add").exit_code == 0
    edited = Path("add/add.yaml").read_text() + "summary: Adds.  # mine\n"
    write("add/add.yaml", edited)
    assert opspec("import", "add").exit_code == 0
    assert Path("add/add.yaml").read_text() == edited
    write("add/op_host/add_def.cpp", cpp(dtype="ge::DT_INT8"))
    result = opspec("import", "add")
    assert (result.exit_code, "--force" in result.stdout) == (1, True)
    assert Path("add/add.yaml").read_text() == edited
    assert opspec("import", "add", "--force").exit_code == 0
    assert all(word in Path("add/add.yaml").read_text() for word in ("int8", "summary: Adds."))


@pytest.mark.parametrize("damage", ["", "summary: [\n"])
def test_a_spec_under_another_name_is_not_doubled(opspec, write, damage):
    write("add/op_host/add_def.cpp", cpp())
    opspec("import", "add")
    mine = Path("add/add.yaml").rename("add/op.yml")
    write("add/op.yml", mine.read_text() + damage)
    assert opspec("import", "add").exit_code == bool(damage)
    write("add/op_host/add_def.cpp", cpp(dtype="ge::DT_INT8"))
    assert opspec("import", "add", "--force").exit_code == 0
    assert list(Path("add").glob("*.y*ml")) == [mine]
    assert "int8" in mine.read_text()


def test_the_ops_spec_for_an_extra_soc_is_not_taken_for_this_one(opspec, write):
    write("opspec.toml", 'extra-socs = ["ascend960"]\n')
    write("add/op_host/add_def.cpp", cpp())
    write("add/next.yaml", spec(socs="ascend960"))
    assert opspec("import", "add", "--force").exit_code == 0
    assert Path("add/next.yaml").read_text() == spec(socs="ascend960")
    assert "ascend910b" in Path("add/add.yaml").read_text()


def test_what_reaches_no_table_is_carried_or_named(opspec, write):
    body = """this->Input("x").AutoContiguous().Comment("the left side");
        this->Attr("g").AttrType(OPTIONAL).String("a").Version(2);
        this->MC2().HcclGroup("g");
        this->AICore().SetTiling(optiling::Tile);
        this->AICPU().ExtendCfgInfo("a", "b");"""
    write("add/op_host/add_def.cpp", cpp(body=body))
    assert "not-carried" in opspec("import", "add").stdout
    text = Path("add/add.yaml").read_text()
    for said in ("contiguous: auto", "the left side", "version: 2", "[g]", "optiling::Tile"):
        assert said in text


def test_one_error_stops_the_import_unless_keep_going(opspec, write):
    write("a/a.cpp", cpp())
    write("b/b.cpp", cpp("Bad", dtype="Unknown()"))
    assert (opspec("import", ".", "-o", "out").exit_code, Path("out").exists()) == (1, False)
    assert opspec("import", ".", "-o", "out", "--keep-going").exit_code == 1
    assert [path.name for path in Path("out").rglob("*.yaml")] == ["add.yaml"]


def test_an_op_that_two_folders_define_gets_a_spec_in_each(opspec, write):
    write("a/op_host/a.cpp", cpp())
    write("b/op_host/b.cpp", cpp(dtype="ge::DT_INT8"))
    result = opspec("import", ".")
    assert (result.exit_code, "warning[duplicate-op]" in result.stdout) == (0, True)
    assert sorted(map(str, Path().rglob("*.yaml"))) == ["a/add.yaml", "b/add.yaml"]


def test_msopgen_json_needs_a_soc_and_gives_way_to_cpp(opspec, write):
    write("add/add.json", msopgen())
    assert opspec("validate", "add").exit_code == 0
    assert "--soc" in opspec("import", "add").stdout
    assert opspec("import", "add", "--soc", "A2", "--soc", "ascend950", "-o", "json").exit_code == 0
    assert "[ascend910b, ascend950]" in Path("json/add.yaml").read_text()
    write("add/project/op_host/add.cpp", cpp(dtype="ge::DT_INT8"))
    assert opspec("import", "add", "-o", "cpp").exit_code == 0
    assert ["int8" in path.read_text() for path in Path("cpp").rglob("*.yaml")] == [True]


def test_msopgen_spellings_and_loose_defaults(write):
    defaults = [
        ("list_int", "{0, 1}", (0, 1)),
        ("list_int", {}, ()),
        ("float", "0.5", 0.5),
        ("bool", "true", True),
        ("int", "", 0),
        ("string", "none", "none"),
        ("type", "DT_INT8", 2),
    ]
    attrs = [
        {"name": f"a{index}", "param_type": "optional", "type": kind, "default_value": given}
        for index, (kind, given, _) in enumerate(defaults)
    ]
    path = write("add.json", msopgen(tensor={"type": ["half", "float", "bf16"]}, attrs=attrs))
    op = api.find_op("Add", path, soc="ascend950")
    assert [attr.default for attr in op.attrs] == [value for _, _, value in defaults]
    assert op.targets["ascend950"].inputs[0].dtypes == ("float16", "float32", "bfloat16")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (msopgen(tensor={"type": ["fp16"] * 3, "format": ["ND"] * 2}), "3 entries"),
        (msopgen(tensor={"type": ["numbertype"]}), "numbertype"),
        (msopgen(tensor={"type": ["flaot"]}), "not a dtype"),
        (msopgen(tensor={"type": ["fp16"], "param_type": "maybe"}), "param_type"),
        (msopgen(tensor={"type": ["fp16"], "fromat": ["NCHW"]}), "fromat"),
        (msopgen(attrs=[{"name": "a", "type": "tensor"}]), "no attribute of this type"),
        (msopgen(attrs=[{"name": "a", "type": "int", "default_value": "one"}]), "one"),
        (msopgen().replace('"fp16"', '"fp16", "int8"', 1), "2"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_msopgen_json_is_never_guessed_at(opspec, write, content, cause):
    result = opspec("validate", write("add.json", content), "--output-format", "json")
    finding = json.loads(result.stdout)[0]
    assert (result.exit_code, finding["line"] > 1) == (1, True)
    assert cause in finding["message"]
