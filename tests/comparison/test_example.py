import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def follow(page, opspec, tmp_path, monkeypatch):
    """Runs a page's shell commands, and gives the result of each `opspec compare`."""
    monkeypatch.chdir(ROOT)
    results = []
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        program, *args = (word.replace("build/", f"{tmp_path}/") for word in shlex.split(line))
        if program == "python":
            subprocess.run([sys.executable, *args], check=True)
        elif args[0] == "compare":
            results.append(opspec(*args))
        else:
            assert opspec(*args).exit_code == 0
    shown = re.search(r"```text\n(.*?)```", page, re.DOTALL)[1]
    assert shown in results[0].stdout.replace(f"{tmp_path}/", "build/")
    return results


def test_the_example_shows_the_wrong_tail(opspec, tmp_path, monkeypatch):
    page = (ROOT / "examples/device_test/README.md").read_text("utf-8")
    broken, fixed = follow(page, opspec, tmp_path, monkeypatch)
    assert (broken.exit_code, fixed.exit_code) == (1, 0)
    assert set(re.findall(r"FAIL  \w+_(\w+):", broken.stdout)) == {"smallest", "tail"}


def test_the_manual_shows_a_real_report(opspec, tmp_path, monkeypatch):
    results = follow((ROOT / "docs/compare.md").read_text("utf-8"), opspec, tmp_path, monkeypatch)
    assert {result.exit_code for result in results} == {1}
