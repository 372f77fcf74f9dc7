import pytest

from opspec.config import Config
from opspec.cpp.layout import read_layout
from opspec.errors import OpspecError

BEFORE = """#include "far.h"
#define FORMATS {ge::FORMAT_ND, ge::FORMAT_NC}
static const std::vector<ge::DataType> kTypes = {ge::DT_FLOAT, /* 中 */ ge::DT_INT8};"""
BODY = """// 输入
Input("x").DataType(kTypes).Format(FORMATS)
    .UnknownShapeFormat(std::vector<ge::Format>(2, ge::FORMAT_ND));
auto changed = kTypes; changed[0] = ge::DT_BOOL;
Input("c").DataType(changed).FormatList(kFar);
Output("y").Follow("x");
OpAICoreConfig config;
AICore().AddConfig("ascend950", config).AddConfig("ascend310p");
#if 1
for (auto soc : {"ascend310b"}) AICore().AddConfig(soc);
#endif"""


@pytest.fixture
def laid_out(source, write):
    write("far.h", "const std::vector<ge::Format> kFar{ge::FORMAT_ND};")
    data = source(BODY, BEFORE, socs=()).replace("\n", "\r\n").encode("utf-8-sig")
    layout = read_layout(str(write("demo_def.cpp", data)), "Demo", Config())
    return layout, lambda part: data[part.start : part.end].decode()


def test_the_class(laid_out):
    layout, text = laid_out
    assert text(layout.class_range).startswith("class Demo")
    assert text(layout.class_range).endswith("};")
    assert text(layout.constructor_body).startswith("{\r\n// 输入")
    assert [text(each) for each in layout.comments + layout.conditionals] == [
        "// 输入",
        "#if 1",
        "#endif",
    ]


def test_the_lists(laid_out):
    layout, text = laid_out
    lists = {key[2:]: source for key, source in layout.lists.items() if key.soc == "ascend950"}
    assert [text(each) for each in lists["x", "dtypes"].elements] == ["ge::DT_FLOAT", "ge::DT_INT8"]
    assert lists["y", "dtypes"] == lists["x", "dtypes"]._replace(followed=True)
    assert text(lists["x", "formats"].braces) == "{ge::FORMAT_ND, ge::FORMAT_NC}"
    repeated = lists["x", "unknown_formats"]
    assert (repeated.kind, text(repeated.count), text(repeated.elements[0])) == (
        "repeated",
        "2",
        "ge::FORMAT_ND",
    )
    assert lists["c", "dtypes"].kind == "computed"
    assert lists["c", "formats"].axis
    assert lists["c", "formats"].other_file.endswith("far.h")


def test_the_configs(laid_out):
    layout, text = laid_out
    first, chained, looped = layout.configs
    assert (text(first.call), text(first.soc_literal), first.config) == (
        'AddConfig("ascend950", config)',
        '"ascend950"',
        "config",
    )
    assert first.statement == chained.statement
    assert text(first.statement).endswith('.AddConfig("ascend310p");')
    assert (first.direct, first.conditional, chained.config) == (True, False, None)
    assert (looped.direct, looped.conditional, looped.soc_literal) == (False, True, None)


def test_an_op_that_is_not_there(source, write):
    with pytest.raises(OpspecError, match="does not define Other"):
        read_layout(str(write("demo_def.cpp", source(""))), "Other", Config())
