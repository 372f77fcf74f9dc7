"""Small programs in programs/, each with the output that it has when g++ compiles it."""

import re
from pathlib import Path

import pytest

PRELUDE = """
static std::ostringstream shown;
template <class... T> void show(T... values) { ((shown << values << ' '), ...); }
"""
PROGRAMS = [
    pytest.param(code, output, id=f"{path.stem}: {title}")
    for path in sorted((Path(__file__).parent / "programs").glob("*.txt"))
    for title, code, output in re.findall(
        r"(?ms)^=== (.*?)\n(.*?)^--> ([^\n]*)", path.read_text("utf-8")
    )
]


@pytest.mark.parametrize(("code", "output"), PROGRAMS)
def test_a_program_gives_what_a_compiler_gives(op_of, code, output):
    body = 'probe::run(); Attr("shown").String(shown.str().c_str());'
    op = op_of(body, before=f"{PRELUDE}namespace probe {{\n{code}}}")
    assert op.attrs[0].default.rstrip() == output


def test_math_h_overloads_the_global_functions(op_of):
    op = op_of('Attr("size").Int(sizeof(sqrt(2.0f)) + abs(-1.5) * 2);', before="#include <math.h>")
    assert op.attrs[0].default == 7
