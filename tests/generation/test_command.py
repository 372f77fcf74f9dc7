"""New folders, the options, and the walk-through."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import opspec as api
from opspec.model import snake_case

ROOT = Path(__file__).parents[2]
SPECS = ROOT / "specs"


def test_new_folders_are_whole_and_clean(opspec):
    assert opspec("generate", SPECS, "-o", "out").exit_code == 0
    assert sorted(str(p.relative_to("out/scale")) for p in Path("out/scale").rglob("*.*")) == [
        "op_graph/scale_proto.h",
        "op_host/config/ascend950/scale_binary.json",
        "op_host/config/ascend950/scale_simplified_key.ini",
        "op_host/scale_def.cpp",
    ]
    assert api.validate("out").findings == ()
    assert api.compile("out").files == api.compile(SPECS).files
    assert opspec("generate", SPECS, "-o", "out").output == "Checked 5 ops: nothing to change.\n"


def test_binary_json_is_the_vendors(tmp_path, shared):
    api.generate(SPECS, output=tmp_path)
    expected = list((shared / "expected" / "five").glob("*/*/*_binary.json"))
    assert expected
    for path in expected:
        ours = tmp_path / snake_case(path.parts[-3]) / "op_host/config" / Path(*path.parts[-2:])
        assert ours.read_bytes() == path.read_bytes()


def test_the_config_switches_kinds_off_and_gives_a_licence(opspec, write):
    write("opspec.toml", '[generate]\nbinary = false\nlicense-header = "Ours */\\n[Scale]"\n')
    write("scale.yaml", (SPECS / "scale.yaml").read_text())
    opspec("generate", "-o", "out")
    heads = {p.suffix: p.read_text()[:30] for p in Path("out").rglob("*.*")}
    assert heads.keys() == {".cpp", ".h", ".ini"}
    assert heads[".cpp"] == heads[".h"] == "/**\n * Ours * /\n * [Scale]\n */"
    assert heads[".ini"].startswith("; Ours */\n; [Scale]\n")


def test_check_prints_a_patch_that_gives_the_same_files(mix):
    mix.define(saved=lambda text: text.replace("\n", "\r\n").rstrip().encode())
    mix.run("--create", "all")
    mix.add_bfloat16()
    mix.edit("[ascend910b]", "[ascend910b, ascend950]")
    before = mix.files()
    result = mix.run("--check")
    assert (result.exit_code, mix.files()) == (1, before)
    planned = {Path(change.path): change.after for change in api.generate(check=True).changes}
    subprocess.run(["git", "apply"], input=result.stdout_bytes, check=True, capture_output=True)
    assert mix.files() == before | planned


def test_a_link_cannot_lead_a_write_out_of_the_folder(mix, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (mix.define().root / "op_graph").symlink_to(elsewhere)
    mix.add_bfloat16()
    assert "leads out of the op's folder" in mix.refused("--create", "all", "--force")
    assert not list(elsewhere.iterdir())


@pytest.mark.parametrize(("old", "new"), [("op: Mix", "op: ../Mix"), ("ascend910b", "../../x")])
def test_a_name_cannot_lead_a_write_out_of_the_folder(mix, tmp_path, old, new):
    mix.define().edit(old, new)
    before = list(tmp_path.rglob("*"))
    mix.refused("-o", "out")
    assert list(tmp_path.rglob("*")) == before


def test_one_broken_spec_stops_every_op(mix, write):
    write("bad/bad.yaml", "opspec: 1\nop: Bad\nsocs: [nowhere]\n")
    mix.define().add_bfloat16()
    assert "so nothing was written" in mix.refused()


def test_broken_cpp_of_another_folder_stops_nothing(mix, write):
    write("bad/op_host/bad_def.cpp", "class Bad : public OpDef { OP_ADD(Bad);")
    mix.define().add_bfloat16()
    assert mix.run().exit_code == 0


def test_a_spec_with_no_folder_says_what_to_do(opspec):
    result = opspec("generate", SPECS)
    assert result.exit_code == 1
    assert "pass `-o DIR`" in result.output


def test_the_walk_through_works_as_typed(tmp_path):
    page = (ROOT / "examples/add_a_dtype/README.md").read_text()
    script, shown = (
        "".join(re.findall(f"```{k}\n(.*?)```", page, re.DOTALL)) for k in ("sh", "text")
    )
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "TMPDIR": str(tmp_path)}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(shown.splitlines()) <= set(done.stdout.splitlines())


@pytest.mark.parametrize("name", ["amp_update_scale", "apply_adam_w", "sim_thread_exponential"])
def test_a_folder_that_grew_is_like_a_new_one(write, tmp_path, name):
    text = (SPECS / f"{name}.yaml").read_text()
    spec = write("a.yaml", text)
    api.generate(spec, output=tmp_path / "grown")
    spec.write_text(
        text.replace("float16, ", "float16, int8, ", 1).replace("950]", "950, kirinx90]", 1)
    )
    for folder in ("grown", "new"):
        assert api.generate(spec, output=tmp_path / folder).ok
    grown, new = (
        {p.relative_to(tmp_path / f): p.read_bytes() for p in (tmp_path / f).rglob("*.json")}
        for f in ("grown", "new")
    )
    assert grown == new


def test_an_excluded_output_folder_can_be_generated_again(opspec, write):
    write("opspec.toml", 'exclude = ["build"]\n')
    write("scale.yaml", (SPECS / "scale.yaml").read_text())
    opspec("generate", "-o", "build")
    assert opspec("generate", "-o", "build").output == "Checked 1 op: nothing to change.\n"


def test_two_specs_cannot_share_a_definition(mix):
    mix.define().put("other.yaml", mix.spec.read_text().replace("910b", "950"))
    assert "two specs would write the same definition" in mix.refused("--force")


def test_no_file_is_made_that_could_not_be_read_again(mix, monkeypatch):
    monkeypatch.setattr("opspec.generation.workspace.MAX_FILE_BYTES", 1000)
    assert "would be larger than the limit" in mix.define().refused("--create", "binary")


def test_the_diff_names_files_from_the_current_folder(mix):
    mix.define().add_bfloat16()
    assert "+++ b/mix/op_host/mix_def.cpp" in mix.refused(str(mix.root.absolute()), "--check")
