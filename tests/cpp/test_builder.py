"""What the builder's calls put in the model."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec.config import Config
from opspec.cpp.builder.enums import FORMAT_NAMES
from opspec.cpp.read import read_cpp
from opspec.facts.dtypes import DTYPES
from opspec.facts.formats import FORMATS, FORMATS_OUTSIDE_TABLES
from opspec.model import Fill, Follow, float32
from opspec.settings import DEFAULT_FLAGS
from opspec.tree import Tree

X = 'Input("x").DataType({ge::DT_FLOAT, ge::DT_INT8}).Format({ge::FORMAT_NCHW, ge::FORMAT_NHWC});'
ON_950 = 'AICore().AddConfig("ascend950", c);'


def tensors(op, soc="ascend910b"):
    return {tensor.name: tensor for tensor in op.targets[soc].tensors}


def test_the_enum_of_formats_holds_every_known_format():
    assert sorted(FORMAT_NAMES) == sorted(FORMATS + FORMATS_OUTSIDE_TABLES)


def test_the_base_row_is_outermost_and_the_last_axis_varies_fastest(op_of):
    op = op_of("""
        Input("a").DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
            .FormatList({ge::FORMAT_ND, ge::FORMAT_NC});
        Output("b").DataTypeList({ge::DT_INT32, ge::DT_INT64});""")
    expected = product(("float32", "float16"), ("ND", "NC"), ("int32", "int64"))
    assert op.targets["ascend910b"].rows == tuple(((a, f), (b, "ND")) for a, f, b in expected)


@given(
    st.lists(
        st.lists(st.sampled_from(list(DTYPES)), min_size=1, max_size=3, unique=True),
        min_size=1,
        max_size=4,
    )
)
def test_axes_give_their_product(axes):
    calls = "".join(
        f'Input("x{i}").DataTypeList({{{", ".join("ge::" + DTYPES[d].cpp for d in axis)}}});'
        for i, axis in enumerate(axes)
    )
    body = f'{calls} AICore().AddConfig("s");'
    text = f"struct P : ops::OpDef {{ P(const char* n) : OpDef(n) {{ {body} }} }};"
    (op,) = read_cpp("p.cpp", Config(), Tree({"p.cpp": f"{text} OP_ADD(P);".encode()})).ops
    assert [tuple(d for d, _ in row) for row in op.targets["s"].rows] == list(product(*axes))


def test_a_follower_copies_a_column_but_is_tied_to_an_axis(op_of):
    op = op_of(f"""
        Input("x").DataType({{ge::DT_FLOAT}}).FormatList({{ge::FORMAT_ND, ge::FORMAT_NC}});
        Input("b").Follow("x"); Output("y").Follow("b");
        OpAICoreConfig c; c.Input("x").DataType({{ge::DT_INT8}}).FormatList({{ge::FORMAT_CN}});
        {ON_950}""")
    assert tensors(op)["y"].formats == ("ND", "NC")
    assert tensors(op)["y"].follow == Follow("x")
    assert op.targets["ascend950"].rows == ((("int8", "CN"), ("float32", "CN"), ("float32", "CN")),)


@pytest.mark.parametrize("idle", ["", '.Follow("x", FollowType::SHAPE)'])
def test_a_config_keeps_the_follow_of_a_tensor_that_it_replaces(op_of, idle):
    op = op_of(f"""{X} Output("y").Follow("x"); OpAICoreConfig c;
        c.Output("y").DataTypeList({{ge::DT_BOOL}}).FormatList({{ge::FORMAT_ND}}){idle};
        {ON_950}""")
    replaced = tensors(op, "ascend950")["y"]
    assert (replaced.follow, replaced.dtypes) == (Follow("x"), ("bool", "bool"))
    assert len(op.uncarried) == bool(idle)


def test_the_toolkits_string_and_constants(op_of):
    op = op_of("""std::vector<ge::AscendString> names{"axis"};
        Attr(names[0].GetString()).ListInt({ge::UNKNOWN_DIM, int(names[0].GetLength())});""")
    assert (op.attrs[0].name, op.attrs[0].default) == ("axis", (-1, 4))


def test_follow_takes_only_what_its_kind_names(op_of):
    found = tensors(
        op_of(
            X
            + """
        Output("d").Follow("x", FollowType::DTYPE);
        Output("f").DataTypeList({ge::DT_BOOL}).Follow("x", FollowType::FORMAT);"""
        )
    )
    assert (found["d"].dtypes, found["d"].formats) == (("float32", "int8"), ("ND", "ND"))
    assert (found["f"].dtypes, found["f"].formats) == (("bool", "bool"), ("NCHW", "NHWC"))


def test_scalars_and_value_dependence_force_nd(op_of):
    found = tensors(
        op_of(
            X
            + """
        Input("s").Scalar().To(ge::DT_INT64); Input("t").ScalarList().To("x");
        Input("v").DataTypeList({ge::DT_INT64}).Format({ge::FORMAT_NC})
            .ValueDepend(OPTIONAL, DependScope::TILING);
        Input("w").DataTypeList({ge::DT_INT64}).ValueDepend(REQUIRED, DependScope::TILING)
            .ValueDepend(IGNORE);"""
        )
    )
    assert (found["s"].dtypes, found["s"].scalar, found["s"].to) == (
        ("int64",) * 2,
        "value",
        "int64",
    )
    assert (found["t"].dtypes, found["t"].formats) == (("float32", "int8"), ("ND", "ND"))
    assert (found["v"].formats, found["v"].depend_scope) == (("ND", "ND"), "tiling")
    assert (found["w"].value_depend, found["w"].depend_scope) == (None, "all")


def test_an_override_keeps_some_settings_and_resets_the_rest(op_of):
    op = op_of(
        """
        Input("x").ParamType(OPTIONAL).DataType({ge::DT_INT64, ge::DT_INT32}).ValueDepend(REQUIRED)
            .DataTypeForBinQuery({ge::DT_INT8, ge::DT_BOOL})
                .UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND})
            .AutoContiguous().Version(1).Comment("first");
        Input("u").DataTypeList({ge::DT_BOOL}).UnknownShapeFormat({ge::FORMAT_ND});
        OpAICoreConfig c; c.Input("new").DataType({ge::DT_BOOL});
        c.Input("x").DataType({ge::DT_INT16});
        c.Input("u").DataType({ge::DT_BOOL}).UnknownShapeFormat({});"""
        + ON_950
    )
    x, u, new = op.targets["ascend950"].inputs
    assert (x.value_depend, x.unknown_formats, x.bin_dtypes) == (
        "required",
        ("ND", "ND"),
        ("int8",),
    )
    assert (x.presence, x.contiguous, x.version, x.comment) == ("required", None, 0, "")
    assert (u.unknown_formats, new.name) == (None, "new")
    x = tensors(op)["x"]
    assert (x.presence, x.contiguous, x.version, x.comment) == ("optional", "auto", 1, "first")


def test_a_placeholder_may_stand_where_every_config_replaces_it(op_of):
    op = op_of(
        """Input("x").DataType({ge::DT_MAX}).Format({ge::FORMAT_END}); OpAICoreConfig c;
        c.Input("x").DataType({ge::DT_INT8}).Format({ge::FORMAT_ND});"""
        + ON_950,
        socs=(),
    )
    assert op.targets["ascend950"].rows == ((("int8", "ND"),),)


def test_configs_are_values(op_of):
    op = op_of(
        X
        + """
        OpAICoreConfig empty, named("any"); OpAICoreConfig c = named; auto& same = c;
        same.DynamicFormatFlag(false).ExtendCfgInfo("opFile.value", "other");"""
        + ON_950
        + """
        c.DynamicRankSupportFlag(false); Lose(named); auto port = Input("x");
        port.ParamType(OPTIONAL);
        AICore().AddConfig("ascend310p", empty).AddConfig("ascend310b", named);""",
        members="void Lose(OpAICoreConfig copy) { copy.PrecisionReduceFlag(false); }",
    )
    settings = {soc: target.settings for soc, target in op.targets.items()}
    assert not DEFAULT_FLAGS.keys() & settings["ascend310p"].keys()
    assert settings["ascend310b"] == settings["ascend910b"]
    assert settings["ascend950"] == settings["ascend910b"] | {
        "dynamicFormat.flag": "false",
        "opFile.value": "other",
    }
    assert tensors(op)["x"].presence == "required"


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ("", ("bool", False, None)),
        (".AttrType(OPTIONAL).AttrType(REQUIRED).String()", ("str", True, "")),
        (".Int(2.9)", ("int", False, 2)),
        (".Int(3).Float()", ("float", False, None)),
        (".AttrType(OPTIONAL).Float(1e-5)", ("float", True, float32(1e-5))),
        (".Bool(2)", ("bool", False, True)),
        (".Int(UINT64_MAX)", ("int", False, -1)),
        (".ListInt({0})", ("list_int", False, (0,))),
        (".ListInt({{1, -2}})", ("list_int", False, (1, -2))),
        (".ListInt(std::vector<int64_t>(2, 1))", ("list_int", False, (1, 1))),
        (".ListFloat({1, 0.5})", ("list_float", False, (1.0, 0.5))),
        (".ListListInt({{1, 2}, {}})", ("list_list_int", False, ((1, 2), ()))),
    ],
)
def test_attributes(op_of, calls, expected):
    (attr,) = op_of(f'Attr("a"){calls};').attrs
    assert repr((attr.type, attr.optional, attr.default)) == repr(expected)


def test_a_default_remembers_that_it_names_a_dtype(op_of):
    op = op_of(
        'const int k = static_cast<int>(ge::DT_INT8); Attr("a").Int(k); Attr("b").Int(k + 0);'
    )
    assert [(attr.default, attr.default_names_dtype) for attr in op.attrs] == [
        (2, True),
        (2, False),
    ]


def test_initial_values(op_of):
    found = tensors(
        op_of(
            X
            + """
        Output("a").Follow("x").InitValue(0);
        Output("b").Follow("x").InitValue({ScalarType::INT32, -1.5});
        Output("c").Follow("x").InitValue({{ScalarType::FLOAT32, 1}, {ScalarType::UINT8, 2}});"""
        )
    )
    assert found["a"].init_value == (Fill(),)
    assert found["b"].init_value == (Fill(-1, "int32"),)
    assert found["c"].init_value == (Fill(1.0, "float32", "float32"), Fill(2, "uint8", "int8"))


def test_what_reaches_no_table_is_kept(op_of):
    op = op_of(
        X
        + """
        SetInferShape(ge::Infer).SetInferDataType(&absent::InferType).EnableFallBack();
        FormatMatchMode(FormatCheckOption::STRICT).Comment(CommentSection::BRIEF, "a")
            .Comment(CommentSection::BRIEF, "b");
        AICore().SetTiling(optiling::Tile<float>).SetCheckSupport(nullptr)
            .LaunchWithZeroEleOutputTensors(true);
        Use(Check); AICore().SetOpSpecInfo([](auto&, auto&) { return unknown(); });
        MC2().HcclGroup({"g", "h"}).HcclGroup("g");
        MC2().HcclServerType(HcclServerType::CCU, "ascend950");
        AICPU().Engine("DNN_VM_AICPU");""",
        before="int Check(const ge::Operator& op, ge::AscendString& out) { return 0; }",
        members="void Use(optiling::OP_CHECK_FUNC f) { AICore().SetOpSelectFormat(f); }",
    )
    assert op.callbacks == {
        "infer_shape": "ge::Infer",
        "infer_dtype": "absent::InferType",
        "select_format": "Check",
    }
    assert (op.fallback, op.strict_format, op.launch_on_empty_outputs) == (True, True, True)
    assert (op.comments, op.hccl_groups, op.hccl_servers) == (
        {"brief": ("a", "b")},
        ("g", "h"),
        {"ascend950": "ccu"},
    )
    assert sorted(each.label.split()[1] for each in op.uncarried) == [
        "AICPU",
        "spec_info",
        "tiling",
    ]


def test_spans_are_on_the_names(op_of):
    op = op_of('/* 输入 */ Input("x").DataType({ge::DT_FLOAT});\nAttr("alpha");')
    target = op.targets["ascend910b"]
    places = [each.span[1:] for each in (op, target.inputs[0], op.attrs[0], target)]
    assert places == [(4, 7, 4), (8, 16, 3), (9, 6, 7), (10, 20, 12)]


def test_unequal_lists_show_both_lengths_and_places_once(fault_of):
    body = (
        X
        + '\nOutput("y").DataType({ge::DT_FLOAT, ge::DT_INT8})\n'
        + '.Format({ge::FORMAT_ND}); Output("z").Follow("x");'
    )
    finding = fault_of(body, socs=("ascend910b", "ascend950"))
    assert finding.message == "the Format of output `y` has 1 element, but its DataType has 2"
    assert (finding.span.line, finding.related[0].span.line) == (10, 9)


@pytest.mark.parametrize(
    ("body", "rule", "words"),
    [
        ('Output("y").DataType({});', "ignored-call", "is empty"),
        (
            'Output("y").DataTypeList({ge::DT_INT8, ge::DT_INT8});',
            "ignored-call",
            "int8 more than once",
        ),
        ('Input("x").FormatList({ge::FORMAT_ND});', "ignored-call", "both Format and FormatList"),
        ('Input("s").To("x");', "ignored-call", "not yet a scalar"),
        ('Input("s").Scalar().To("q");', "ignored-call", "no input `q`"),
        (
            'Input("s").Scalar().To("x"); Input("t").Scalar().To("s");',
            "ignored-call",
            "itself has a To",
        ),
        ('Input("s").Scalar().To("x").Follow("x");', "ignored-call", "already has a To"),
        ('Input("b").Follow("b");', "ignored-call", "names itself"),
        (
            'Output("y").DataTypeList({ge::DT_INT8}); Output("z").Follow("y");',
            "ignored-call",
            "is an output",
        ),
        (
            'Input("b").Follow("x"); Output("y").Follow("b", FollowType::DTYPE);',
            "ignored-call",
            "another FollowType",
        ),
        ('Output("x").Follow("x"); Output("y").Follow("x");', "ignored-call", "its own name"),
        ('Input("b"); Output("y").Follow("b");', "incomplete-tensor", "input `b` has no dtype"),
        ('Input("c").Follow("b"); Input("b").Follow("x");', "incomplete-tensor", "input `c`"),
        (
            'OpAICoreConfig c; c.Input("x").DataType({ge::DT_INT8});' + ON_950,
            "incomplete-tensor",
            "on ascend950, this config leaves input `x` with no Format",
        ),
        ('Input("x").DataTypeForBinQuery({ge::DT_INT8});', "unequal-lists", "has 1 element, but"),
        ('Input("x").ParamType(IGNORE);', "invalid-tensor-setting", "IGNORE"),
        ('Output("y").DataTypeList({ge::DT_MAX});', "invalid-tensor-setting", "no dtype or format"),
        ('Output("y").Follow("x").Scalar();', "invalid-tensor-setting", "only an input"),
        ('Output("y").Follow("x").InitValue(1);', "invalid-tensor-setting", "only be 0"),
        (
            'Input("x").InitValue(0).InitValue({ScalarType::INT8, 1});',
            "invalid-tensor-setting",
            "both",
        ),
        (
            'ScalarVar v(ScalarType::INT8, 1); Input("x").InitValue({v, v, v});',
            "unequal-lists",
            "3 elements",
        ),
    ],
)
def test_what_the_vendor_gets_wrong_is_an_error(fault_of, body, rule, words):
    finding = fault_of(X + body)
    assert finding.rule == rule
    assert words in finding.message


def test_a_soc_added_twice_keeps_the_last_config(read, source):
    reading = read(source('OpAICoreConfig c; AICore().AddConfig("ascend910b", c);' + X))
    assert [(each.rule, each.severity) for each in reading.findings] == [
        ("soc-added-twice", "warning")
    ]
    assert "dynamicFormat.flag" in reading.ops[0].targets["ascend910b"].settings


@pytest.mark.parametrize(
    "body",
    [
        'Input("x").Version(1);',
        'Input("x").ValueDepend(REQUIRED);',
        'Input("n").DataTypeList({ge::DT_INT32}).ValueDepend(REQUIRED);',
        'Input("x").AutoContiguous().IgnoreContiguous();',
        'Attr("lambda");',
        'MC2().HcclGroup("group");',
    ],
)
def test_what_only_a_later_step_refuses_is_a_note(read, source, body):
    reading = read(source(X + body), notes=True)
    assert [(each.rule, each.severity) for each in reading.findings] == [("vendor-caveat", "note")]
    assert reading.ops
