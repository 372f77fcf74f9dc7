"""The docs are true: their commands run, their links lead somewhere, and their lists are whole."""

import ast
import os
import re
import shutil
import subprocess
import sys

import pytest

from opspec.rules import all_rules, rule_groups
from opspec.spec.read import read_spec_text
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

# A command may find faults on purpose, but must not fail to run. Nothing is installed from here.
SHELL = f"""set -e
make() {{ :; }}; pip() {{ :; }}
python() {{ "{sys.executable}" "$@"; }}
opspec() {{ python -m opspec "$@" || test $? = 1; }}
git() {{ command git -c user.name=a -c user.email=a@example.com "$@"; }}
git init -q; git add .; git commit -qm first; git commit -qm second --allow-empty
"""


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"))


@pytest.mark.skipif(
    not shutil.which("git") or not shutil.which("bash"), reason="needs git and bash"
)
@each_page
def test_the_commands_and_programs_run_as_typed(page, tmp_path):
    for folder in ("specs", "schemas", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    scripts = [["bash", "-c", SHELL + "".join(blocks(page, "sh"))]]
    scripts += [[sys.executable, "-c", program] for program in blocks(page, "python")]
    for script in scripts:
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        done = subprocess.run(script, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", ["README.md", "docs/spec.md"])
def test_the_first_spec_shown_is_valid(name):
    assert read_spec_text(name, blocks(ROOT / name, "yaml")[0]).findings == ()


def test_the_rule_reference_is_what_explain_gives(opspec):
    made = opspec("explain", "--output-format", "markdown").stdout
    assert (ROOT / "docs/rules.md").read_text("utf-8") == made


def test_each_rule_has_a_name_of_its_own_and_is_explained(opspec):
    assert sum(map(len, rule_groups().values())) == len(all_rules())
    for name, rule in all_rules().items():
        assert rule.example.strip().splitlines()[0] in opspec("explain", name).stdout
    assert "did you mean `unknown-dtype`?" in opspec("explain", "unknown-dtypes").stderr


def test_imports_follow_the_map_of_the_code():
    table = (ROOT / "docs/code.md").read_text("utf-8").partition("| Part of")[2].split("\n\n")[0]
    order = [
        name for row in table.split("\n")[2:] for name in re.findall(r"\w+", row.split("|")[1])
    ]
    backwards = []
    for path in (ROOT / "opspec").rglob("*.py"):
        part = path.relative_to(ROOT / "opspec").parts[0].removesuffix(".py")
        if part.startswith("__"):
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("opspec"):
                imported = [*node.module.split("."), node.names[0].name][1]
                if order.index(imported) > order.index(part):
                    backwards.append(f"{path.relative_to(ROOT)} imports {imported}")
    assert backwards == []
