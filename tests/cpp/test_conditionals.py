"""A SoC under #if follows -D, and always gets a warning."""

import pytest

X = 'Input("x").DataType({ge::DT_FLOAT});\n'
ADD = 'AICore().AddConfig("ascend950");'
FLAG = "#ifdef NEW\nconst bool kNew = true;\n#else\nconst bool kNew = false;\n#endif"
ELEMENT = '\n#ifdef NEW\n"ascend950"\n#endif\n'


def under_if(code):
    return f"\n#ifdef NEW\n{code}\n#endif\n"


@pytest.mark.parametrize(
    "parts",
    [
        {"body": under_if(ADD)},
        {"body": f"#if NEW + 0 < 1\n#else\n{ADD}\n#endif"},
        {"body": f'for (auto soc : {{"ascend310p",{ELEMENT}}}) AICore().AddConfig(soc);'},
        {"body": under_if("More();"), "members": f"void More() {{ {ADD} }}"},
        {"body": under_if("More();"), "members": under_if(f"void More() {{ {ADD} }}")},
        {"body": "MORE", "before": f"#ifdef NEW\n#define MORE {ADD}\n#else\n#define MORE\n#endif"},
        {"body": f"if (kNew) {{ {ADD} }}", "before": FLAG},
        {
            "body": f"if (HAS) {ADD}",
            "before": "#if NEW\n#define HAS 1\n#else\n#define HAS 0\n#endif",
        },
        {"body": "More();", "members": f"void More() {{\n#ifndef NEW\nreturn;\n#endif\n{ADD} }}"},
        {
            "body": "",
            "before": under_if(
                "REGISTER_OP_AICORE_CONFIG(Demo, ascend950, [] { return ops::OpAICoreConfig(); });"
            ),
        },
    ],
)
@pytest.mark.parametrize("defines", [{}, {"NEW": "1"}])
def test_a_conditional_soc(read, source, parts, defines):
    reading = read(source(**parts | {"body": X + parts["body"]}), defines=defines)
    (finding,), (op,) = reading.findings, reading.ops
    assert (finding.rule, finding.severity, finding.op, finding.soc) == (
        "conditional-soc",
        "warning",
        "Demo",
        "ascend950",
    )
    assert ("ascend950" in op.targets) == bool(defines) == ("kept" in finding.message)
    assert op.conditional_socs == {"ascend950"}


def test_a_file_that_is_empty_without_its_macro_still_warns(read, source):
    text = under_if(source(X))
    for defines in ({}, {"NEW": "1"}):
        reading = read(text, defines=defines)
        assert [(each.rule, each.op, each.soc) for each in reading.findings] == [
            ("conditional-soc", "Demo", "ascend910b")
        ]
        assert len(reading.ops) == len(defines)


def test_an_include_guard_is_no_condition(read, source):
    reading = read(f"#ifndef DEMO_H\n#define DEMO_H\n{source(X)}#endif")
    assert (reading.findings, len(reading.ops)) == ((), 1)


def test_another_ops_condition_is_not_this_ones(read, source):
    reading = read(source(X) + source(X + under_if(ADD)).replace("Demo", "Other"))
    assert [each.op for each in reading.findings] == ["Other"]


def test_a_branch_that_was_not_read_is_not_carried(op_of):
    op = op_of(X + under_if('Attr("a");'))
    assert [(each.span.line, each.label) for each in op.uncarried] == [
        (10, "the code under `#ifdef NEW`, which is not active")
    ]


def test_a_condition_that_cannot_be_decided_is_an_error_where_it_matters(fault_of):
    finding = fault_of(f"#if AT_LEAST(8)\n{X}#endif")
    assert ("`AT_LEAST`" in finding.message, finding.span.line) == (True, 8)


@pytest.mark.parametrize(
    ("before", "body", "words"),
    [
        ("#if AT_LEAST(8)\n#define HAS\n#endif", "#ifdef HAS\n#endif", "`AT_LEAST`"),
        (
            "#define N 1\n#if AT_LEAST(8)\n#undef N\n#define N 2\n#endif",
            'Attr("a").Int(N);',
            "`AT_LEAST`",
        ),
        ("", '#if __has_include("acl/acl.h")\n#endif', "whether the build has acl/acl.h"),
        ("", "#ifdef __aarch64__\n#endif", "depends on the host"),
    ],
)
def test_what_the_build_may_have_is_not_taken_as_absent(fault_of, before, body, words):
    assert words in fault_of(body, before).message


def test_a_macro_that_one_of_several_headers_defines_is_not_taken_as_absent(fault_of, write):
    write("CMakeLists.txt", "")
    write("a/features.h", "#define WITH_BF16 1")
    write("b/features.h", "")
    finding = fault_of("#if WITH_BF16\n#endif", '#include "features.h"')
    assert "features.h may define" in finding.message


def test_a_header_that_is_there_is_known_to_be(op_of, write):
    write("demo/op_host/near.h", "")
    test = '__has_include("near.h") && __has_include(<vector>) && defined(INT64_MAX)'
    assert op_of(f'#if {test}\nAttr("a");\n#endif').attrs


def test_each_op_that_shares_a_conditional_constant_is_warned(read, source):
    body = X + "for (auto soc : kSocs) AICore().AddConfig(soc);"
    before = f'const char* const kSocs[] = {{"ascend310p",{ELEMENT}}};'
    reading = read(source(body, before) + source(body).replace("Demo", "Other"))
    assert [(f.op, f.soc) for f in reading.findings] == [
        ("Demo", "ascend950"),
        ("Other", "ascend950"),
    ]


def test_a_soc_that_is_also_added_outright_is_not_conditional(read, source):
    reading = read(source(X + under_if(ADD), socs=("ascend950",)))
    assert [each.rule for each in reading.findings] == ["conditional-soc"]
    assert reading.ops[0].conditional_socs == frozenset()
