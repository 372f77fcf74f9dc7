import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec.companions.binary_json import Entry, EntryTensor, parse_binary_json
from opspec.companions.coverage import coverage
from opspec.companions.json_text import extent_of
from opspec.companions.source import Source
from opspec.config import Config
from opspec.model import Target, Tensor

CONFIG = "math/blend/op_host/config"
BIAS = '{"name": "bias", "index": 1, "dtype": "float16", "format": "ND", "paramType": "optional"}'
PARTS = '{"name": "parts", "index": 2, "dtype": "int32", "format": "ND", "paramType": "dynamic"}'
X16 = '{"name": "x", "index": 0, "dtype": "float16", "format": "ND", "paramType": "required"}'
MODE = '{"name": "mode", "dtype": "string", "value": null}'
EPS = '{"name": "eps", "dtype": "float", "value": 0.5}'
BREAK = ",\n        "


def change(repo, edit):
    document = json.loads(repo.text("binary"))
    edit(document["op_list"])
    repo.write("binary", json.dumps(document, indent=2))


@pytest.mark.parametrize(
    ("old", "new", "rule", "underlined", "said", "in_definition"),
    [
        ('"Blend",', '"blend",', "binary-op-type", '"blend"', "registers `Blend`", "Blend"),
        ("_single", "_half", "binary-duplicate-filename", '"Blend_half"', "Blend_half", "Blend"),
        (BIAS + ",", "", "binary-tensors", PARTS.join("[]"), "2 inputs (x, parts)", "bias"),
        (X16 + BREAK + BIAS, BIAS + BREAK + X16, "binary-tensors", '"bias"', "(bias, x,", '"x"'),
        (X16, "null", "binary-tensors", "null", "`x` is null", '"x"'),
        (f"[{PARTS}]", PARTS, "binary-tensors", PARTS, "not wrapped", "parts"),
        (X16, f"[{X16}]", "binary-tensors", f"[{X16}]", "`x` is wrapped", '"x"'),
        (MODE + BREAK + EPS, EPS + BREAK + MODE, "binary-attr-order", '"eps"', "(eps, m", "mode"),
        ('"eps"', '"esp"', "binary-attr-set", '"esp"', "`esp` where the definition has", "eps"),
        (EPS + ",", "", "binary-attr-set", "[", "lacks the attribute `eps`", "eps"),
        (EPS, f"{EPS}, {EPS}", "binary-attr-set", '"eps"', "repeats", "Blend"),
        ('"float", ', '"int", ', "binary-attr-type", '"int"', "`eps` is int here", "eps"),
        ('"index": 2', '"index": 1', "binary-index", "1", "`parts` has index 1", "parts"),
        ('"optional"', '"required"', "binary-param-type", '"required"', "`bias` is req", "bias"),
    ],
)
def test_a_fault_in_every_entry_is_one_finding(
    repo, old, new, rule, underlined, said, in_definition
):
    repo.edit("binary", old, new)
    finding = repo.only(rule, "binary")
    assert (finding.op, finding.soc) == ("Blend", "ascend950")
    assert repo.underlined(finding.span) == underlined
    assert said in finding.message
    assert in_definition in repo.line(finding.related[-1].span)
    assert finding.related[-1].span.path.endswith("blend_def.cpp")


def test_a_fault_in_a_later_entry_is_found_there(repo):
    change(repo, lambda entries: entries[1]["attrs"].pop())
    finding = repo.only("binary-attr-set", "binary")
    assert finding.span.line > repo.text("binary").partition("Blend_single")[0].count("\n")


def test_messages_do_not_change_with_the_number_of_entries_at_fault(repo):
    repo.edit("binary", '"eps"', '"esp"', 1)
    first = repo.only("binary-attr-set", "binary")
    repo.edit("binary", '"eps"', '"esp"')
    assert repo.only("binary-attr-set", "binary").message == first.message


def test_a_row_without_an_entry(repo):
    change(repo, list.pop)
    finding = repo.only("binary-row-missing", "binary")
    assert finding.severity == "error"
    assert finding.message.endswith("1 row of Blend: (x, parts, y) = (float32, int32, float32)")
    assert repo.underlined(finding.span) == '"op_list"'


@pytest.mark.parametrize(
    ("key", "value", "shown"), [("dtype", "int8", "int8"), ("format", "FRACTAL_NZ", "FRACTAL_NZ")]
)
def test_an_entry_without_a_row(repo, key, value, shown):
    def add(entries):
        entries.append(json.loads(json.dumps(entries[0])) | {"bin_filename": "Spare"})
        entries[-1]["inputs"][0][key] = value

    change(repo, add)
    finding = repo.only("binary-row-extra", "binary")
    assert finding.severity == "warning"
    assert shown in finding.message
    assert repo.underlined(finding.span) == '"Spare"'


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (BIAS, "null"),
        ('"bias", "index": 1, "dtype": "float16"', '"bias", "index": 1, "dtype": "int8"'),
        ('"name": "x"', '"name": "self"'),
        ('"index": 2', '"index": "2"'),
        ('"ND"', '"NCHW"'),
        ('"ND"', '"FRACTAL_NZ", "format_match_mode": "FormatAgnostic"'),
        ('"ND"', '"FRACTAL_NZ", "formatForBinQuery": ["ND"]'),
        ('"float16"', '"int16", "dtype_match_mode": "DtypeByte"'),
        ('"float32"', '"int8", "dtypeForBinQuery": ["int8", "float32"]'),
        ('"dtype": "int",', '"dtype": "int64",'),
        ('"string"', '"str"'),
    ],
)
def test_normal_variations(repo, old, new):
    repo.edit("binary", old, new)
    assert repo.rules() == []


def test_matching_by_width_stays_within_the_width(repo):
    repo.edit("binary", '"float32"', '"int64", "dtype_match_mode": "DtypeByte"')
    assert repo.rules() == ["binary-row-missing", "binary-row-extra"]


def test_rows_are_not_judged_where_the_op_has_its_own_lookup(repo):
    change(repo, lambda entries: (entries.pop(), entries[0].update(simplified_key="diy,1")))
    assert repo.rules() == []


@pytest.mark.parametrize(
    ("soc", "advice"), [("ascend310p", "delete the folder"), ("ascend910_95", "to `ascend950`")]
)
def test_a_stray_folder_is_one_finding(repo, soc, advice):
    shutil.move(f"{CONFIG}/ascend950", f"{CONFIG}/{soc}")
    finding = repo.only("binary-stray-soc", f"{CONFIG}/{soc}/blend_binary.json")
    assert finding.soc == soc
    assert advice in finding.help


def test_a_stray_folder_with_only_an_ini(repo):
    repo.write(f"{CONFIG}/mc62/blend_simplified_key.ini", repo.text("key"))
    repo.only("binary-stray-soc", f"{CONFIG}/mc62/blend_simplified_key.ini")


def test_a_soc_under_a_condition_is_neither_supported_nor_stray(repo):
    line = '        this->AICore().AddConfig("ascend950");\n'
    repo.edit("def", line, f"#ifdef NEW_CHIP\n{line}#endif\n")
    repo.edit("readme", "950DT</term> | √", "950DT</term> | ×")
    change(repo, list.pop)
    assert repo.rules() == []
    defined = Config(defines={"NEW_CHIP": "1"})
    assert repo.rules(config=defined) == ["readme-crossed-out", "binary-row-missing"]


@pytest.mark.parametrize("name", ["ascend950/blend.json", "blend_binary.json"])
def test_a_list_that_the_build_ignores(repo, name):
    change(repo, list.pop)
    shutil.move(repo.path("binary"), f"{CONFIG}/{name}")
    repo.only("binary-file-name", f"{CONFIG}/{name}")


def test_other_json_files_are_passed_over(repo):
    repo.write(f"{CONFIG}/MC62/blend_runtime_kb.json", '{"op_list": 1}\n{"id": 2}\n')
    repo.write(f"{CONFIG}/ascend950/notes.json", '{"owner": "me"}')
    assert repo.rules() == []


@pytest.mark.parametrize(
    ("old", "new", "underlined", "said"),
    [
        ('"Blend",', '"Blend"', '"', "not valid JSON"),
        ('"op_type": "Blend"', '"op_type": 3', "3", "`op_type` must be a string"),
        ('"op_list"', '"ops"', "{", "`op_list` must be a list"),
        ('"dtype": "float32"', '"dtype": null', "null", "`op_list[1].inputs[0].dtype` must be"),
        (EPS, "7", "7", "`op_list[0].attrs[1]` must be an object"),
        ('"ND"', '"ND", "formatForBinQuery": [[]]', "[[]]", "must be a list of strings"),
    ],
)
def test_a_malformed_file(repo, old, new, underlined, said):
    repo.edit("binary", old, new)
    finding = repo.only("malformed-companion", "binary")
    assert (finding.op, finding.soc) == ("Blend", "ascend950")
    assert repo.underlined(finding.span) == underlined
    assert said in finding.message


@pytest.mark.parametrize("text", ["", "[]", "[" * 100_000, "9" * 100_000])
def test_a_file_that_is_no_list_of_kernels(repo, text):
    repo.write("binary", text)
    repo.only("malformed-companion", "binary")


def test_entry_extents_cut_out_the_entries(repo):
    file = parse_binary_json(Source("b.json", repo.text("binary")))
    cut = [json.loads(file.source.at(extent)) for extent in file.entry_extents()]
    assert cut == file.document["op_list"]


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=12,
)


@given(JSON, st.sampled_from([None, 0, "\t"]), st.data())
def test_any_json_value_is_found_in_the_text(document, indent, data):
    text = json.dumps(document, indent=indent, ensure_ascii=False)
    value, keys = document, []
    while value and isinstance(value, list | dict):
        choices = list(value) if isinstance(value, dict) else range(len(value))
        keys.append(data.draw(st.sampled_from(choices)))
        value = value[keys[-1]]
    assert json.loads(text[slice(*extent_of(text, *keys))]) == value


PAIRS = st.lists(st.tuples(*[st.sampled_from(["int8", "bool", "float16"])] * 2), max_size=8)


@given(PAIRS.filter(len), PAIRS)
def test_coverage_is_the_difference_of_two_sets(rows, built):
    columns = [Tensor("t", column, ("ND",) * len(rows)) for column in zip(*rows, strict=True)]
    target = Target("ascend950", (columns[0],), (columns[1],), {})

    def side(dtype):
        return (EntryTensor("t", None, (dtype,), ("ND",), None, False, False, False),)

    missing, spare = coverage([Entry("", side(a), side(b), (), False) for a, b in built], target)
    assert sorted(rows[row] for row in missing) == sorted(set(rows) - set(built))
    assert [built[entry] for entry in spare] == [pair for pair in built if pair not in rows]
