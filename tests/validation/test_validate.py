import json
import subprocess
import sys

import pytest

from opspec.errors import UsageError
from opspec.validation.api import validate

ROWS_TWICE = "[float16, float16]"
BROKEN_JSON = "add/op_host/config/ascend950/add_binary.json"


def test_a_clean_folder(opspec, spec):
    spec("a.yaml")
    spec("sub/b.yaml", op="Mul")
    result = opspec("validate")
    assert (result.exit_code, result.stdout) == (0, "Checked 2 ops in 2 files: no faults.\n")


def test_the_summary_counts_by_rule(opspec, spec):
    spec("a.yaml", dtypes="[flaot16, itn8]")
    spec("b.yaml", op="Mul", dtypes=ROWS_TWICE)
    result = opspec("validate", "--output-format", "concise")
    assert result.exit_code == 1
    assert result.stdout.split("\n\n")[1].splitlines() == [
        "Checked 1 op in 2 files: 2 errors, 1 note.",
        "  2  error  unknown-dtype",
        "  1  note   duplicate-row",
        "To see the notes, add `--notes`.",
        "For what a rule means, run `opspec explain unknown-dtype`.",
    ]


def test_notes_are_shown_on_request_and_never_fail(opspec, spec, rules):
    spec("a.yaml", dtypes=ROWS_TWICE)
    assert "note[duplicate-row]" not in opspec("validate").stdout
    result = opspec("validate", "--notes", "--strict")
    assert "note[duplicate-row]" in result.stdout
    assert result.exit_code == 0
    assert rules() == ["duplicate-row"]


@pytest.mark.parametrize(
    ("level", "status", "strict_status"), [("error", 1, 1), ("warning", 0, 1), ("off", 0, 0)]
)
def test_levels(opspec, spec, write, level, status, strict_status):
    spec("a.yaml", dtypes=ROWS_TWICE)
    write("opspec.toml", f'[rules]\nduplicate-row = "{level}"')
    assert opspec("validate").exit_code == status
    assert opspec("validate", "--strict").exit_code == strict_status


def test_per_path_ignores_and_extra_socs(spec, write, rules):
    spec("old/a.yaml", dtypes=ROWS_TWICE, socs="[ascend960]")
    spec("new/b.yaml", op="Mul", dtypes=ROWS_TWICE)
    assert "unknown-soc" in rules()
    write("opspec.toml", 'extra-socs = ["ascend960"]\n[per-path-ignores]\nold = ["duplicate-row"]')
    assert (rules("old"), rules("new")) == ([], ["duplicate-row"])


def test_excludes_apply_to_named_files_too(opspec, spec, write):
    spec("a.yaml")
    spec("vendor/b.yaml", dtypes="[nonsense]")
    write("opspec.toml", 'exclude = ["vendor"]')
    assert opspec("validate").exit_code == 0
    result = opspec("validate", "vendor/b.yaml")
    assert result.exit_code == 0
    assert "Passed over: 1 excluded path." in result.stdout


def test_a_bad_config_is_status_2_with_nothing_on_stdout(opspec, spec, write):
    spec("a.yaml")
    write("opspec.toml", "exclud = []")
    result = opspec("validate", "--output-format", "json")
    assert (result.exit_code, result.stdout) == (2, "")


def test_finding_nothing_is_an_error(opspec, spec, write, rules):
    write("docs/notes.txt", "")
    assert rules() == rules("docs/notes.txt") == ["no-definitions"]
    spec("specs/a.yaml")
    assert rules("specs", "docs") == ["no-definitions"]
    assert rules("specs", "docs/notes.txt") == []
    assert opspec("validate", "absent").exit_code == 2


def test_a_companion_stands_for_its_op(opspec, definition, write):
    definition("add/op_host/add_def.cpp")
    write(BROKEN_JSON, "{")
    result = opspec("validate", BROKEN_JSON)
    assert result.exit_code == 1
    assert "Checked 1 op in 2 files: 1 error." in result.stdout


def test_changed_files_may_be_unrelated_or_gone(opspec, spec, write):
    spec("broken.yaml", dtypes="[nonsense]")
    spec(".cache/copy.yaml", dtypes="[nonsense]")
    files = [write(name, "a: 1") for name in ("README.md", "tiling.cpp", "ci.yaml")]
    result = opspec("validate", "--changed", *files, "gone.json", ".cache/copy.yaml")
    assert result.exit_code == 0
    assert opspec("validate", "--changed", "broken.yaml").exit_code == 1


def test_a_changed_header_checks_the_ops_that_include_it(opspec, definition, write):
    write(".git/HEAD", "")
    definition("add/op_host/add_def.cpp", head='#include "outer.h"', dtype="KIND")
    definition("mul/op_host/mul_def.cpp", op="Mul", soc="nonsense")
    write("common/outer.h", '#include "inner.h"')
    inner = write("common/inner.h", "const auto KIND = ge::DT_FLOAT;")
    result = opspec("validate", "--changed", "common/inner.h")
    assert (result.exit_code, result.stdout) == (0, "Checked 1 op in 1 file: no faults.\n")
    inner.unlink()
    assert opspec("validate", "--changed", "common/inner.h").exit_code == 1


def test_a_changed_config_checks_everything(spec, write, rules):
    spec("a.yaml", socs="[ascend960]")
    write("opspec.toml", "")
    assert rules("--changed", "opspec.toml") == ["unknown-soc"]


def test_python_api(spec, tmp_path):
    good, bad = spec("a.yaml"), spec("b.yaml", op="Mul", dtypes="[flaot16]")
    assert validate(good).ok
    result = validate([good, str(bad)])
    assert (result.ok, result.ops, result.files) == (False, 1, 2)
    with pytest.raises(UsageError, match="does not exist"):
        validate(tmp_path / "absent")


def test_one_spec_imports_nothing_that_it_does_not_need(spec):
    program = (
        "import sys, opspec.validation.api as api\n"
        "assert api.validate(sys.argv[1]).ok\n"
        "print(*{'numpy', 'tomllib', 'tree_sitter', 'opspec.companions'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", program, spec("a.yaml")], text=True)
    assert output.strip() == ""


def test_soc_is_that_of_an_msopgen_json(opspec, write, spec):
    x, y = ({"name": name, "type": ["fp16"], "format": ["ND"]} for name in "xy")
    write("old/add.json", json.dumps([{"op": "Add", "input_desc": [x], "output_desc": [y]}]))
    spec("new/add.yaml", dtypes="[float16]")
    assert opspec("validate", "old", "--soc", "A2").exit_code == 0
    assert "is ambiguous" in opspec("validate", "old", "--soc", "Ascend910B").stderr
    assert opspec("diff", "old", "new").exit_code == 0
    assert "no longer supports ascend910b" in opspec("diff", "old", "new", "--soc", "A2").stdout
