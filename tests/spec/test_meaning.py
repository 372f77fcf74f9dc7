import json

import pytest
import yaml
from jsonschema import Draft7Validator

from opspec.facts.dtypes import DTYPES
from opspec.facts.formats import FORMATS
from opspec.facts.opdef import AICORE_CALLBACKS, ATTR_SETTERS, COMMENT_SECTIONS, OP_CALLBACKS
from opspec.facts.socs import SOCS
from opspec.settings import FLAGS
from opspec.spec.read import read_spec_text
from tests.conftest import ROOT

HEAD = "opspec: 1\nop: MyOp\nsocs: [ascend910b, ascend950]\n"
TENSORS = "inputs: [{name: x, dtype: T}, {name: i, dtype: I}]\n"
PRODUCT = "types: {I: [int32, int64], T: [float16, float32]}\n"
SCHEMA = json.loads((ROOT / "schemas/opspec.schema.json").read_bytes())


def read(text):
    reading = read_spec_text("op.yaml", text)
    assert reading.findings == ()
    return reading.ops[0]


def rows(op, soc="ascend910b"):
    return ["+".join(dtype for dtype, _ in row) for row in op.targets[soc].rows]


@pytest.mark.parametrize(
    ("types", "expected"),
    [
        (PRODUCT, "float16+int32 float16+int64 float32+int32 float32+int64"),
        (PRODUCT + "order: [I, T]\n", "float16+int32 float32+int32 float16+int64 float32+int64"),
        (
            "types: [{T: [float16, bool], I: int32}, {T: int8, I: int64}]\n",
            "float16+int32 bool+int32 int8+int64",
        ),
        (
            "types: {columns: [I, T], rows: [[int32, bool], [int64, int8]]}\n",
            "bool+int32 int8+int64",
        ),
    ],
)
def test_each_form_of_types_gives_its_rows_in_order(types, expected):
    assert rows(read(HEAD + types + TENSORS)) == expected.split()


def test_sorting_the_keys_changes_nothing():
    text = HEAD + "types: {T: [float16, float32], I: [int32, int64]}\n" + TENSORS
    text += "extra: {z.a: '1', b.c: '2'}\n"
    op, sorted_op = read(text), read(yaml.safe_dump(yaml.safe_load(text), sort_keys=True))
    assert op == sorted_op
    assert list(op.targets["ascend950"].settings) == list(sorted_op.targets["ascend950"].settings)


def test_a_variable_that_a_soc_does_not_use_adds_no_rows_there():
    override = "overrides: [{socs: [ascend950], inputs: [{name: i, dtype: int8}]}]\n"
    op = read(HEAD + PRODUCT + TENSORS + override)
    assert rows(op, "ascend950") == ["float16+int8", "float32+int8"]
    assert len(rows(op)) == 4


def test_settings_merge_by_key_and_null_restores_or_removes():
    op = read(
        HEAD
        + "inputs: [{name: x, dtype: int8}]\n"
        + "flags: {dynamic_rank: false}\nextra: {opFile.value: own, jitCompile.flag: static_true}\n"
        + "overrides:\n"
        + "  - {socs: [ascend950], flags: {precision_reduce: null}, extra: {opFile.value: null}}\n"
    )
    base, changed = (op.targets[soc].settings for soc in ("ascend910b", "ascend950"))
    assert (base["opFile.value"], changed["opFile.value"]) == ("own", "my_op")
    assert changed["dynamicRankSupport.flag"] == "false"
    assert base.keys() - changed.keys() == {"precision_reduce.flag"}
    assert "coreType.value" not in base


def test_a_tensor_may_belong_to_some_socs():
    op = read(
        HEAD + "inputs: [{name: x, dtype: int8}, {name: b, dtype: int8, socs: [ascend950]}]\n"
    )
    assert [len(target.inputs) for target in op.targets.values()] == [1, 2]


def test_scalars_follow_yaml_1_2():
    op = read(
        HEAD
        + "inputs: [{name: y, dtype: int8}, {name: on, dtype: int8}]\nattrs:\n"
        + "  - {name: a, type: int, default: 010}\n"
        + "  - {name: b, type: float, default: 5e-1}\n"
        + "  - {name: c, type: str, default: no}\n"
        + "  - {name: d, type: int, default: bfloat16}\n"
        + "  - {name: e, type: list_int, optional: true}\n"
    )
    assert [tensor.name for tensor in op.targets["ascend950"].inputs] == ["y", "on"]
    assert [attr.default for attr in op.attrs] == [10, 0.5, "no", 27, ()]


def test_the_schema_lists_what_the_facts_do():
    parts = SCHEMA["definitions"]
    assert parts["dtype"]["enum"] == [name for name, dtype in DTYPES.items() if dtype.in_tables]
    assert parts["format"]["enum"] == list(FORMATS)
    assert parts["soc"]["anyOf"][0]["enum"] == list(SOCS)
    assert parts["attr"]["properties"]["type"]["enum"] == list(ATTR_SETTERS)
    assert list(parts["flags"]["properties"]) == [flag.name for flag in FLAGS]
    assert list(SCHEMA["properties"]["comments"]["properties"]) == list(COMMENT_SECTIONS)
    assert list(SCHEMA["properties"]["callbacks"]["properties"]) == [
        *OP_CALLBACKS,
        *AICORE_CALLBACKS,
    ]


def test_the_schema_is_valid_and_describes_every_key():
    Draft7Validator.check_schema(SCHEMA)

    def undescribed(part):
        if isinstance(part, dict):
            yield from (k for k, v in part.get("properties", {}).items() if "description" not in v)
        for child in part.values() if isinstance(part, dict) else part:
            if isinstance(child, dict | list):
                yield from undescribed(child)

    assert list(undescribed(SCHEMA)) == []
