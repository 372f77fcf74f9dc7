"""The vendor's golden.py files that need only NumPy, each driven from its C++ definition.

Each is screened before it runs, and one that could do more than compute is never run.
"""

import ast
import csv
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import opspec
from conformance import REPOSITORIES, Outcome, Places
from conformance.golden_calls import CALLS
from opspec.cases.case import CaseResult
from opspec.cases.report import succeeded
from opspec.model import Op
from opspec.project.loading import load
from opspec.runner.api import runner_for
from opspec.runner.attributes import MissingAttribute
from opspec.runner.failures import BadOutputs, ReferenceFailed
from opspec.runner.golden import names_op
from opspec.runner.names import UnknownName
from opspec.runner.rows import Unsupported
from opspec.tensors.dtypes import CannotHold

# Larger cases are skipped. A file moves to the next limit only if none of its cases was written.
CASE_BYTE_LIMITS = (2**21, 2**25, 2**28)

_NUMERIC = {"numpy", "ml_dtypes"}
_HARMLESS = _NUMERIC | {"collections", "copy", "functools", "itertools", "math", "typing"}
_RISKY_NAMES = {"__import__", "__builtins__", "compile", "eval", "exec", "open"}
_RISKY_METHODS = re.compile(r"save\w*|load\w*|dump\w*|tofile|fromfile|memmap|ctypes\w*|DataSource")
_NO_ATTRIBUTE = "nothing gives a required attribute"
_FAILS = "it fails on {source}"
_WANTS_A_CALL = (_NO_ATTRIBUTE, _FAILS.format(source="the default shapes"))
_CAUSES = (
    (CannotHold, "a dtype or layout that NumPy cannot hold"),
    (Unsupported | UnknownName, "the definition does not support the case"),
    (MissingAttribute, _NO_ATTRIBUTE),
    (BadOutputs, "its result is not what the definition declares"),
    (ReferenceFailed, _FAILS),
)
_UNSTATED = "it needs shapes or attributes that no file states, and works given them"
_UNEXPLAINED = "unexplained"


def check(places: Places) -> Iterator[Outcome]:
    files = [
        path
        for repository in REPOSITORIES
        for path in sorted((places.checkouts / repository).rglob("golden.py"))
        if needs_only_numpy(path)
    ]
    barren: dict[str, list[str]] = defaultdict(list)
    failed: dict[str, list[str]] = defaultdict(list)
    written = from_case_files = with_lenient = 0
    for path in files:
        label = str(op_folder(path).relative_to(places.checkouts))
        results = drive(path, places)
        shutil.rmtree(places.scratch / "cases", ignore_errors=True)
        if isinstance(results, tuple):
            cause, detail = results
        else:
            errors = [result.error for result in results if result.status == "failed"]
            source = "a TTK case" if results[0].line else "the default shapes"
            if count := sum(result.status == "written" for result in results):
                written += count
                from_case_files += bool(results[0].line)
                for error in errors:
                    failed[cause_of(error, source)].append(f"{label}: {_short(error, places)}")
                continue
            error = errors[0] if errors else results[0].error
            cause, detail = cause_of(error, source), _short(error, places)
            if isinstance(error, BadOutputs | UnknownName):
                with_lenient += any(result.folder for result in drive(path, places, lenient=True))
        if cause in _WANTS_A_CALL and _works_with_stated_call(path, places):
            cause = _UNSTATED
        barren[cause].append(f"{label}: {detail}")
    productive = len(files) - sum(map(len, barren.values()))
    yield Outcome(
        "golden.py files that produce cases",
        f"{productive} of {len(files)}, {from_case_files} of them from their TTK case files; "
        f"{len(barren.get(_UNSTATED, ()))} more given their shapes or attributes, "
        f"and {with_lenient} with --lenient",
        productive > 0 and _UNEXPLAINED not in barren,
        tuple(_details(barren)),
    )
    yield Outcome(
        "cases that those files give",
        f"{written:,} written, and {sum(map(len, failed.values())):,} failed",
        _UNEXPLAINED not in failed,
        tuple(_details(failed)),
    )


def needs_only_numpy(path: Path) -> bool:
    """Whether it has a kernel entry, and imports nothing from outside Python but NumPy."""
    tree = ast.parse(path.read_bytes())
    modules = _imports(tree)
    foreign = modules - _NUMERIC - sys.stdlib_module_names
    return bool(_kernel_names(tree)) and not foreign and "socket" not in modules


def risks(path: Path) -> list[str]:
    """What it could use to reach the network, another program, a file or other code.

    Only a short list of modules may be imported, so there is no further file to screen.
    """
    tree = ast.parse(path.read_bytes())
    found = _imports(tree) - _HARMLESS
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in _RISKY_NAMES:
            found.add(node.id)
        word = node.attr if isinstance(node, ast.Attribute) else getattr(node, "name", "")
        if isinstance(node, ast.Attribute | ast.alias) and _RISKY_METHODS.fullmatch(word):
            found.add(word)
    return sorted(found)


def drive(path: Path, places: Places, lenient: bool = False) -> list[CaseResult] | tuple[str, str]:
    """What became of its cases; or else why there were none, as a cause and a detail."""
    if found := risks(path):
        return "not run, as it could do more than compute", f"uses {', '.join(found)}"
    folder = op_folder(path)
    if (op := _definition(path)) is None:
        return _UNEXPLAINED, "opspec reads no definition of its op in the folder"
    try:
        runner_for(op, _soc(op), reference=path).reference()
        for limit in CASE_BYTE_LIMITS:
            results = [
                result
                for file in sorted(folder.rglob("ttk_*.csv"))
                if (kept := without_fuzz(file, places.scratch))
                for result in _cases(op, path, places, lenient, case_file=kept, max_bytes=limit)
            ]
            tried = [result for result in results if result.status != "skipped"]
            if any(result.folder for result in tried):
                break
        return tried or _cases(op, path, places, lenient, only=["*_example"])
    except opspec.OpspecError as error:
        return cause_of(error, "import"), _short(error, places)


def _definition(golden: Path) -> Op | None:
    names = _kernel_names(ast.parse(golden.read_bytes()))
    for definition in load([str(op_folder(golden))]).definitions:
        op = definition.op
        if any(names_op(name, op, target) for name in names for target in op.targets.values()):
            return op
    return None


def _works_with_stated_call(golden: Path, places: Places) -> bool:
    if (op := _definition(golden)) is None or op.name not in CALLS:
        return False
    return succeeded(_cases(op, golden, places, False, only=["*_example"], **CALLS[op.name]))


def without_fuzz(file: Path, scratch: Path) -> Path | None:
    """A copy of a kernel case file, less the rows labelled fuzz; None if that leaves none."""
    if "fuzz" in file.name.lower():
        return None
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        header, *rows = [*csv.reader(stream)] or [[]]
    rows = [row for row in rows if any(row) and "fuzz" not in ",".join(row).lower()]
    if not rows or "input_shapes" not in header:
        return None
    with (kept := scratch / file.name).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header, *rows])
    return kept


def op_folder(golden: Path) -> Path:
    return next(folder.parent for folder in golden.parents if folder.name == "tests")


def cause_of(error: Exception | None, source: str) -> str:
    causes = (cause for kind, cause in _CAUSES if isinstance(error, kind))
    return next(causes, _UNEXPLAINED).format(source=source)


def _cases(
    op: Op, golden: Path, places: Places, lenient: bool, **options: object
) -> list[CaseResult]:
    options |= {"reference": golden, "seed": places.seed, "lenient": lenient}
    return opspec.write_cases(op, _soc(op), places.scratch / "cases", **options)


def _soc(op: Op) -> str:
    return "ascend950" if "ascend950" in op.targets else next(iter(op.targets))


def _imports(tree: ast.Module) -> set[str]:
    modules = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            modules.add("." if node.level else (node.module or "").partition(".")[0])
    return modules


def _kernel_names(tree: ast.Module) -> list[str]:
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name("__golden__")], ast.Dict(levels, tables)):
                for level, table in zip(levels, tables, strict=True):
                    if ast.literal_eval(level) == "kernel":
                        return [ast.literal_eval(key) for key in table.keys]
    return []


def _short(error: opspec.OpspecError, places: Places) -> str:
    message = re.sub(rf"{re.escape(str(places.checkouts))}\S*/", "", error.message)
    return message.partition("\n")[0][:160]


def _details(by_cause: dict[str, list[str]]) -> Iterator[str]:
    """Each cause, and under it the first instance in each op folder."""
    for cause, instances in sorted(by_cause.items()):
        yield f"{cause}: {len(instances):,}"
        by_folder = defaultdict(list)
        for instance in instances:
            by_folder[instance.partition(":")[0]].append(instance)
        for same in by_folder.values():
            yield f"  {same[0]}" + (f" (and {len(same) - 1} more)" if same[1:] else "")
