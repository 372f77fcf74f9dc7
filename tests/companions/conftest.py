import shutil
from pathlib import Path

import pytest

from opspec.companions.check import check_companions
from opspec.config import Config
from opspec.project.loading import load

FIXTURE = Path(__file__).parent / "fixtures" / "repo"
FILES = {
    "def": "math/blend/op_host/blend_def.cpp",
    "binary": "math/blend/op_host/config/ascend950/blend_binary.json",
    "key": "math/blend/op_host/config/ascend950/blend_simplified_key.ini",
    "proto": "math/blend/op_graph/blend_proto.h",
    "readme": "math/blend/README.md",
    "cmake": "math/blend/CMakeLists.txt",
    "kernel cmake": "math/blend/op_kernel/CMakeLists.txt",
    "config": "scripts/kernel/binary_config/ascendc_config.json",
}


class Repository:
    """A clean repository with one op, Blend, in the current folder. Files go by short names."""

    def path(self, name):
        return Path(FILES.get(name, name))

    def text(self, name):
        return self.path(name).read_text("utf-8")

    def write(self, name, content):
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def edit(self, name, old, new, count=-1):
        assert old in self.text(name)
        self.write(name, self.text(name).replace(old, new, count))

    def report(self, *paths, config=None):
        config = config or Config()
        project = load(paths or ["."], config)
        assert project.definitions, project.findings
        return check_companions(project, config)

    def rules(self, *paths, config=None):
        return [finding.rule for finding in self.report(*paths, config=config).findings]

    def only(self, rule, name):
        """The one finding that there must be, of this rule and in this file."""
        findings = self.report().findings
        assert [(f.rule, Path(f.span.path)) for f in findings] == [(rule, self.path(name))]
        return findings[0]

    def underlined(self, span):
        line = self.text(span.path).split("\n")[span.line - 1]
        return line[span.column - 1 :][: span.length]

    def line(self, span):
        return self.text(span.path).split("\n")[span.line - 1]


@pytest.fixture
def repo(tmp_path, monkeypatch):
    shutil.copytree(FIXTURE, tmp_path / "repo")
    monkeypatch.chdir(tmp_path / "repo")
    return Repository()
