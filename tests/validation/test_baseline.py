import json
import shutil

import pytest

NAME = "opspec-baseline.json"


@pytest.fixture
def accepted(opspec, spec, tmp_path):
    """Two faults, both in the baseline."""
    spec("a/a.yaml", dtypes="[flaot16]")
    spec("b/b.yaml", op="Mul", dtypes="[itn8]")
    assert opspec("validate").exit_code == 1
    assert opspec("validate", "--write-baseline").exit_code == 0
    return tmp_path / NAME


def paths_in(baseline):
    return [entry["path"] for entry in json.loads(baseline.read_text())["findings"]]


def test_day_one_is_green(opspec, accepted, rules):
    result = opspec("validate", "--strict")
    assert result.exit_code == 0
    assert f"2 findings accepted in {NAME}" in result.stdout
    assert "Not checked in full: 2 files" in result.stdout
    assert rules("--no-baseline") == ["unknown-dtype"] * 2


def test_moved_lines_and_the_working_folder_do_not_matter(accepted, spec, rules, monkeypatch):
    spec("a/a.yaml", dtypes="[float32,   flaot16]", before="\n\n")
    monkeypatch.chdir("b")
    assert rules("..") == rules(accepted.parent) == rules() == []


def test_paths_in_a_message_do_not_matter(opspec, write, rules, tmp_path, monkeypatch):
    write("repo/.git/HEAD", "")
    write("repo/a.yaml", "opspec: 1".encode("utf-16"))
    opspec("validate", tmp_path / "repo", "--write-baseline")
    shutil.move("repo", "moved")
    assert rules("moved") == []
    monkeypatch.chdir("moved")
    assert rules() == []


@pytest.mark.parametrize("dtypes", ["[flaot16, flaot32]", "[flaot16]\n  U: [flaot16]"])
def test_a_new_fault_of_the_same_rule_in_the_same_file_shows(accepted, spec, rules, dtypes):
    spec("a/a.yaml", dtypes=dtypes)
    assert rules().count("unknown-dtype") == 1


def test_a_stale_entry_is_a_warning_at_its_line(opspec, accepted, spec, rules):
    spec("b/b.yaml", op="Mul")
    [finding] = json.loads(opspec("validate", "--output-format", "json").stdout)
    assert (finding["rule"], finding["path"], finding["line"]) == ("stale-baseline-entry", NAME, 5)
    assert opspec("validate").exit_code == 0
    assert opspec("validate", "--strict").exit_code == 1
    assert rules("a") == []


def test_a_deleted_file_leaves_a_stale_entry(accepted, rules):
    shutil.rmtree("b")
    assert rules() == ["stale-baseline-entry"]


def test_pruning_accepts_nothing_new(opspec, accepted, spec):
    spec("b/b.yaml", op="Mul")
    spec("c.yaml", op="Sub", dtypes="[nonsense]")
    assert opspec("validate", "--prune-baseline").exit_code == 1
    assert paths_in(accepted) == ["a/a.yaml"]


def test_writing_for_one_folder_keeps_the_rest(opspec, accepted, spec):
    spec("b/b.yaml", op="Mul")
    spec("b/c.yaml", op="Sub", dtypes="[nonsense]")
    opspec("validate", "b", "--write-baseline")
    assert paths_in(accepted) == ["a/a.yaml", "b/c.yaml"]


def test_a_finding_between_two_files_needs_both_in_the_run(opspec, spec, rules):
    spec("a/a.yaml")
    spec("b/b.yaml")
    opspec("validate", "--write-baseline")
    assert rules() == rules("a") == rules("b") == rules("b", "a") == []


def test_a_companions_fault_stays_accepted_when_its_definition_moves(
    opspec, definition, write, rules
):
    source = definition("add/op_host/add_def.cpp")
    write("add/op_host/config/ascend910b/add_binary.json", '{"op_type": "Add", "op_list": []}')
    assert "1 finding accepted" in opspec("validate", "--write-baseline").stdout
    source.rename(source.with_name("add.cpp"))
    assert rules() == []


def test_a_formatter_or_windows_editor_does_no_harm(accepted, rules):
    text = json.dumps(json.loads(accepted.read_text()), indent="\t", sort_keys=True)
    accepted.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert rules() == []


def test_version_1_opens(spec, write, rules):
    spec("a.yaml", socs="[ascend1]")
    entry = {"path": "gone.yaml", "rule": "unknown-soc", "about": ["ascend2"]}
    write(NAME, json.dumps({"opspec-baseline": 1, "findings": [entry]}))
    assert rules() == ["unknown-soc", "stale-baseline-entry"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "my notes",
        "[]",
        '{"findings": []}',
        '{"opspec-baseline": 2, "findings": []}',
        '{"opspec-baseline": 1, "findings": [{"path": 1, "rule": "a"}]}',
        '{"opspec-baseline": 1, "findings": [{"path": "a", "rule": "a", "about": "b"}]}',
        '{"opspec-baseline": 1, "findings": [3]}',
        "[" * 10_000,
    ],
    ids=lambda text: text[:40],
)
def test_another_kind_of_file_is_neither_used_nor_replaced(opspec, spec, write, text):
    spec("a.yaml")
    other = write("other.json", text)
    for options in ([], ["--write-baseline"]):
        result = opspec("validate", "--baseline", other, *options)
        assert result.exit_code == 2
        assert "other.json is" in result.stderr
    assert other.read_text() == text


def test_the_config_may_name_it(opspec, spec, write, tmp_path):
    spec("a.yaml", dtypes="[flaot16]")
    write("opspec.toml", 'baseline = "ci/accepted.json"')
    assert "does not exist" in opspec("validate").stderr
    opspec("validate", "--write-baseline")
    assert paths_in(tmp_path / "ci/accepted.json") == ["../a.yaml"]
    assert opspec("validate").exit_code == 0


def test_finding_nothing_is_never_accepted(opspec, tmp_path):
    assert opspec("validate", "--write-baseline").exit_code == 1
    assert not (tmp_path / NAME).exists()
