"""A dtype added to the spec extends the C++ lists where they stand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec.generation.edits import applied
from opspec.generation.sequences import alignment, relisted
from opspec.generation.syntax import Syntax, literal

TYPES = "const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_FLOAT};"
NAMED = 'this->Input("x").DataType(types);\nthis->Output("y").DataType(types);\n'


def added(diff):
    return [line[1:].strip() for line in diff if line[0] == "+"]


def with_list(text, wanted):
    data = f"auto a = {text};".encode()
    source = literal(Syntax(data).of_type("initializer_list")[0])
    edit = relisted(data, source.elements, source.braces.end - 1, wanted)
    return applied(data, [edit]).decode().removeprefix("auto a = ").removesuffix(";")


@pytest.mark.parametrize(
    ("before", "wanted", "after"),
    [
        ("{DT_INT8,DT_BOOL}", [0, 1, b"N"], "{DT_INT8,DT_BOOL,N}"),
        ("{ DT_INT8, DT_BOOL }", [b"N", 0, b"M", 1], "{ N, DT_INT8, M, DT_BOOL }"),
        ("{DT_INT8, DT_BOOL,}", [0, 1, b"N"], "{DT_INT8, DT_BOOL, N,}"),
        ("{\n  DT_INT8,\n  DT_BOOL\n}", [0, 1, b"N"], "{\n  DT_INT8,\n  DT_BOOL,\n  N\n}"),
        ("{\n  DT_INT8,\n  DT_BOOL,\n}", [0, 1, b"N"], "{\n  DT_INT8,\n  DT_BOOL,\n  N,\n}"),
        ("{\n\tDT_INT8,\r\n\tDT_BOOL}", [0, b"N", 1], "{\n\tDT_INT8,\r\n\tN,\r\n\tDT_BOOL}"),
        (
            "{\n  DT_INT8, // a\n  DT_BOOL // b\n}",
            [0, b"N", 1, b"M"],
            "{\n  DT_INT8, // a\n  N,\n  DT_BOOL, // b\n  M\n}",
        ),
        (
            "{DT_INT8, DT_BOOL,\n  DT_INT8, DT_BOOL}",
            [0, 1, b"N", 2, 3, b"N"],
            "{DT_INT8, DT_BOOL, N,\n  DT_INT8, DT_BOOL, N}",
        ),
        (
            "{DT_INT8, DT_BOOL,\n  DT_INT8, DT_BOOL}",
            [0, 1, 2, 3, b"N", b"M"],
            "{DT_INT8, DT_BOOL,\n  DT_INT8, DT_BOOL,\n  N, M}",
        ),
        ("{DT_INT8, DT_BOOL, DT_INT4}", [0, 2], "{DT_INT8, DT_INT4}"),
        ("{\n  DT_INT8, // a\n  DT_BOOL // b\n}", [0], "{\n  DT_INT8, // a\n}"),
    ],
)
def test_a_list_keeps_its_layout(before, wanted, after):
    assert with_list(before, wanted) == after


def test_only_a_line_that_grew_too_long_is_wrapped():
    lines = with_list("{" + ", ".join(["DT_COMPLEX128"] * 7) + "}", [*range(7), b"DT_FLOAT16"])
    assert lines.endswith("DT_COMPLEX128,\n          DT_FLOAT16}")


words = st.lists(st.sampled_from(["DT_INT8", "DT_BOOL", "DT_FLOAT16"]), min_size=1, max_size=12)
gaps = st.sampled_from([",", ", ", ",\n    ", " ,\r\n", ", // a, b\n  ", " /* }\n, */, ", "\n, "])


@given(words, words, st.data())
def test_any_list_can_become_any_other(old, new, data):
    closing = data.draw(st.sampled_from(["}", ",}", "\n}", " // z\n}", ", // z\n}", " /* z */}"]))
    text = "{" + "".join(word + data.draw(gaps) for word in old[:-1]) + old[-1] + closing
    kept = alignment(old, new)
    wanted = [word.encode() if at is None else at for word, at in zip(new, kept, strict=True)]
    syntax = Syntax(f"auto a = {with_list(text, wanted)};".encode())
    assert not syntax.root.has_error
    values = literal(syntax.of_type("initializer_list")[0]).values
    assert [f"DT_{value.upper()}" for value in values] == new


@given(words, st.data())
def test_insertions_keep_every_old_item(old, data):
    new = list(old)
    for word in data.draw(words):
        new.insert(data.draw(st.integers(0, len(new))), word)
    assert [at for at in alignment(old, new) if at is not None] == list(range(len(old)))


def test_a_constant_outside_the_class_is_the_only_line_to_change(mix):
    formats = "const std::vector<ge::Format> formats(types.size(), ge::FORMAT_ND);"
    mix.define(NAMED.replace(");", ").Format(formats);"), above=f"{TYPES}\n{formats}")
    mix.edit("[float16, float32]", "[float16, bfloat16, float32]")
    assert added(mix.generate()) == [TYPES.replace("16, ", "16, ge::DT_BF16, ")]


def test_a_count_grows(mix):
    formats = "const std::vector<ge::Format> formats(2, ge::FORMAT_ND);"
    mix.define(NAMED.replace(");", ").Format(formats);"), above=f"{TYPES}\n{formats}")
    mix.add_bfloat16()
    assert added(mix.generate())[1] == formats.replace("2", "3")


def test_a_macro_stays_one_directive(mix):
    mix.define(
        NAMED.replace("types", "TYPES"), above="#define TYPES { \\\n DT_FLOAT16, \\\n DT_FLOAT}"
    )
    mix.add_bfloat16()
    assert added(mix.generate()) == ["DT_FLOAT, \\", "DT_BF16}"]


def test_an_axis_gains_one_value(mix):
    mix.define(
        'this->Input("x").DataTypeList({ge::DT_FLOAT16, ge::DT_FLOAT});\n'
        'this->Input("i").DataType({ge::DT_INT32, ge::DT_INT64});\n'
        'this->Output("y").Follow("x");\n'
    )
    mix.add_bfloat16()
    assert added(mix.generate()) == [
        'this->Input("x").DataTypeList({ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16});'
    ]


def test_a_product_gains_a_row_for_each_other_value(mix):
    mix.define(
        'Input("x").DataType({DT_FLOAT16, DT_FLOAT, DT_FLOAT16, DT_FLOAT});\n'
        'Input("i").DataType({DT_INT32, DT_INT32, DT_INT64, DT_INT64});\n'
    )
    mix.add_bfloat16()
    assert added(mix.generate()) == [
        'Input("x").DataType({DT_FLOAT16, DT_FLOAT, DT_BF16, DT_FLOAT16, DT_FLOAT, DT_BF16});',
        'Input("i").DataType({DT_INT32, DT_INT32, DT_INT32, DT_INT64, DT_INT64, DT_INT64});',
    ]


def test_formats_that_the_vendor_ignores_stay_in_step(mix):
    port = 'Input("x").DataType(types).Format({FORMAT_ND, FORMAT_ND}).ValueDepend(OPTIONAL);\n'
    mix.define(port, above=TYPES).add_bfloat16()
    assert "{FORMAT_ND, FORMAT_ND, FORMAT_ND}" in added(mix.generate())[1]


def test_tensors_that_shared_a_list_can_part(mix):
    mix.define("// Both alike.\n" + NAMED, above=TYPES)
    mix.spec.write_text(
        "opspec: 1\nop: Mix\nsocs: [ascend910b]\ntensor_defaults: {unknown_format: null}\n"
        "types:\n  - {X: float16, Y: float16}\n  - {X: [float32, int8], Y: float32}\n"
        "inputs: [{name: x, dtype: X}]\noutputs: [{name: y, dtype: Y}]\n"
    )
    assert added(mix.generate()) == [
        TYPES.replace("FLOAT}", "FLOAT, ge::DT_INT8}"),
        "const std::vector<ge::DataType> yTypes = {ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_FLOAT};",
        'this->Output("y").DataType(yTypes);',
    ]


def test_an_array_of_fixed_size_is_not_overfilled(mix):
    array = "const ge::DataType all[2] = {ge::DT_FLOAT16, ge::DT_FLOAT};"
    mix.define(NAMED.replace("types", "{std::begin(all), std::end(all)}"), above=array)
    mix.add_bfloat16()
    mix.generate()
    assert array in mix.cpp.read_text()


def test_a_list_in_a_header_is_left_to_its_other_users(mix):
    header = mix.put("op_host/types.h", TYPES)
    mix.define("// Stays.\n" + NAMED, above='#include "types.h"').add_bfloat16()
    mix.generate()
    assert header.read_text() == TYPES


def test_another_op_in_the_file_keeps_its_rows(mix):
    other = (
        "class Other : public OpDef { public: explicit Other(const char* n) : OpDef(n) {\n"
        'Input("a").DataType(types); AICore().AddConfig("ascend950"); } };\nOP_ADD(Other);'
    )
    mix.define("// Stays.\n" + NAMED, above=f"{TYPES}\n{other}").add_bfloat16()
    mix.generate()
    assert f"{TYPES}\n{other}" in mix.cpp.read_text()


def test_encoding_bom_and_line_ends_stay(mix):
    def saved(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("gbk")

    mix.define(NAMED, above="// 数据类型\n" + TYPES, saved=saved)
    before = mix.cpp.read_bytes()
    mix.add_bfloat16()
    mix.edit("[ascend910b]", "[ascend910b, ascend950]")
    mix.generate()
    line = b'        this->AICore().AddConfig("ascend910b");\r\n'
    expected = before.replace(b"FLOAT}", b"FLOAT, ge::DT_BF16}")
    assert mix.cpp.read_bytes() == expected.replace(line, line + line.replace(b"910b", b"950"))


def test_a_row_goes_only_by_force_and_then_in_place(mix):
    mix.define("// Stays.\n" + NAMED, above=TYPES).edit("[float16, float32]", "[float32]")
    assert "would remove the row (float16, float16) on ascend910b" in mix.refused()
    assert added(mix.generate("--force")) == [TYPES.replace("ge::DT_FLOAT16, ", "")]
