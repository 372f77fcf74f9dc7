"""No damage to a file gives anything but a reading."""

import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from opspec.config import Config
from opspec.cpp.read import read_cpp
from opspec.tree import Tree

TEXT = (Path(__file__).parent / "programs" / "classes.txt").read_text("utf-8")
PROGRAMS = re.findall(r"(?ms)^=== .*?\n(.*?)^--> ", TEXT)
OP = """
struct Demo : ops::OpDef { Demo(const char* n) : OpDef(n) { run();
AICore().AddConfig("ascend950"); } };
OP_ADD(Demo);"""


@given(st.sampled_from(PROGRAMS), st.data())
def test_moving_one_token_gives_an_op_or_an_error(program, data):
    tokens = re.findall(r"\w+|\W", program)
    places = st.integers(0, len(tokens) - 1)
    tokens[data.draw(places)] = tokens[data.draw(places)]
    text = f"template <class... T> void show(T...) {{}}\n{''.join(tokens)}{OP}"
    reading = read_cpp("demo.cpp", Config(), Tree({"demo.cpp": text.encode()}))
    assert len(reading.ops) + sum(each.severity == "error" for each in reading.findings) == 1
