"""Properties of the JSON editor and of the printed diff."""

import json
import re

from hypothesis import given
from hypothesis import strategies as st

from opspec.generation.json_edits import Restyler, same
from opspec.generation.patch import patch
from opspec.generation.workspace import Change

values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["x", '"]\n', "中", 0.0]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "a", "}"]), inner)
    ),
    max_leaves=10,
)
lines = st.lists(
    st.sampled_from([b"{\n", b"},\r\n", b"a\n", b"b\n", b"c\n", b"\xff\n"]), max_size=30
)


@given(values, values, st.sampled_from([None, 1, "\t"]))
def test_json_can_take_any_value(old, new, indent):
    text = json.dumps(old, indent=indent)
    result = json.loads(Restyler(text).patched(text, old, new))
    assert same(*(json.loads(json.dumps(value, sort_keys=True)) for value in (result, new)))


@given(lines, lines)
def test_a_patch_turns_the_old_lines_into_the_new(old, new):
    result, done = [], 0
    for line in patch([Change("f", b"".join(old), b"".join(new))]).splitlines(True)[2:]:
        if header := re.match(rb"@@ -(\d+),(\d+)", line):
            start = int(header[1]) - (header[2] != b"0")
            result, done = result + old[done:start], start
            continue
        if line[:1] != b"+":
            assert old[done] == line[1:]
            done += 1
        if line[:1] != b"-":
            result.append(line[1:])
    assert result + old[done:] == new
