import json
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec.findings import Finding, Span
from opspec.report import render

PATH = "数学 ops/a,b%.yaml"


@pytest.fixture
def report(opspec, spec, write, monkeypatch):
    """Runs from below the repository's root, on two findings that differ only in their line."""
    write(".git/HEAD", "")

    def run(output_format, before=""):
        source = spec(PATH, dtypes="[flaot16]", before=before)
        source.write_text(source.read_text() + "  - {name: z, dtype: flaot16}\n")
        monkeypatch.chdir(source.parent)
        result = opspec("validate", "--output-format", output_format)
        assert result.exit_code == 1
        return result.stdout

    return run


def test_github(report):
    properties, message = report("github").splitlines()[0].split("::")[1:]
    assert properties == (
        "error file=数学 ops/a%2Cb%25.yaml,line=5,col=7,endColumn=14,title=opspec (unknown-dtype)"
    )
    assert message.startswith("数学 ops/a,b%25.yaml:5: `flaot16` is not a dtype%0Ahelp: ")


def test_github_closes_with_the_summary(report):
    assert "\n\nChecked 0 ops in 1 file: 2 errors.\n  2  error  unknown-dtype\n" in report("github")


@given(st.text(st.sampled_from("a%0A:,\n ")))
def test_any_text_stays_inside_one_github_command(text):
    finding = Finding("rule", "note", text, "", Span(f"a{text}b"))
    command, rest = render([finding], "github").split("\n")
    _, properties, message = command.split("::", 2)
    file, _ = properties.removeprefix("notice file=").split(",")
    assert (unquote(file), unquote(message), rest) == (f"a{text}b", f"a{text}b: {text}", "")


def test_gitlab(report):
    first, second = json.loads(report("gitlab"))
    assert first["location"] == {"path": PATH, "lines": {"begin": 5}}
    assert (first["check_name"], first["severity"]) == ("unknown-dtype", "major")
    assert first["fingerprint"] != second["fingerprint"]
    moved = json.loads(report("gitlab", before="\n\n"))
    assert [issue["fingerprint"] for issue in moved] == [
        first["fingerprint"],
        second["fingerprint"],
    ]


def test_sarif(report):
    [run] = json.loads(report("sarif"))["runs"]
    result = run["results"][0]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "%E6%95%B0%E5%AD%A6%20ops/a%2Cb%25.yaml"},
        "region": {"startLine": 5, "startColumn": 7, "endColumn": 14},
    }


def test_sarif_text_holds_no_placeholder_or_link():
    finding = Finding("unknown-soc", "error", "{0} [a](b)", "", Span("a"))
    [run] = json.loads(render([finding], "sarif"))["runs"]
    assert run["results"][0]["message"]["text"] == "{{0}} [a] (b)"


def test_a_clean_run_is_still_a_document(opspec, spec):
    spec("a.yaml")
    assert json.loads(opspec("validate", "--output-format", "gitlab").stdout) == []
    [run] = json.loads(opspec("validate", "--output-format", "sarif").stdout)["runs"]
    assert run["results"] == []
