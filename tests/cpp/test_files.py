"""Finding definitions, headers and registrations, in files as people save them."""

import codecs

import pytest

from opspec.config import Config
from opspec.cpp.read import read_cpp
from opspec.model import Reading
from opspec.tree import Tree

X = 'Input("x").DataType({ge::DT_FLOAT});'
USES_HEADER = {"body": 'Input("x").DataType(kTypes);', "before": '#include "shared/types.h"'}


def header(dtype):
    return f"#pragma once\nstatic const std::vector<ge::DataType> kTypes{{ge::DT_{dtype}}};\n"


def dtypes(reading):
    assert reading.findings == ()
    return reading.ops[0].targets["ascend910b"].inputs[0].dtypes


def test_several_ops_share_a_base_in_a_header(read, write):
    write(
        "demo/op_host/base.h",
        """
        #ifndef BASE_H
        #define BASE_H
        namespace ops {
        class Base : public OpDef {
        protected:
            Base(const char* name, ge::DataType type) : OpDef(name) { Input("x").DataType({type}); }
            void Finish() { AICore().AddConfig(Soc()); }
            virtual const char* Soc() const { return "ascend910b"; }
        };
        class First final : public Base { public: explicit First(const char* name); };
        }
        #endif""",
    )
    reading = read("""
        #include "base.h"
        #include "base.h"
        ops::First::First(const char* name) : Base(name, ge::DT_INT8) { Finish(); }
        namespace ops {
        struct Second : Base {
            Second(const char* name) : Base{name, ge::DT_BOOL} { Finish(); }
            const char* Soc() const override { return "ascend950"; }
        };
        struct Broken : OpDef { Broken(const char* name) : OpDef(name) { Input(kMissing); } };
        struct Unregistered : OpDef { Unregistered(const char* name) : OpDef(name) {} };
        OP_ADD(First, optiling::CompileInfo); OP_ADD(Broken); OP_ADD(Second);
        }""")
    assert [(op.name, *op.targets) for op in reading.ops] == [
        ("First", "ascend910b"),
        ("Second", "ascend950"),
    ]
    assert [(each.op, each.rule) for each in reading.findings] == [("Broken", "unresolved-name")]
    assert [path.rpartition("/")[2] for path in reading.includes] == ["base.h"]


def test_a_macro_can_define_whole_ops(read):
    reading = read("""
        #define DEFINE(Name, ...) struct Name : ops::OpDef { Name(const char* n) : OpDef(n) { \\
            Input("x").DataType({__VA_ARGS__}); AICore().AddConfig("ascend910b"); } }; OP_ADD(Name)
        DEFINE(One, ge::DT_INT8, ge::DT_BOOL);
        DEFINE(Two, ge::DT_FLOAT);""")
    assert [(op.name, op.span.line) for op in reading.ops] == [("One", 4), ("Two", 5)]
    assert dtypes(reading) == ("int8", "bool")


@pytest.mark.parametrize(
    "text", ["// OP_ADD(A);", 'auto s = "OP_ADD(A)"; ?? {', "#define M(x) OP_ADD(x)\n#if"]
)
def test_a_mere_mention_is_no_definition(read, text):
    assert read(text) == Reading()


def test_an_op_with_no_ai_core_config(read, source):
    assert read(source('Input("x").DataType({}); AICPU().FlagAsync(true);', socs=())) == Reading(
        cpu_only=("Demo",)
    )
    assert [each.rule for each in read(source(X, socs=())).findings] == ["no-soc"]


def test_code_that_is_not_needed_does_no_harm(op_of):
    before = """
        #include "absent/tiling.h"
        namespace optiling {
        BEGIN_TILING_DATA_DEF(Data)
          TILING_DATA_FIELD_DEF(uint32_t, size);
        END_TILING_DATA_DEF;
        REGISTER_TILING_DATA_CLASS(Demo, Data)
        static const auto kUnused = absent::Call(1);
        static ge::graphStatus Tile(gert::TilingContext* context) {
            CHECK(context, return ge::GRAPH_FAILED) goto done;
        #if TOOLKIT_AT_LEAST(8, 1)
            kernel<<<1, 2>>>(x);
        #endif
        }
        IMPL_OP_OPTILING(Demo).Tiling(Tile);
        }
        SOME_MACRO(Demo)"""
    op = op_of(
        X + "AICore().SetTiling(optiling::Tile);",
        before,
        members="void Unused() { LOG(a, return) b; }",
    )
    assert (op.callbacks, op.uncarried) == ({"tiling": "optiling::Tile"}, ())


def test_headers_are_found_beside_then_under_dash_i_then_anywhere(read, source, write, tmp_path):
    (tmp_path / ".git").mkdir()
    write("far/away/shared/types.h", header("INT8"))
    assert dtypes(read(source(**USES_HEADER))) == ("int8",)
    include_dirs = (str(write("inc/shared/types.h", header("BOOL")).parent.parent),)
    assert dtypes(read(source(**USES_HEADER), include_dirs=include_dirs)) == ("bool",)
    write("demo/op_host/shared/types.h", header("INT32"))
    assert dtypes(read(source(**USES_HEADER), include_dirs=include_dirs)) == ("int32",)


def test_two_matching_headers_are_not_guessed_between(fault_of, write, tmp_path):
    (tmp_path / ".git").mkdir()
    write("a/shared/types.h", header("INT8"))
    write("b/shared/types.h", header("BOOL"))
    finding = fault_of(**USES_HEADER)
    assert (finding.message, finding.span.line) == ("`kTypes` is not defined", 8)
    assert "a/shared/types.h or " in finding.help


def test_another_repository_is_not_searched(fault_of, write, tmp_path):
    write("demo/.git/HEAD", "")
    write("other/shared/types.h", header("INT8"))
    assert "shared/types.h, which was not found" in fault_of(**USES_HEADER).help


def test_a_macro_in_a_distant_header_decides_an_if(op_of, write, tmp_path):
    (tmp_path / ".git").mkdir()
    write("common/options.h", "#define WIDE")
    op = op_of('#ifdef WIDE\nAttr("wide");\n#endif', before='#include "options.h"')
    assert [attr.name for attr in op.attrs] == ["wide"]


def test_an_include_can_stand_inside_a_list(read, source, write):
    write("demo/op_host/types.inc", "ge::DT_INT8, ge::DT_BOOL")
    assert dtypes(read(source('Input("x").DataType({\n#include "types.inc"\n});'))) == (
        "int8",
        "bool",
    )


def test_each_tree_and_each_edit_has_its_own_header(source, write):
    path = str(write("demo_def.cpp", source(**USES_HEADER)))
    for dtype in ("INT8", "BOOL"):
        types = write("shared/types.h", header(dtype))
        assert dtypes(read_cpp(path, Config())) == (dtype.lower(),)
    assert dtypes(read_cpp(path, Config(), Tree({str(types): header("INT32").encode()}))) == (
        "int32",
    )


def test_configs_can_be_registered_in_any_file(source, write):
    own = "REGISTER_OP_AICORE_CONFIG(Demo, ascend910b, [] { return ops::OpAICoreConfig(); });"
    path = write("demo_def.cpp", source(X, before=own))
    other = write(
        "more.cpp",
        """namespace ops {
        static OpAICoreConfig Make() { OpAICoreConfig c("x");
        c.Input("x").DataType({ge::DT_INT8, ge::DT_BOOL}); return c; }
        REGISTER_OP_AICORE_CONFIG(Demo, ascend310p, Make);
        REGISTER_OP_AICORE_CONFIG(Another, ascend950, Absent); }""",
    )
    reading = read_cpp(str(path), Config(), registrations=[str(other), str(path)])
    targets = reading.ops[0].targets
    assert (reading.findings, reading.includes) == ((), (str(other),))
    assert {soc: len(target.rows) for soc, target in targets.items()} == {
        "ascend310p": 2,
        "ascend910b": 1,
    }
    assert "dynamicFormat.flag" in targets["ascend910b"].settings
    assert targets["ascend310p"].span[:2] == (str(other), 4)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " \t\n").replace("    ", "\t").encode("gbk"),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(read, source, save):
    text = source(
        '// 输入，"张量\nInput("x") /* 类型 */\n    .DataType({TYPES});',
        "#define TYPES \\\n ge::DT_INT8 // 整数",
    )
    clean, saved = read(text), read(save(text), name="算子/demo_def.cpp")
    assert saved == clean
    assert (
        saved.ops[0].targets["ascend910b"].span[1:] == clean.ops[0].targets["ascend910b"].span[1:]
    )


def test_utf16_is_named(read, source):
    (finding,) = read(source(X).encode("utf-16")).findings
    assert "UTF-16" in finding.message


@pytest.mark.parametrize(
    ("encoding", "comment"), [("gbk", "连乗"), ("gbk", "连乘"), ("utf-8", "连乗")]
)
def test_a_comment_that_ends_in_the_byte_of_a_backslash(read, source, encoding, comment):
    reading = read(source(f'{X} // {comment}\r\n  Attr("a");').encode(encoding))
    hides = comment.encode(encoding).endswith(b"\\")
    assert [(f.severity, f.span.line) for f in reading.findings] == [("warning", 9)] * hides
    assert bool(reading.ops[0].attrs) != hides


@pytest.mark.parametrize(
    ("body", "typed", "name"),
    [
        ('Attr("a")；Attr("b");', "；", "SEMICOLON"),
        ('Attr("a");\u3000Attr("b");', "\u3000", "SPACE"),
        ('Attr("a").ListInt({1，2});', "，", "COMMA"),
        ('Attr("a")。Int();', "。", "FULL STOP"),
        ('Attr（"a"）;', "（", "LEFT PARENTHESIS"),
        ('Attr("a"）;', "）", "RIGHT PARENTHESIS"),
        ("Attr(“a”);", "“", "QUOTATION"),
        ('Attr("a").Int(ge：：DT_FLOAT);', "：", "COLON"),
    ],
)
def test_a_character_from_a_chinese_keyboard_is_named(fault_of, body, typed, name):
    fault = fault_of(body)
    assert (name in fault.message, fault.span.column) == (True, body.index(typed) + 1)


def test_a_string_or_comment_is_not_blamed_for_a_fault_beside_it(fault_of):
    assert "U+" not in fault_of('Attr("，") /* ； */ Attr("b");').message
