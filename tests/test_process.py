"""What only a whole process shows: its imports, its streams and its signals."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from opspec.errors import OpspecError
from opspec.parallel import map_items
from opspec.writing import write_files
from tests.conftest import ROOT
from tests.sample_ops import spec

OPSPEC = [sys.executable, "-m", "opspec"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def run(*arguments, env=(), **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OPSPEC_DEBUG": ""} | dict(env)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*OPSPEC, *map(str, arguments)], env=environment, **options)


@pytest.mark.parametrize("arguments", ["--help", "validate specs", "compile specs -o {}"])
def test_light_commands_import_nothing_heavy(tmp_path, arguments):
    done = run(*arguments.format(tmp_path).split(), cwd=ROOT, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert (done.returncode, "click" in imported) == (0, True)
    assert not imported & {"numpy", "jsonschema", "rich", "tree_sitter"}


def test_output_is_the_same_in_any_locale_and_width(write, tmp_path):
    write("算子/add.yaml", spec(dtypes="fp16").replace("[fp16]", "[fp16]  # 半精度"))
    plain = run("validate", cwd=tmp_path)
    ascii_only = {"LC_ALL": "C", "LANG": "C", "COLUMNS": "60", "PYTHONIOENCODING": "ascii"}
    assert "算子/add.yaml:5:7" in plain.stdout.decode()
    assert run("validate", cwd=tmp_path, env=ascii_only).stdout == plain.stdout


@posix_only
def test_a_closed_pipe_is_no_failure_of_ours():
    reader, writer = os.pipe()
    os.close(reader)
    done = run("explain", stdout=writer)
    os.close(writer)
    assert done.stderr == b""


@posix_only
def test_a_full_disk_leaves_the_old_tables(write, tmp_path):
    import resource

    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    table = write("out/aic-ascend310p-ops-info.json", "old")
    done = run("compile", ROOT / "specs", "-o", "out", cwd=tmp_path, preexec_fn=small_disk)
    assert done.returncode == 2
    assert done.stderr.decode().startswith("error: out/aic-")
    assert (list(table.parent.iterdir()), table.read_text()) == ([table], "old")


def test_an_interrupted_write_leaves_nothing_behind(write, tmp_path):
    class Interrupting(dict):
        def items(self):
            yield from super().items()
            raise KeyboardInterrupt

    kept = write("kept", "old")
    with pytest.raises(KeyboardInterrupt):
        write_files(Interrupting({str(kept): b"new", str(tmp_path / "a/b/new"): b"new"}))
    assert (list(tmp_path.iterdir()), kept.read_text()) == ([kept], "old")


def test_a_write_keeps_links_and_permissions(write, tmp_path):
    real = write("real", "old")
    real.chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    write_files({str(tmp_path / "link"): b"new"})
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o640)
    assert (tmp_path / "link").is_symlink()


def test_workers_keep_the_order_and_pass_on_errors():
    assert map_items(lambda number: number * 2, range(501)) == list(range(0, 1002, 2))

    def refuse_one(number):
        if number == 333:
            raise OpspecError("refused")

    with pytest.raises(OpspecError, match="refused"):
        map_items(refuse_one, range(501))


@pytest.mark.parametrize(
    ("words", "completion"),
    [("va", "validate"), ("run --soc kirinx", "kirinx90"), ("explain unknown-dt", "unknown-dtype")],
)
def test_shell_completion(words, completion):
    request = {"COMP_WORDS": f"opspec {words}", "COMP_CWORD": str(len(words.split()))}
    done = run(env=request | {"_OPSPEC_COMPLETE": "bash_complete"})
    assert done.stdout.decode().split() == [f"plain,{completion}"]


def test_wrong_usage_exits_with_2(opspec):
    assert opspec("validate", "absent").exit_code == 2
    assert opspec("compile", ROOT / "specs", "-o", "out", "--soc", "Ascend910B").exit_code == 2
    assert not Path("out").exists()


def test_a_mistyped_command_gets_a_suggestion(opspec):
    result = opspec("valdate")
    assert (result.exit_code, "Did you mean 'validate'?" in result.stderr) == (2, True)
