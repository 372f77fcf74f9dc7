"""The reports for programs: strict JSON, and JUnit XML."""

import itertools
import json
import re
from collections.abc import Sequence
from typing import Any

from opspec.cases.manifest import as_json
from opspec.comparison import text
from opspec.comparison.results import Output
from opspec.terminal import printable


def json_report(outputs: Sequence[Output]) -> str:
    report = {
        "passed": all(outputs),
        "summary": text.summary(outputs),
        "outputs": [{"passed": output.passed} | _plain(output) for output in outputs],
    }
    return json.dumps(as_json(report), indent=2, allow_nan=False) + "\n"


def _plain(value: Any) -> Any:
    """Records as objects that keep their null fields, and complex numbers as pairs."""
    if hasattr(value, "_asdict"):
        return {key: _plain(item) for key, item in value._asdict().items()}
    if isinstance(value, complex):
        return [value.real, value.imag]
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def junit_report(outputs: Sequence[Output]) -> str:
    """A suite for each case, and a test for each output."""
    from xml.etree import ElementTree

    root = ElementTree.Element("testsuites", _counts("opspec compare", outputs))
    for case, group in itertools.groupby(outputs, key=lambda output: output.case or "compare"):
        members = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _counts(case, members))
        for output in members:
            names = {"classname": _xml(case), "name": _xml(output.name)}
            test = ElementTree.SubElement(suite, "testcase", names)
            report = _xml("\n".join(text.describe(output)))
            if not output.passed:
                message = _xml(output.faults[0])
                ElementTree.SubElement(test, "failure", message=message).text = report
            elif output.hints:
                ElementTree.SubElement(test, "system-out").text = report
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _counts(name: str, outputs: Sequence[Output]) -> dict[str, str]:
    failures = sum(not output.passed for output in outputs)
    return {
        "name": _xml(name),
        "tests": str(len(outputs)),
        "failures": str(failures),
        "errors": "0",
    }


def _xml(words: str) -> str:
    """ElementTree escapes markup, but writes out characters that XML forbids."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(words))
