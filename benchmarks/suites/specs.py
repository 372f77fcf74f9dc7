"""Commands on YAML specs, as whole processes and from Python."""

from collections.abc import Iterator

import opspec
from benchmarks import ROOT, Comparison, Setup, best_seconds, run_process, tool
from benchmarks.samples import write_specs

CHECKER = [tool("check-jsonschema"), "--schemafile", ROOT / "schemas/opspec.schema.json"]


def measure(setup: Setup) -> Iterator[Comparison]:
    one = ROOT / "specs/sim_thread_exponential.yaml"
    many = write_specs(setup.scratch / "many", 1000)
    for work, path, files, target in (
        ("one spec", one, [one], 2),
        ("1,000 specs", many, sorted(many.iterdir()), 10),
    ):
        ours = run_process([tool("opspec"), "validate", path], rounds=7)
        peer = run_process([*CHECKER, *files], rounds=3).seconds
        yield Comparison(
            f"`validate`, {work}", ours.seconds, "check-jsonschema", peer, target, ours.peak_bytes
        )
        (seconds,) = best_seconds(lambda path=path: opspec.validate(path), rounds=3)
        yield Comparison(f"`opspec.validate`, {work}", seconds)

    out = setup.scratch / "out"
    for work, arguments in (
        ("`--help`", ["--help"]),
        ("`explain`", ["explain", "unknown-dtype"]),
        ("`show`, one op", ["show", "Scale"]),
        ("`show`, 1,000 specs", ["show", "--specs", many]),
        ("`compile`, five specs", ["compile", "specs", "-o", out]),
        ("`diff`, one spec", ["diff", one, one]),
    ):
        ours = run_process([tool("opspec"), *arguments])
        yield Comparison(work, ours.seconds, peak_bytes=ours.peak_bytes)
