"""One word added to the specs of ops drawn at random, and then `generate`."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import opspec
from conformance import REPOSITORIES, Outcome, Places
from conformance.op_folders import imported_copy, tally
from opspec.emit.spec import spec_text
from opspec.facts.dtypes import DTYPES
from opspec.generation.workspace import Change
from opspec.model import Op, Tensor
from opspec.project.loading import load

DRAWN = 50
NEW_DTYPES = ("bfloat16", "float16", "float32", "int32", "int64", "int8", "uint16", "uint32")
NEW_SOCS = ("ascend910b", "ascend910_93", "ascend950", "ascend310p", "kirinx90", "ascend310b")
_PER_ROW = ("dtypes", "formats", "unknown_formats", "bin_dtypes", "bin_formats")
_VARIABLE = re.compile(r"(?m)^ +(?:- )?\{?[A-Z]\w*: \[([\w,\s]+)\]")
_ABOUT_LISTS = re.compile(rb"DT_|FORMAT_|TensorType|DataType|Format|AddConfig")

SpecEdit = Callable[[str, Op, random.Random], str]


def check(places: Places) -> Iterator[Outcome]:
    folders = [f for repository in REPOSITORIES for f in imported_copy(places, repository)[1]]
    folders = [folder for folder in folders if _has_tensors(folder)]
    draw = random.Random(places.seed)
    drawn = draw.sample(folders, 2 * DRAWN)
    for what, edit, some in (
        ("dtype", with_dtype, drawn[:DRAWN]),
        ("SoC", with_soc, drawn[DRAWN:]),
    ):
        faults = ((folder, fault_after(edit, folder, draw)) for folder in some)
        failures = [f"{f.relative_to(places.scratch)}: {fault}" for f, fault in faults if fault]
        claim = f"a {what} added with no new finding, no break and no unrelated line moved"
        yield tally(claim, len(some), failures)


def _has_tensors(folder: Path) -> bool:
    return any(b"dtype:" in path.read_bytes() for path in folder.glob("*.yaml"))


def with_dtype(text: str, op: Op, draw: random.Random) -> str:
    """A word anywhere in a variable; or, where the spec has none, a copy of the first row."""
    used = {dtype for target in op.targets.values() for t in target.tensors for dtype in t.dtypes}
    dtype = next(name for name in (*NEW_DTYPES, *DTYPES) if name not in used)
    variables = [v for v in _VARIABLE.finditer(text) if set(re.findall(r"\w+", v[1])) <= used]
    if variables:
        variable = draw.choice(variables)
        words = re.findall(r"\w+", variable[1])
        words.insert(draw.randint(0, len(words)), dtype)
        return text[: variable.start(1)] + ", ".join(words) + text[variable.end(1) :]

    def longer(tensor: Tensor, first: str) -> Tensor:
        lists = {key: (*old, old[0]) for key in _PER_ROW if (old := getattr(tensor, key))}
        own = dtype if tensor.dtypes[0] == first else tensor.dtypes[0]
        return replace(tensor, **lists | {"dtypes": (*tensor.dtypes, own)})

    targets = {
        soc: replace(
            target,
            inputs=tuple(longer(t, target.tensors[0].dtypes[0]) for t in target.inputs),
            outputs=tuple(longer(t, target.tensors[0].dtypes[0]) for t in target.outputs),
        )
        for soc, target in op.targets.items()
    }
    return spec_text(replace(op, targets=targets))


def with_soc(text: str, op: Op, draw: random.Random) -> str:
    soc = draw.choice([name for name in NEW_SOCS if name not in op.targets] or ["ascend350"])
    return re.sub(r"(?m)^(socs:\s+\[[^\]]*)", rf"\1, {soc}", text)


def fault_after(edit: SpecEdit, folder: Path, draw: random.Random) -> str | None:
    """What goes wrong when one op's spec is edited and its folder generated, if anything."""
    definition = next(d for d in load([str(folder)]).definitions if d.cpp)
    spec, op = Path(definition.op.span.path), definition.op
    # Faults that the folder had already are mended first, so that the diff is the word's alone.
    earlier = _findings(folder)
    opspec.generate(spec)
    old_spec = folder.parent / f".{folder.name}.yaml"
    old_spec.write_bytes(spec.read_bytes())
    spec.write_text(edit(spec.read_text("utf-8"), op, draw), "utf-8")

    result = opspec.generate(spec)
    if not result.ok or not result.changes:
        return f"nothing was written: {[finding.message for finding in result.findings]}"
    if new := _findings(folder) - earlier:
        return f"new findings: {sorted(new)}"
    if not opspec.diff(old_spec, spec).ok:
        return "diff reports a break"
    if opspec.generate(spec, check=True).changes:
        return "a second run would change something"
    return next((f"lines moved in {c.path}" for c in result.changes if _moves_lines(c)), None)


def _findings(folder: Path) -> set[tuple[str, str]]:
    return {
        (finding.rule, Path(finding.span.path).name)
        for finding in opspec.validate(folder).findings
        if finding.severity != "note" and not finding.span.path.lower().endswith("readme.md")
    }


def _moves_lines(change: Change) -> bool:
    """Whether any old line is gone or out of order, but for those that hold a list."""
    if change.before is None or change.after is None:
        return change.after is None
    old, new = change.before.split(b"\n"), change.after.split(b"\n")
    if change.path.endswith(".json"):
        return not _within(*([line.rstrip(b",\r") for line in lines] for lines in (old, new)))
    return not _within((line for line in old if not _ABOUT_LISTS.search(line)), new)


def _within(old: Iterable[bytes], new: Iterable[bytes]) -> bool:
    rest = iter(new)
    return all(line in rest for line in old)
