"""Commands on all of ops-nn, beside the vendor's route for its definitions on the same cores."""

import shutil
from collections.abc import Iterator

import opspec
from benchmarks import ROOT, Comparison, Setup, best_seconds, run_process, tool
from opspec.parallel import core_count
from opspec.project.loading import load


def measure(setup: Setup) -> Iterator[Comparison]:
    if setup.checkouts is None:
        return
    repository, out = setup.checkouts / "ops-nn", setup.scratch / "out"
    project = load([str(repository)])
    main = sum(not definition.set_root for definition in project.definitions)
    every = len(project.definitions)

    def beside_vendor(work: str, count: int, target: int, *arguments: object) -> Comparison:
        runs = []
        for _ in range(3):
            shutil.rmtree(out, ignore_errors=True)
            command = [tool("opspec"), *arguments]
            runs.append(run_process(command, repository, rounds=1, statuses=(0, 1)))
        vendor = count * setup.vendor_seconds / core_count()
        work = f"{work}, {count} definitions"
        return Comparison(work, min(runs).seconds, "vendor", vendor, target, min(runs).peak_bytes)

    yield beside_vendor("`compile` from C++", main, 100, "compile", "--keep-going", "-o", out)
    yield beside_vendor("`validate` with companions", every, 100, "validate")
    yield beside_vendor("`diff --against HEAD~1`", every, 100, "diff", "--against", "HEAD~1")
    yield beside_vendor("`diff --against HEAD~500`", every, 100, "diff", "--against", "HEAD~500")
    yield beside_vendor("`import`", every, 100, "import", ".", "--keep-going", "-o", out)
    specs = out.rename(setup.scratch / "specs")
    yield beside_vendor(
        "`compile` from YAML", main, 400, "compile", specs, "--keep-going", "-o", out
    )
    (seconds,) = best_seconds(lambda: opspec.compile(repository), rounds=3)
    vendor = main * setup.vendor_seconds / core_count()
    yield Comparison(
        f"`opspec.compile` from C++, {main} definitions", seconds, "vendor", vendor, 100
    )

    folder = run_process([tool("opspec"), "validate", "optim/apply_adam_w"], repository, 9, (0, 1))
    spec = run_process([tool("opspec"), "validate", "specs/apply_adam_w.yaml"], ROOT, 9)
    yield Comparison(
        "`validate`, one op folder",
        folder.seconds,
        "one spec",
        spec.seconds,
        0.5,
        folder.peak_bytes,
    )
