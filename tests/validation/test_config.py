import fnmatch
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec.config import Config, load_config
from opspec.errors import UsageError
from opspec.patterns import PathPatterns

FULL = """\
version = 1
exclude = ["third_party", "gen/**/*.yaml"]  # 不检查
defines = ["FAST", "LEVEL=2", "EMPTY="]
include-dirs = ["inc"]
extra-socs = ["ascend960"]
baseline = "ci/accepted.json"

[rules]
removed-op = "warning"

[per-path-ignores]
"legacy/" = ["removed-soc", "removed-rows"]

[generate]
proto = false
binary = true
license-header = '''
Line one
Line two'''
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_no_file_gives_the_defaults():
    assert load_config(["."]) == Config()
    assert not Config().excludes("anything")


@pytest.mark.parametrize("saved", [FULL, "\ufeff" + FULL, FULL.replace("\n", "\r\n")])
def test_every_key(write, saved):
    write("repo/opspec.toml", saved)
    write("repo/inc/a.h", "")
    config = load_config(["repo/math/add/add.yaml"])
    assert config.root == "repo"
    assert config.defines == {"FAST": "1", "LEVEL": "2", "EMPTY": ""}
    assert config.include_dirs == (os.path.join("repo", "inc"),)
    assert config.extra_socs == ("ascend960",)
    assert config.baseline == os.path.join("repo", "ci", "accepted.json")
    assert config.levels == {"removed-op": "warning"}
    assert config.ignores["removed-rows"].match("repo/a/legacy/x.cpp")
    assert config.generate_off == {"proto"}
    assert config.license_header == "Line one\nLine two"
    assert config.excludes("repo/a/third_party/x.cpp")
    assert not config.excludes("third_party")


def test_the_nearest_file_wins_unless_one_is_named(write):
    outer = write("opspec.toml", 'extra-socs = ["outer"]')
    write("sub/opspec.toml", 'extra-socs = ["inner"]')
    assert load_config(["sub/ops"]).extra_socs == ("inner",)
    assert load_config([]).extra_socs == ("outer",)
    assert load_config(["sub/ops"], str(outer)).extra_socs == ("outer",)


@pytest.mark.parametrize(
    ("text", "message", "help"),
    [
        ("# excludes\n\nexcludes = []", "opspec.toml:3: unknown key `excludes`", "`exclude`?"),
        ("include_dirs = []", ":1: unknown key", "`include-dirs`?"),
        ('\nexclude = "build"', ":2: `exclude` must be a list of strings", 'exclude = ["'),
        ('exclude = [\n"a",\n"b\\\\c"]', "`b\\c` is not a path pattern", "`/`"),
        ('exclude = ["a\\build"]', "not a path pattern", "`/`"),
        ('baseline = "a\\u0000"', "not a file name", "`/`"),
        ('exclude = ["!keep"]', "not a path pattern", "only `*`"),
        ('exclude = ["../x"]', "not a path pattern", "below"),
        ('[rules]\nremoved-opp = "off"', ":2: `removed-opp` is not a rule", "`removed-op`?"),
        ('[rules]\nremoved-op = "warn"', ":2: `warn` is not a level", "`warning`?"),
        ("[rules]\nremoved-op = false", "not a level", "note and off"),
        ('[rules]\nexclude = ["a"]', ":2: `exclude` is not a rule", "above the first"),
        ('[per-path-ignores]\na = ["zzz"]', ":2: `zzz` is not a rule", "opspec explain"),
        ("[generate]\nprotos = false", ":2: unknown key", "`proto`?"),
        ('[generate]\nproto = "no"', "must be true or false", "proto = false"),
        ('defines = ["-DX"]', "not a macro name", "no -D"),
        ('include-dirs = ["absent"]', "not a folder", "path from"),
        ('extra-socs = ["../x"]', "cannot name a SoC", "letters"),
        ("version = 2\nnew-key = 1", "version 1 only", "upgrade"),
        ("rules = 1", "must be a table", "[rules]"),
        ("exclude = [a]", "not valid TOML: Invalid value (at line 1", "quotes"),
        ("a = " + "[" * 5000, "not valid TOML", "quotes"),
        ("#" * 2**21, "limit of 1 MiB", "baseline"),
        ("exclude = []".encode("utf-16"), "UTF-16", "UTF-8"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_mistakes_name_their_line_and_fix(write, text, message, help):
    write("opspec.toml", text)
    with pytest.raises(UsageError) as caught:
        load_config(["."])
    assert message in caught.value.message
    assert help in caught.value.help


@pytest.mark.parametrize(
    ("pattern", "matching", "others"),
    [
        ("build", ["build", "a/build/x.cpp"], ["builds", "a/rebuild"]),
        ("/build", ["build/x"], ["a/build"]),
        ("./build/", ["build/x"], ["a/build"]),
        ("a/b", ["a/b", "a/b/c"], ["x/a/b", "a/bc"]),
        ("*.yaml", ["x.yaml", "a/b.yaml.yaml"], ["x.yaml2"]),
        ("a/*/c", ["a/b/c"], ["a/c", "a/b/b/c"]),
        ("a/**/c", ["a/c", "a/b/b/c/d"], ["a/cc"]),
        ("a/**", ["a/b/c"], ["b/a/c"]),
        ("v?", ["v1"], ["v", "v/1", "v12"]),
        ("c++ (旧)", ["c++ (旧)/x"], ["cc 旧"]),
    ],
)
def test_patterns(pattern, matching, others):
    patterns = PathPatterns(".", [pattern])
    assert [path for path in matching + others if patterns.match(path)] == matching


def slow_match(pattern, names):
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(slow_match(pattern[1:], names[skip:]) for skip in range(len(names) + 1))
    return (
        bool(names)
        and fnmatch.fnmatchcase(names[0], pattern[0])
        and slow_match(pattern[1:], names[1:])
    )


@given(
    st.lists(st.just("**") | st.text("ab*?", min_size=1, max_size=4), min_size=1, max_size=4),
    st.lists(st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=5), min_size=9),
)
def test_patterns_agree_with_plain_backtracking(pattern, paths):
    patterns = PathPatterns("/r", ["/" + "/".join(pattern)])
    for names in paths:
        assert patterns.match("/r/" + "/".join(names)) == slow_match(pattern, names)


def test_bare_cr_is_named_as_the_cause(opspec, spec, write):
    spec("a.yaml")
    write("opspec.toml", b"exclude = []\rdefines = []\r")
    assert "bare CR" in opspec("validate").stderr
