import json
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from opspec.comparison.api import compare
from opspec.comparison.machine import json_report, junit_report


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"bare {word}"))


@pytest.fixture
def wrong_tail(case, write):
    golden = np.arange(1, 101, dtype=np.float16).reshape(4, 25)
    device = golden.copy()
    device[3, -4:] = 97.25, 0, np.nan, 0
    case("tail", {"y": golden, "n": np.int64([2**60 + 1])})
    write("out/y.bin", device.tobytes())
    write("out/output_1.bin", np.int64([2**60 + 1]).tobytes())


def test_full_report(opspec, wrong_tail):
    result = opspec("compare", "tail", "out")
    assert result.exit_code == 1
    assert result.stdout == FULL_REPORT


FULL_REPORT = """\
FAIL  tail: y  float16 [4, 25]
      inf or NaN does not match in 1 element
      4% of the elements are outside the tolerance; the limit is 1%
      the largest error is 100; the limit is 0.1
      expected:  tail/golden/y.bin
      actual:    out/y.bin
      standard:  mixed, rtol 0.00195, atol 0.00195, ptol 0.01, max error 0.1

      4 of 100 bad (4%): the tail, offsets 96 to 99
      |................................................##|

      worst at  expected  actual  error  ulp
      [3, 23]   99        nan     inf    inf
      [3, 24]   100       0       100    1,600
      [3, 22]   98        0       98     1,568
      [3, 21]   97        97.25   0.25   4

      error in ulp  elements
      in tolerance        96  ########################
      2 to 4               1  #
      1024 to 2048         2  #
      inf or NaN           1  #

ok    tail: n  int64 [1]  equal

1 of 2 outputs failed.
"""


def test_json_report(opspec, wrong_tail):
    result = opspec("compare", "tail", "out", "--output-format", "json")
    report = strict_json(result.stdout)
    y, n = report["outputs"]
    assert (result.exit_code, report["passed"], y["passed"], n["passed"]) == (1, False, False, True)
    assert (y["bad"]["total"], y["bad"]["where"], n["bad"]) == (4, "the tail", None)
    assert y["bad"]["worst"][0] == {
        "position": [3, 23],
        "offset": 98,
        "expected": 99,
        "actual": "nan",
        "error": "inf",
        "ulp": "inf",
    }


def test_junit_report(opspec, wrong_tail):
    result = opspec("compare", "tail", "out", "--output-format", "junit")
    [suite] = ElementTree.fromstring(result.stdout_bytes)
    assert suite.attrib == {"name": "tail", "tests": "2", "failures": "1", "errors": "0"}
    assert "the tail" in suite.find("testcase[@name='y']/failure").text
    assert len(suite.find("testcase[@name='n']")) == 0


@given(st.text(st.characters()))
@example("<a b='\x00\x1b[2J\uffff\udc80]]>&\n")
def test_any_name_stays_text(name):
    result = compare({name: np.complex64([np.inf])}, {name: np.complex64([1j])})
    assert strict_json(json_report(result.outputs))["outputs"][0]["name"] == name
    assert ElementTree.fromstring(junit_report(result.outputs).encode()).get("failures") == "1"
    assert "\x1b" not in str(result)


@pytest.mark.parametrize(
    ("where", "word"),
    [
        (np.s_[-1, -7:], "the tail"),
        (np.s_[-1, -1], "the tail"),
        (np.s_[-1, -60::3], "the tail"),
        (np.s_[30:], "the tail"),
        (np.s_[:, -4:], "the tail of each row"),
        (np.s_[0, :16], "the start"),
        (np.s_[40:60], "one block"),
        (np.s_[40, 3], "one element"),
        (np.s_[:], "everywhere"),
        (np.s_[:, ::2], "everywhere"),
        (np.s_[:, 1:], "everywhere"),
        (np.s_[::30, 5], "scattered"),
    ],
)
def test_the_word_for_where(where, word):
    golden = np.ones((100, 100), np.int32)
    device = golden.copy()
    device[where] = 0
    assert compare(golden, device).outputs[0].bad.where == word


def test_a_wrong_tail_that_the_standard_allows_is_still_pointed_out(values):
    golden = values("float32", 1000)
    device = golden.copy()
    device[-5:] += 0.005
    result = compare(golden, device)
    assert result
    assert "note: the standard allows this, but every bad element lies in the tail" in str(result)
    assert "lies in the tail" in junit_report(result.outputs)


def test_options_and_exit_status(opspec, write):
    write("金.bin", np.float32([1, 2, 3, 4]).tobytes())
    write("y.bin", np.float32([1, 2, 3, 4.5]).tobytes())
    files = ("compare", "金.bin", "y.bin", "--dtype", "fp32")
    assert "[1, 1]" in opspec(*files, "--shape", "2x2").stdout
    assert opspec(*files, "--standard", "close", "--ptol", 0.25).exit_code == 0
    assert opspec(*files, "--rtol", 0.2, "--max-error", 1).exit_code == 0
    assert opspec(*files, "--shape", "3,3").exit_code == 1
    assert opspec("compare", "金.bin", "absent.bin", "--dtype", "fp32").exit_code == 1
    assert opspec(*files, "--shape", "big").exit_code == 2
    assert opspec(*files[:3]).exit_code == 2
