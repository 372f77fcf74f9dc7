"""A baseline against findings that sum up several faults."""

import json
from pathlib import Path

import pytest

from opspec import validate

STORED = Path(__file__).parent / "fixtures" / "baseline-v1.json"
# More rows than a message shows.
DTYPES = ["INT8", "INT16", "INT32", "INT64", "UINT8", "UINT16", "UINT32", "UINT64", "BOOL"]


def reported(**options):
    return [(finding.rule, finding.severity) for finding in validate(**options).findings]


@pytest.fixture
def promise(repo):
    """Gives Blend further rows, which its binary.json and its prototype both lack."""
    original = repo.text("def")

    def add_rows(dtypes):
        repo.write("def", original)
        repo.edit("def", "});", "".join(f", ge::DT_{dtype}" for dtype in dtypes) + "});")

    return add_rows


def test_a_partly_mended_finding_stays_accepted(promise):
    promise(DTYPES)
    validate(update_baseline="write")
    promise(DTYPES[1:])
    assert reported() == [("stale-baseline-entry", "note")] * 2
    assert reported(update_baseline="prune") == reported() == []
    promise(DTYPES)
    assert ("binary-row-missing", "error") in reported()


@pytest.mark.parametrize("dtypes", [[*DTYPES, "DOUBLE"], [*DTYPES[:-1], "DOUBLE"]])
def test_a_further_row_shows_even_where_the_message_is_cut_short(promise, dtypes):
    promise(DTYPES)
    validate(update_baseline="write")
    promise(dtypes)
    expected = [("proto-dtype", "warning"), ("binary-row-missing", "error")]
    assert reported() == reported(update_baseline="prune") == expected
    promise(DTYPES)
    assert reported() == []


def test_the_order_of_rows_does_not_matter(promise):
    promise(DTYPES)
    validate(update_baseline="write")
    promise(DTYPES[::-1])
    assert reported() == []


def test_mending_one_row_between_a_spec_and_its_cpp(opspec, repo, promise):
    assert opspec("import", ".").exit_code == 0
    promise(["INT8", "BOOL"])
    validate(update_baseline="write")
    promise(["BOOL"])
    assert reported() == [("stale-baseline-entry", "note")]
    promise(["BOOL", "UINT8"])
    assert reported() == [("spec-cpp-mismatch", "error")]


def test_mending_one_attribute_of_two(repo):
    repo.edit("binary", '"dtype": "string"', '"dtype": "bool"')
    repo.edit("binary", '"dtype": "float",', '"dtype": "list_int",')
    validate(update_baseline="write")
    repo.edit("binary", '"dtype": "bool"', '"dtype": "string"')
    assert reported() == [("stale-baseline-entry", "note")]
    repo.edit("binary", '"dtype": "int",', '"dtype": "bool",')
    assert ("binary-attr-type", "error") in reported()


def test_a_stored_baseline_still_matches(repo, promise):
    """Users keep such files, so when this fails, mend the code and not the fixture."""
    promise(["INT8"])
    repo.edit("def", '"ascend950");', '"ascend950");\n' + 'this->AICore().AddConfig("ascend9");')
    repo.edit("binary", '"op_type": "Blend"', '"op_type": "Blond"')
    repo.edit("binary", "Blend_single", "Blend_half")
    repo.edit("binary", '"float32"', '"int16"', 1)
    repo.edit("binary", '"index": 1', '"index": 7')
    repo.edit("binary", '"optional"', '"required"')
    repo.edit("binary", '"mode"', '"mood"', 1)
    repo.edit("binary", '"dtype": "float",', '"dtype": "bool",')
    repo.write("math/blend/op_host/config/mc62/blend_binary.json", repo.text("binary"))
    repo.write("math/blend/op_host/config/ascend910b/blend.json", repo.text("binary"))
    repo.edit("key", "[Blend]", "[blend]")
    repo.edit("proto", "0.00001f", "0.5f")
    repo.edit("proto", ".REQUIRED_ATTR(mode, String)", "")
    repo.edit("proto", "OPTIONAL_INPUT", "INPUT")
    repo.edit("proto", "DT_INT64", "DT_ITN64")
    repo.edit("proto", ".OUTPUT(", ".OUTPUT(z, TensorType::ALL()).OUTPUT(")
    repo.edit("readme", "950DT</term> | √", "950DT</term> | ×")
    repo.edit("cmake", '"mc62"', '"mc63" "mc62"')
    repo.edit("config", "Elsewhere", "Blend")
    repo.write("opspec-baseline.json", STORED.read_bytes())
    result = validate()
    assert result.findings == ()
    assert result.baselined == len(json.loads(STORED.read_bytes())["findings"])
