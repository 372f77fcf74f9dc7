"""Pairing the ops of two folders, and sides that cannot be read."""

import json

import pytest


def test_another_folder_or_kind_of_source_is_no_change(opspec, spec, definition):
    definition("old/math/add/op_host/add_def.cpp")
    spec("new/specs/plus.yaml")
    assert opspec("diff", "old", "new").stdout == "Compared 1 op: no change for callers.\n"


def test_an_msopgen_prototype_stands_for_every_soc(spec, write, rules):
    x, y = ({"name": name, "type": ["fp16"], "format": ["ND"]} for name in "xy")
    prototype = write("a.json", json.dumps([{"op": "Add", "input_desc": [x], "output_desc": [y]}]))
    wider = spec("a.yaml", inputs="[{name: x}]", attrs="[]")
    assert rules(prototype, wider) == ["added-rows"]
    assert rules(wider, prototype) == ["removed-rows"]


def test_an_op_may_be_split_by_soc(spec, rules):
    spec("old/add.yaml")
    spec("new/a.yaml", socs="[ascend910b]")
    spec("new/b.yaml", socs="[ascend950]")
    assert rules("old", "new") == rules("new", "old") == []


def test_added_and_removed_ops(spec, changes):
    spec("old/add.yaml")
    spec("new/mul.yaml", op="Mul")
    found = {(finding["rule"], finding["op"]) for finding in changes("old", "new")}
    assert found == {("removed-op", "Add"), ("added-op", "Mul")}


def test_experimental_ops_are_a_set_of_their_own(spec, rules):
    for side in ("old", "new"):
        spec(f"{side}/experimental/add/add.yaml")
    spec("old/add/add.yaml")
    assert rules("old", "new") == ["removed-op"]


def test_an_op_may_leave_experimental_but_not_enter_it(spec, rules):
    spec("a/experimental/add/add.yaml")
    spec("b/add/add.yaml")
    assert rules("a", "b") == []
    assert "removed-op" in rules("b", "a")


@pytest.mark.parametrize(
    "content", ["opspec: 1\nop: Add\ninputs: [", "opspec: 1\nop: Add".encode("utf-16")]
)
def test_an_unreadable_side_is_an_error_and_no_removal(spec, write, rules, content):
    spec("good/add.yaml")
    write("bad/add.yaml", content)
    for sides in (("good", "bad"), ("bad", "good"), ("good/add.yaml", "bad/add.yaml")):
        assert rules(*sides) == ["uncompared-definition"]
    assert rules("bad", "bad") == ["uncompared-definition"]


def test_an_old_fault_is_a_note_while_its_files_are_the_same(spec, definition, write, changes):
    for side in ("old", "new"):
        spec(f"{side}/mul.yaml", op="Mul")
        definition(f"{side}/add.cpp", head='#include "kinds.h"', dtypes="UNDECLARED")
        write(f"{side}/kinds.h", "")
    assert {finding["severity"] for finding in changes("old", "new")} == {"note"}
    write("new/kinds.h", "const int other = 1;")
    assert {finding["severity"] for finding in changes("old", "new")} == {"error"}


def test_a_side_with_nothing_in_it(opspec, spec, write, rules):
    spec("specs/add.yaml")
    notes = write("docs/notes.txt", "")
    assert rules("docs", "specs") == rules("specs", notes) == ["no-definitions"]
    assert "breaking" not in opspec("diff", "docs", "specs").stdout
    assert rules("specs", "docs") == ["removed-op"]
    assert opspec("diff", "specs", "absent").exit_code == 2
    assert opspec("diff", "specs").exit_code == 2
