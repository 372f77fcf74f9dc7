"""`diff --against`, on real repositories."""

import os
import shutil
import subprocess

import pytest

HEAD = ("--against", "HEAD")
KINDS = "const std::vector<ge::DataType> KINDS = {ge::DT_FLOAT16, %s};"


def git(*args):
    options = ("-c", "user.name=a", "-c", "user.email=a@b", "-c", "protocol.file.allow=always")
    subprocess.run(["git", *options, *map(str, args)], check=True, capture_output=True)


def commit(folder="."):
    git("-C", folder, "add", "-A")
    git("-C", folder, "commit", "-m", "change")


@pytest.fixture(autouse=True)
def repository(opspec, spec, monkeypatch):
    """Enough other ops that only those that a change reaches are read."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    git("init")
    for name in ("Mul", "Sub", "Div", "Neg"):
        spec(f"others/{name}.yaml", op=name)
    commit()


def test_an_edit_shows_both_sides_lines_and_touches_nothing(opspec, spec, tmp_path):
    spec("数学/add.yaml")
    commit()
    spec("数学/add.yaml", types="{T: [float16]}")
    os.utime("others/Mul.yaml", (0, 0))

    def snapshot():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = snapshot()
    result = opspec("diff", *HEAD)
    assert snapshot() == before
    assert result.exit_code == 1
    assert "types: {T: [float16]}" in result.stdout
    assert "types: {T: [float16, float32]}" in result.stdout
    assert "Compared 1 op" in result.stdout


def test_committed_staged_and_untracked_changes_all_count(spec, changes, monkeypatch):
    spec("others/Mul.yaml", op="Mul", socs="[ascend950]")
    commit()
    git("rm", "others/Sub.yaml")
    spec("new.yaml")
    monkeypatch.chdir("others")
    found = {(f["op"], f["rule"], f["path"]) for f in changes("--against", "HEAD~1", "..")}
    assert found == {
        ("Mul", "removed-soc", "../others/Mul.yaml"),
        ("Sub", "removed-op", "../others/Sub.yaml"),
        ("Add", "added-op", "../new.yaml"),
    }


def test_a_deleted_path_is_a_removal(opspec, spec, rules):
    spec("math/add/add.yaml")
    commit()
    shutil.rmtree("math")
    assert rules(*HEAD, "math/add") == rules(*HEAD, "math/add/add.yaml") == ["removed-op"]
    assert rules(*HEAD, "others") == []
    assert "op: Add" in opspec("diff", *HEAD).stdout
    assert opspec("diff", *HEAD, "math/ad").exit_code == 2


def test_moving_between_cpp_and_a_spec(spec, definition, rules):
    definition("add/op_host/add_def.cpp")
    commit()
    added = spec("add/add.yaml")
    assert rules(*HEAD) == []
    commit()
    added.unlink()
    assert rules(*HEAD) == []


def test_a_header_changes_the_ops_that_include_it(definition, write, rules):
    definition("add/op_host/add_def.cpp", head='#include "outer.h"', dtypes="KINDS")
    write("common/outer.h", '#include "detail/kinds.tbl"')
    kinds = write("common/detail/kinds.tbl", KINDS % "ge::DT_FLOAT")
    commit()
    kinds.write_text(KINDS % "ge::DT_BF16")
    assert rules(*HEAD) == rules(*HEAD, "add") == ["added-rows", "removed-rows"]
    kinds.unlink()
    assert rules(*HEAD) == ["uncompared-definition"]


def test_a_header_behind_a_link(definition, write, rules, tmp_path):
    definition("add/add_def.cpp", head='#include "link.h"', dtypes="KINDS")
    kinds = write("kinds.h", KINDS % "ge::DT_FLOAT")
    (tmp_path / "add/link.h").symlink_to("../kinds.h")
    commit()
    kinds.write_text(KINDS % "ge::DT_BF16")
    assert "removed-rows" in rules(*HEAD)


def test_another_definition_may_keep_the_op(spec, rules):
    spec("a.yaml", socs="[ascend950]")
    second = spec("b.yaml", socs="[ascend910b]")
    commit()
    second.unlink()
    assert rules(*HEAD) == ["removed-soc"]


def test_an_ignored_copy_hides_no_removal(spec, write, rules):
    write(".gitignore", "build/")
    source = spec("add.yaml")
    spec("build/add.yaml")
    commit()
    source.unlink()
    assert rules(*HEAD) == ["removed-op"]


def test_an_ignored_path_has_no_earlier_version(opspec, spec, write, rules):
    write(".gitignore", "build/")
    source = spec("build/a/b/add.yaml")
    assert rules(*HEAD, source.parent) == ["no-definitions"]
    assert "git ignores" in opspec("diff", *HEAD, source).stderr


def test_an_old_fault_blocks_only_a_change_to_its_files(opspec, spec, changes):
    spec("add.yaml", types="{T: [flaot16]}")
    commit()
    assert changes(*HEAD) == []
    assert opspec("diff", *HEAD, "add.yaml").exit_code == 0
    spec("add.yaml", types="{T: [flaot16, int8]}")
    [finding] = changes(*HEAD)
    assert (finding["severity"], finding["message"][:12]) == ("error", "neither side")
    spec("add.yaml")
    [finding] = changes(*HEAD)
    assert (finding["rule"], finding["path"]) == ("uncompared-definition", "add.yaml")
    assert finding["related"][0]["path"].startswith("add.yaml@")


def test_a_submodule(spec, rules, tmp_path_factory):
    origin = tmp_path_factory.mktemp("origin")
    git("init", origin)
    shutil.move(spec("add.yaml"), origin)
    commit(origin)
    git("submodule", "add", origin, "sub")
    assert rules(*HEAD) == ["added-op"]
    commit()
    spec("sub/add.yaml", socs="[ascend950]")
    assert rules(*HEAD) == ["removed-soc"]


def test_before_the_first_commit_every_op_is_new(rules):
    shutil.rmtree(".git")
    git("init")
    assert rules(*HEAD) == ["added-op"]


@pytest.mark.parametrize(
    ("ref", "advice"),
    [
        ("origin/main", "git fetch"),
        ("HEAD~5", "name a commit"),
        ("", "name a commit"),
        ("--output=x", "name a commit"),
        ("HEAD:others", "name a commit"),
        ("HEAD...HEAD", "merge-base"),
    ],
)
def test_a_ref_that_is_no_commit(opspec, ref, advice):
    result = opspec("diff", f"--against={ref}")
    assert result.exit_code == 2
    assert advice in result.stderr


def test_a_shallow_clone(opspec, spec, tmp_path):
    spec("add.yaml")
    commit()
    git("clone", "--depth=1", tmp_path.as_uri(), "clone")
    assert "git fetch --unshallow" in opspec("diff", "--against", "HEAD~1", "clone").stderr


def test_no_repository_or_no_git(opspec, monkeypatch, tmp_path):
    shutil.rmtree(".git")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    assert "inside a git work tree" in opspec("diff", *HEAD).stderr
    monkeypatch.setenv("PATH", "")
    assert "install git" in opspec("diff", *HEAD).stderr
