"""`opspec.write_cases`."""

import os
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from opspec.cases.case import Case, CaseResult
from opspec.cases.defaults import default_cases
from opspec.cases.making import make_case, without_frames
from opspec.cases.ttk import ttk_cases
from opspec.config import Config
from opspec.errors import OpspecError, UsageError
from opspec.model import Op
from opspec.parallel import Progress
from opspec.paths import StrPath
from opspec.phrases import quoted
from opspec.runner.api import runner_for
from opspec.runner.choices import Choices, ShapeChoice, choices_from
from opspec.runner.core import Runner
from opspec.runner.loading import ReferenceChoice


def write_cases(
    op: str | Op,
    soc: str,
    output: StrPath,
    *,
    case_file: StrPath | None = None,
    attrs: Mapping[str, Any] | None = None,
    values: Mapping[str, Any] | None = None,
    dtype: Any = None,
    shape: ShapeChoice | None = None,
    sizes: Mapping[str, int] | None = None,
    seed: int = 0,
    only: Sequence[str] = (),
    max_bytes: int | None = None,
    specs: StrPath | None = None,
    reference: ReferenceChoice | None = None,
    lenient: bool = False,
    config: Config | None = None,
    progress: Progress | None = None,
) -> list[CaseResult]:
    """Write a folder of inputs and golden outputs for each case, and say what became of each.

    The cases are those of a TTK `case_file`, or else the example on every row. `values` fixes
    inputs by name, `only` has patterns for the names of cases, and a case larger than
    `max_bytes` is skipped. Raises OpspecError for a fault that is not one case's own.
    """
    runner = runner_for(op, soc, specs, reference, config, lenient)
    choices = choices_from(dtype, shape, sizes, seed)
    cases = _planned(runner, case_file, choices, attrs or {}, values or {})
    if only:
        cases = _selected(cases, [only] if isinstance(only, str) else only)
    if any(isinstance(case, Case) for case in cases):
        runner.reference()  # so that a fault in loading it is reported once
    results: list[CaseResult] = []
    failed: set[str] = set()
    for done, case in enumerate(cases):
        if progress:
            progress(done, len(cases))
        if isinstance(case, Case):
            if case.varies in failed:
                continue
            case = make_case(runner, case, os.fspath(output), seed, max_bytes)
        if case.status == "failed":
            failed.add(case.name)
        results.append(case._replace(error=case.error and without_frames(case.error)))
    return results


def _planned(
    runner: Runner,
    case_file: StrPath | None,
    choices: Choices,
    attrs: Mapping[str, Any],
    values: Mapping[str, Any],
) -> list[Case | CaseResult]:
    if case_file is None:
        cases = list(default_cases(runner.rows, choices, attrs, values))
        if first := next((case for case in cases if isinstance(case, Case)), None):
            runner.attributes.complete(first.drafts[0].attrs)
        return cases
    if values or choices != Choices(seed=choices.seed):
        raise UsageError(
            "a case file states its own dtypes, shapes and values",
            "leave those options out, and pick its cases with --only",
        )
    if not (cases := list(ttk_cases(os.fspath(case_file), runner.rows, attrs, runner.lenient))):
        raise OpspecError(f"{os.fspath(case_file)} has a header but no case", "add a row for each")
    return cases


def _selected(cases: list[Case | CaseResult], patterns: Sequence[str]) -> list[Case | CaseResult]:
    chosen = [case for case in cases if any(fnmatchcase(case.name, each) for each in patterns)]
    if not chosen:
        raise OpspecError(
            f"no case is named {quoted(patterns, 'or')}",
            f"the names are {quoted([case.name for case in cases])}; `*` stands for any text",
        )
    return chosen
