"""C++ and Markdown from the model."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given

from opspec.companions.drift.prototype import check_prototype
from opspec.companions.prototype import parse_prototype
from opspec.companions.source import Source
from opspec.config import Config
from opspec.cpp.read import read_cpp
from opspec.emit.cpp import cpp_text
from opspec.emit.cpp_text import value_text
from opspec.emit.markdown import markdown_text
from opspec.emit.proto import proto_text
from opspec.model import float32
from opspec.project.lookup import find_op
from opspec.tree import Tree
from tests import strategies

SPECS = Path(__file__).parents[2] / "specs"


def sayable(op):
    """The op, less what a spec can say and an OpDef cannot."""

    def tensor(old):
        fixed_format = old.scalar or old.value_depend
        return replace(
            old,
            follow=None,
            to=None,
            scalar=None,
            bin_formats=None if fixed_format else old.bin_formats,
            init_value=old.init_value if len(old.dtypes) > 1 else (),
            comment=old.comment.replace("\0", ""),
        )

    targets = {
        soc: replace(t, inputs=tuple(map(tensor, t.inputs)), outputs=tuple(map(tensor, t.outputs)))
        for soc, t in op.targets.items()
    }
    attrs = tuple(replace(a, comment=a.comment.replace("\0", "")) for a in op.attrs)
    return replace(op.without_spec_parts(), targets=targets, attrs=attrs, comments={})


def read_back(op):
    tree = Tree({"a_def.cpp": cpp_text(op).encode(errors="surrogateescape")})
    return read_cpp("a_def.cpp", Config(), tree)


@given(strategies.ops().map(sayable))
def test_cpp_reads_back_as_the_model(op):
    reading = read_back(op)
    assert reading.ops == (op,), reading.findings


@given(strategies.ops())
def test_a_prototype_agrees_with_its_op(op):
    text = proto_text(op)
    file = parse_prototype(Source("a_proto.h", text))
    assert check_prototype(file, op, Config(), Tree({"a_proto.h": text.encode()})) == []


def test_shared_lists_are_named_once_and_socs_share_a_config():
    text = cpp_text(find_op("AmpUpdateScale", SPECS))
    assert (
        text.count("ge::DT_BF16")
        == text.count("ge::FORMAT_ND")
        == text.count("OpAICoreConfig")
        == 1
    )
    assert '        this->AICore().AddConfig("ascend910_93", config);\n' in text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (float32(0.1), "0.1f"),
        (float32(1 / 6), "0.16666667f"),
        (-0.0, "-0.0f"),
        (-(2**63), "INT64_MIN"),
        (2**64 - 1, "18446744073709551615UL"),
        (((1,), ()), "{{1}, {}}"),
        ('"\\\n\x1b1??/中\u202e', r'"\"\\\n\0331?\?/中\342\200\256"'),
    ],
)
def test_literals_keep_their_value(value, text):
    assert value_text(value) == text


def test_a_summary_stays_inside_its_comment():
    op = replace(find_op("Scale", SPECS), summary="a */ REG_OP(X) /*/\n#error")
    file = parse_prototype(Source("a_proto.h", proto_text(op)))
    assert [found.name.text for found in file.registrations] == ["Scale"]


def test_markdown_has_the_three_tables():
    text = markdown_text(find_op("SimThreadExponential", SPECS))
    assert "| self | input | required | bfloat16, float16, float32 | ND |\n" in text
    assert "| lambd | float | required | 1.0 |\n" in text
    assert "### ascend910b, ascend910_93, ascend950\n\n| self | self (output) |\n" in text
    assert "910" not in markdown_text(find_op("SimThreadExponential", SPECS), ["ascend950"])


def test_text_stays_text_in_markdown():
    op = find_op("Scale", SPECS)
    attr = replace(op.attrs[0], comment="a | <b>\n*c*")
    text = markdown_text(replace(op, summary="1. [x](y)", attrs=(attr,)))
    assert "\n1\\. \\[x\\](y)\n" in text
    assert "| 1 | a \\| \\<b\\> \\*c\\* |\n" in text
