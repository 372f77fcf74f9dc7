"""Each definition gives the vendor's tables after `import` too, and its spec is short."""

import re
import statistics
from collections.abc import Iterator
from pathlib import Path

import opspec
from conformance import REPOSITORIES, Outcome, Places
from conformance.checks.tables_from_cpp import our_sections, records, vendor_sections

_MOST_LINES_PER_CODE_LINE = 0.4
_COMMENT_OR_STRING = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def check(places: Places) -> Iterator[Outcome]:
    equal = total = code_lines = 0
    lengths, widest, differing, invalid = [], 0, [], []
    for repository in REPOSITORIES:
        for number, record in enumerate(records(places.shared / f"expected/{repository}.jsonl")):
            if not (wanted := vendor_sections(record)):
                continue
            source = places.checkouts / repository / record["path"]
            folder = places.scratch / repository / str(number)
            folder.mkdir(parents=True)
            opspec.import_specs(source, folder).write(keep_going=True)
            found, _ = our_sections(folder)
            equal += sum(found.get(key) == section for key, section in wanted.items())
            total += len(wanted)
            differing += [record["path"]] * (found != wanted)
            invalid += [record["path"]] * (not opspec.validate(folder).ok)
            lines = [line for spec in folder.glob("*.yaml") for line in _lines(spec)]
            lengths.append(len(lines))
            widest = max([widest, *map(len, lines)])
            code_lines += _code_lines(source)

    figure = f"{equal:,} of {total:,}"
    yield Outcome("sections equal to the vendor's", figure, not differing, tuple(differing[:20]))
    figure = f"{len(lengths) - len(invalid):,} of {len(lengths):,}"
    yield Outcome("specs that validate", figure, not invalid, tuple(invalid[:20]))
    share = sum(lengths) / code_lines
    yield Outcome(
        "lines of spec for lines of code",
        f"{sum(lengths):,} for {code_lines:,} ({share:.0%}); median {statistics.median(lengths):g} "
        f"lines, at most {widest} columns",
        share <= _MOST_LINES_PER_CODE_LINE and widest <= 100,
    )


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig", "replace").splitlines()


def _code_lines(path: Path) -> int:
    """Lines that hold more than comments and blanks."""
    code = _COMMENT_OR_STRING.sub(lambda found: found[1] or "", "\n".join(_lines(path)))
    return sum(bool(line.strip()) for line in code.split("\n"))
