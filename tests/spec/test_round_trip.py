import json

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from opspec.emit.spec import spec_text
from opspec.emit.tables import ini_text, json_member, json_text, section
from opspec.spec.read import read_spec_text
from tests.conftest import ROOT
from tests.strategies import ops

SPECS = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "specs").glob("*.yaml"))]


@given(ops())
def test_any_model_survives_being_written_and_read(op):
    text = spec_text(op)
    reading = read_spec_text("op.yaml", text)
    assert reading.findings == (), text
    assert reading.ops == (op,), text


@settings(max_examples=20)
@given(ops())
def test_the_json_table_is_the_ini_table_as_the_json_module_prints_it(op):
    for target in op.targets.values():
        lines = section(op, target)
        groups = {}
        for line in ini_text(op.name, lines).split("\n")[1:-1]:
            key, _, value = line.partition("=")
            group, name = key.split(".")
            groups.setdefault(group, {})[name] = value.rstrip()
        expected = json.dumps({op.name: groups}, sort_keys=True, indent=4, separators=(",", ":"))
        assert json_text([json_member(op.name, lines)]) == expected


def test_the_shipped_specs_survive_too():
    for text in SPECS:
        (op,) = read_spec_text("op.yaml", text).ops
        assert read_spec_text("op.yaml", spec_text(op)).ops == (op,)


JUNK = st.sampled_from(
    [None, True, 0, -1, 1.5, "", "T", "ND", "x", "float16", [], [[]], {}, [None]]
)


@settings(max_examples=200)
@given(st.data())
def test_a_spec_with_any_part_replaced_gives_an_op_or_a_located_error(data):
    spec = yaml.safe_load(data.draw(st.sampled_from(SPECS)))
    holder = spec
    while True:
        key = data.draw(
            st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
        )
        if not (
            isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 3))
        ):
            break
        holder = holder[key]
    holder[key] = data.draw(JUNK)
    reading = read_spec_text("op.yaml", yaml.safe_dump(spec))
    assert bool(reading.ops) != bool(reading.findings)
    assert all(finding.span.line and finding.help for finding in reading.findings)
