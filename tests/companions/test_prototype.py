import re

import pytest

from opspec.companions.dtype_sets import NAMED_SETS
from opspec.companions.prototype import parse_prototype
from opspec.companions.source import Source
from opspec.facts.dtypes import BY_CPP

SET = "TensorType({DT_FLOAT16, DT_FLOAT})"
X = f".INPUT(x, {SET})"
BIAS = ".OPTIONAL_INPUT(bias, TensorType::FLOAT())"
EPS = ".ATTR(eps, Float, 0.00001f)"
END = ".OP_END_FACTORY_REG(Blend)"
BREAK = "\n    "


@pytest.mark.parametrize(
    ("old", "new", "rule", "underlined", "said", "in_definition"),
    [
        ("(Blend)", "(Mix)", "proto-op-name", "Mix", "registers `Mix`", "Blend"),
        ("REG(Blend)", "REG(Mix)", "proto-op-name", "Mix", "closes with", "Blend"),
        (BIAS, "", "proto-tensors", "parts", "2 inputs (x, parts)", "bias"),
        (X + BREAK + BIAS, BIAS + X, "proto-tensors", "bias", "(bias, x, parts)", '"x"'),
        (EPS, "", "proto-attrs", "dst_type", "`eps` missing", "eps"),
        (EPS, ".ATTR(n, Int, 1)" + EPS, "proto-attrs", "n", "`eps` out of place", "eps"),
        ("eps, Float", "eps, Int", "proto-attrs", "Int", "Int here and float", "eps"),
        ("0.00001f", "0.1f", "proto-default", "0.1f", "0.1f here and to 1e-05", "eps"),
        ("DT_INT8", "DT_INT4", "proto-default", "DT_INT4", "(29) here and to DT_INT8", "dst_type"),
        (", DT_FLOAT}", "}", "proto-dtype", "TensorType({DT_FLOAT16})", "`x` and `y`", '"x"'),
        ("::FLOAT", "::IndexNumberType", "proto-dtype", None, "float16 and float32", "bias"),
        (".OPTIONAL_INPUT", ".INPUT", "proto-optionality", "INPUT", "`bias` is required", "bias"),
        (".DYNAMIC_INPUT", ".INPUT", "proto-optionality", "INPUT", "and dynamic in", "parts"),
        (EPS, ".REQUIRED_ATTR(eps, Float)", "proto-optionality", "REQUIRED_ATTR", "`eps`", "eps"),
        ("(x,", "(self,", "proto-tensor-name", "self", "is called `x`", '"x"'),
        ("DT_INT64", "DI_INT64", "proto-unknown-dtype", "DI_INT64", "not a dtype", "Blend"),
        ("DT_INT32", "DT_Int32", "proto-unknown-dtype", "DT_Int32", "definition's int32", "parts"),
        ("DT_INT32", "INDEX_TYPES", "proto-not-compared", None, "`INDEX_TYPES`", "parts"),
        ("0.00001f", "kTiny", "proto-not-compared", "kTiny", "default of `eps`", "eps"),
    ],
)
def test_each_cause_is_one_finding(repo, old, new, rule, underlined, said, in_definition):
    repo.edit("proto", old, new)
    finding = repo.only(rule, "proto")
    assert finding.op == "Blend"
    assert underlined in (None, repo.underlined(finding.span))
    assert said in finding.message
    assert in_definition in repo.line(finding.related[0].span)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (END, ".ATTR(later, Tensor, Tensor())" + END),
        (SET, "TensorType({DT_FLOAT32, DT_BFLOAT16, DT_FP8_E5M2, ge::DT_FLOAT16})"),
        (SET, "ge::TensorType({FloatingDataType, DT_BOOL})"),
        (SET, "TensorType{(DT_FLOAT16, \\\n DT_FLOAT)}"),
        (X, f'.INPUT(x, "T").DATATYPE(T, {SET})'),
        (X, '.INPUT(x, "T").DATATYPE(T, Promote({"A", "B"}))'),
        (".OUTPUT", "/* .INPUT(old, X) */ .GRAPH(body).OUTPUT"),
        ("0.00001f", "1.0f / 100000"),
        ("Type, DT_INT8", "Int, 0x2"),
        ("namespace ge {", "#if 0\nREG_OP(Blend).INPUT(\n#endif\nnamespace ge {"),
        ("namespace ge {", f"namespace ge {{\nREG_OP(Sibling){X}.OP_END_FACTORY_REG(Sibling)"),
    ],
)
def test_normal_variations(repo, old, new):
    repo.edit("proto", old, new)
    assert repo.rules() == []


@pytest.mark.parametrize(
    ("before", "use"),
    [
        ("#define HALF DT_FLOAT16\n#define TYPES \\\n  {HALF, DT_INT8}\n", "TensorType(TYPES)"),
        ("", '"T").DATATYPE(T, TensorType({DT_FLOAT16})'),
    ],
)
def test_sets_that_are_named_in_the_header_are_compared(repo, before, use):
    repo.edit("proto", X, f".INPUT(x, {use})")
    repo.edit("proto", "namespace ge {", before + "namespace ge {")
    assert "float32 for `x`" in repo.only("proto-dtype", "proto").message


def test_a_default_may_be_a_constant_of_the_header(repo):
    repo.edit("proto", "0.00001f", "kEps")
    repo.edit("proto", "namespace ge {", "namespace ge {\nconstexpr float kEps = 0.5f;")
    assert "kEps (0.5) here" in repo.only("proto-default", "proto").message


def test_a_default_without_attr_type_is_required(repo):
    repo.edit("def", ".AttrType(OPTIONAL)", "")
    finding = repo.only("proto-optionality", "proto")
    assert "attributes `eps` and `dst_type` are optional here" in finding.message
    assert ".AttrType(OPTIONAL)" in finding.help


def test_all_socs_count_together(repo):
    config = """OpAICoreConfig config;
        config.Input("x").ParamType(OPTIONAL).DataType({ge::DT_BF16, ge::DT_FLOAT, ge::DT_FLOAT});
        this->AICore().AddConfig("ascend910b", config);"""
    repo.edit("def", 'this->AICore().AddConfig("ascend910b");', config)
    repo.edit("proto", ".INPUT(x", ".OPTIONAL_INPUT(x")
    assert repo.only("proto-dtype", "proto").soc == "ascend910b"


def test_an_optional_output_is_a_plain_output(repo):
    repo.edit("def", 'Output("y")', 'Output("y").ParamType(OPTIONAL)')
    repo.path("binary").unlink()
    assert repo.rules() == []


@pytest.mark.parametrize("text", ["", "// 整改中\n#pragma once\nnamespace ge {\n}\n"])
def test_a_placeholder_is_no_prototype(repo, text):
    repo.write("proto", text)
    assert repo.rules() == []


def test_code_without_a_registration_is_a_fault_only_in_op_graph(repo):
    repo.write("proto", "int InferShape();\n")
    repo.write("math/blend/op_host/blend_proto.h", "int InferShape();\n")
    assert "registers no op" in repo.only("proto-op-name", "proto").message


def test_headers_go_by_what_they_register(repo):
    text = repo.text("proto")
    repo.path("proto").unlink()
    repo.write("math/blend/op_graph/sibling_proto.h", text.replace("Blend", "Sibling"))
    assert repo.rules() == []
    repo.write("math/blend/op_host/other_name_proto.h", text.replace("0.00001f", "1"))
    repo.only("proto-default", "math/blend/op_host/other_name_proto.h")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (END, "", "breaks off"),
        (" */", "", "comment is never closed"),
        (EPS, EPS[1:], "breaks off"),
        (EPS, EPS[:-1], "`ATTR` in REG_OP(Blend) is never closed"),
        (EPS, ".ATTR(eps, Float)", "takes 3 arguments"),
        (EPS, f"\n#ifdef NEW\n{EPS}\n#endif\n", "a directive"),
        (EPS, EPS * 3000, "limit of 2,048 items"),
        (EPS, " " * 2**20, "limit of 1,048,576 characters"),
    ],
    ids=range(8),
)
def test_a_malformed_chain(repo, old, new, said):
    repo.edit("proto", old, new)
    assert said in repo.only("malformed-companion", "proto").message


def test_extents_cut_out_the_parts(repo):
    source = Source("p.h", repo.text("proto").replace("\n", "\r\n"))
    registration = parse_prototype(source).registration("Blend")
    assert re.fullmatch(r"REG_OP\(Blend\).*REG\(Blend\)", source.at(registration.extent), re.S)
    assert source.at(registration.inputs[0].item.extent) == X
    assert source.at(registration.outputs[0].dtypes.extent) == SET
    assert source.at(registration.attrs[1].default.extent) == "0.00001f"


def test_named_sets_are_the_vendors(checkouts):
    header = checkouts / "metadef/inc/external/graph/types.h"
    if not header.exists():
        pytest.skip("needs metadef among the checkouts")
    members = re.findall(r"static TensorType (\w+)\(\) \{(.*?);", header.read_text("utf-8"), re.S)
    sets = {name: {BY_CPP[w].name for w in re.findall(r"DT_\w+", body)} for name, body in members}
    assert sets == NAMED_SETS
