"""`validate` before and after the commits of history.json that mended a drift."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from conformance import Outcome, Places
from conformance.drift_codes import reports
from opspec.validation.api import validate

_SHARED_CODE = re.compile(r".*(?:common|_utils)")  # folders beside an op that it includes from


def check(places: Places) -> Iterator[Outcome]:
    history = json.loads((places.shared / "expected" / "history.json").read_text("utf-8"))
    cases = [case for case in history if case["kind"] == "drift-fixed"]
    wrong = []
    for number, case in enumerate(cases):
        repository, scratch = places.checkouts / case["repo"], places.scratch / str(number)
        before = _files_at_fault(case, repository, f"{case['commit']}^", scratch / "before")
        after = _files_at_fault(case, repository, case["commit"], scratch / "after")
        # A commit may mend some SoCs' files and leave others.
        if before is None or after is None or not after < before:
            name = f"{case['repo']} {case['commit'][:8]} {case['op']}"
            wrong.append(f"{name}: {case['what']}; before {before}, after {after}")
    yield Outcome(
        "drift fixes that make their finding go",
        f"{len(cases) - len(wrong)} of {len(cases)}",
        not wrong,
        tuple(wrong),
    )


def _files_at_fault(
    case: dict[str, str], repository: Path, commit: str, folder: Path
) -> set[str] | None:
    """None if the op could not be read, which would make any finding go."""
    category = os.path.dirname(case["dir"])
    siblings = _git(repository, "ls-tree", "-d", "--name-only", commit, f"{category}/").decode()
    paths = [case["dir"], *filter(_SHARED_CODE.fullmatch, siblings.splitlines())]
    folder.mkdir(parents=True)
    archive = _git(repository, "archive", commit, *paths)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    result = validate(folder / case["dir"])
    found = {os.path.relpath(f.span.path, folder) for f in result.findings if reports(f, case)}
    return found if result.ops else None


def _git(repository: Path, *arguments: str) -> bytes:
    command = ["git", "-C", str(repository), *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout
