"""Which files are an op's companions."""

import os
import shutil

import pytest

from opspec.companions.check import check_companions
from opspec.companions.locate import owner_paths
from opspec.config import Config, load_config
from opspec.project.loading import load
from opspec.tree import Tree

COMPANIONS = ("binary", "key", "proto", "readme", "cmake", "kernel cmake", "config")
HOST = "math/blend/op_host"
MIX_BINARY = f"{HOST}/config/ascend950/mix_binary.json"


def test_a_clean_folder_lists_what_was_checked(repo):
    report = repo.report()
    assert report.findings == ()
    assert report.files == tuple(sorted(str(repo.path(name)) for name in COMPANIONS))


@pytest.mark.parametrize("start", ["math/blend", HOST])
def test_companions_are_found_from_inside_the_folder(repo, monkeypatch, start):
    monkeypatch.chdir(start)
    assert len(repo.report().files) == len(COMPANIONS)


def test_the_config_of_an_enclosing_repository_is_not_ours(repo):
    os.mkdir("math/.git")
    repo.write("config", "broken")
    assert repo.rules() == []


@pytest.mark.parametrize("name", COMPANIONS)
def test_files_as_windows_saves_them(repo, name):
    text = repo.text(name)
    repo.write(name, text.replace("\n", "\r\n").replace("    ", "\t").encode("utf-8-sig"))
    assert repo.rules() == []
    repo.write(name, f"\n{text}".replace("\n", "\r"))
    assert "bare CR" in repo.only("malformed-companion", name).message
    repo.write(name, text.encode("utf-16"))
    assert "UTF-16" in repo.only("unreadable-file", name).message


@pytest.mark.parametrize("name", ["key", "proto", "cmake"])
def test_comments_in_gbk(repo, name):
    repo.write(name, repo.text(name).encode("gbk"))
    assert repo.rules() == []


def test_excluded_files_are_not_read(repo):
    repo.write("binary", "broken")
    repo.write("config", "broken")
    repo.write("opspec.toml", 'exclude = ["*.json"]')
    assert repo.rules(config=load_config(["."])) == []


def test_an_overlay_is_read_in_place_of_the_disk(repo):
    tree = Tree({str(repo.path("key")): b"[Other]", str(repo.path("readme")): None})
    report = check_companions(load(["."], tree=tree), Config(), tree)
    assert [finding.rule for finding in report.findings] == ["simplified-key-section"]
    assert str(repo.path("readme")) not in report.files


def test_a_folder_without_op_host_adopts_nothing(repo):
    shutil.move(repo.path("def"), "math/blend/blend_def.cpp")
    shutil.rmtree(HOST)
    repo.edit("readme", "√", "×")
    repo.edit("cmake", "mc62", "bogus")
    assert repo.rules() == []


@pytest.fixture
def two_ops(repo):
    """Mix shares the op_host/ of Blend, and has another attribute."""
    for name, copy in (("def", f"{HOST}/mix.cpp"), ("binary", MIX_BINARY)):
        repo.write(copy, repo.text(name).replace("Blend", "Mix").replace("eps", "tiny"))
    return repo


def test_a_companion_belongs_to_the_op_that_it_names(two_ops):
    assert two_ops.rules() == []
    two_ops.edit(MIX_BINARY, "tiny", "eps")
    assert two_ops.only("binary-attr-set", MIX_BINARY).op == "Mix"


def test_a_wrong_op_type_is_laid_to_the_op_of_the_file_name(two_ops):
    two_ops.edit(MIX_BINARY, '"Mix"', '"Mixer"')
    assert two_ops.only("binary-op-type", MIX_BINARY).op == "Mix"


def test_the_readme_is_about_the_op_of_its_title(two_ops):
    two_ops.edit("readme", "DT</term> | √", "DT</term> | ×")
    assert two_ops.only("readme-crossed-out", "readme").op == "Blend"


def test_an_op_does_not_inherit_from_one_that_was_not_asked_for(two_ops):
    two_ops.edit("readme", "√", "×")
    assert two_ops.rules(f"{HOST}/mix.cpp") == []


def test_an_op_does_not_inherit_from_one_that_cannot_be_read(two_ops):
    two_ops.edit("def", "Int(2)", "Int(unknown())")
    assert two_ops.rules() == []


@pytest.mark.parametrize("name", COMPANIONS[:-1])
def test_owner_of_a_companion(repo, name):
    assert owner_paths(str(repo.path(name))) == ("math/blend",)


def test_owner_of_the_repository_config(repo):
    assert owner_paths(str(repo.path("config"))) == (".",)


@pytest.mark.parametrize(
    "name",
    [
        "def",
        "README.md",
        "math/CMakeLists.txt",
        "math/blend/docs/README.md",
        "math/blend/tests/CMakeLists.txt",
        f"{HOST}/config/ascend950/blend_runtime_kb.json",
    ],
)
def test_other_files_have_no_owner(repo, name):
    repo.write(name, "")
    assert owner_paths(str(repo.path(name))) == ()


def test_an_op_may_be_defined_twice_for_different_socs(repo):
    line = 'this->AICore().AddConfig("%s");'
    repo.write(f"{HOST}/blend_older_def.cpp", repo.text("def").replace(line % "ascend950", ""))
    repo.edit("def", line % "ascend910b", "")
    assert repo.rules() == []
    repo.edit("readme", "√", "×")
    assert [finding.soc for finding in repo.report().findings] == ["ascend950", "ascend910b"]


@pytest.mark.parametrize("name", ["proto", "readme"])
def test_bare_cr_with_a_last_line_end_is_not_a_pass(repo, name):
    repo.write(name, repo.text(name).replace("\n", "\r") + "\n")
    assert "bare CR" in repo.only("malformed-companion", name).message


@pytest.mark.parametrize("name", ["proto", "readme", "cmake"])
def test_utf16_without_its_mark_is_not_a_pass(repo, name):
    repo.write(name, repo.text(name).encode("utf-16-le"))
    assert "UTF-16" in repo.only("malformed-companion", name).message


@pytest.mark.parametrize("name", ["binary", "key", "proto", "readme", "cmake"])
def test_a_link_that_leads_nowhere_is_not_a_pass(repo, name):
    repo.path(name).unlink()
    repo.path(name).symlink_to("nowhere")
    repo.only("unreadable-file", name)
