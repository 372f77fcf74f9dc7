import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from opspec.cli import cli

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
os.environ["OPSPEC_DEBUG"] = "1"


@pytest.fixture
def opspec(tmp_path, monkeypatch):
    """Runs the command line in an empty folder, and gives click's Result."""
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(cli, list(map(str, args)), catch_exceptions=False)


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file below the test's folder, and gives its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "expected").is_dir():
        pytest.skip("needs the vendor's expected output and the test vectors in ../shared")
    return folder


@pytest.fixture(scope="session")
def checkouts():
    if not (folder := os.environ.get("OPSPEC_CHECKOUTS")):
        pytest.skip("needs OPSPEC_CHECKOUTS, a folder that holds ops-nn and ops-math")
    return Path(folder)
