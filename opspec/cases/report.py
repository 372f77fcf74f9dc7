"""What `opspec cases` prints."""

import json
from collections.abc import Sequence

from opspec.cases.case import CaseResult
from opspec.phrases import counted, listed
from opspec.tensors.memory import size_text
from opspec.terminal import one_line, paint, table

_MOST_LISTED = 40


def succeeded(results: Sequence[CaseResult]) -> bool:
    statuses = {result.status for result in results}
    return "written" in statuses and "failed" not in statuses


def cases_json(results: Sequence[CaseResult]) -> str:
    records = [
        {
            "name": result.name,
            "status": result.status,
            "line": result.line,
            "folder": result.folder,
            "bytes": result.size,
            "message": result.error and result.error.message,
            "help": result.error and result.error.help,
        }
        for result in results
    ]
    return json.dumps(records, indent=2)


def cases_text(
    results: Sequence[CaseResult], output: str, case_file: str | None, colour: bool
) -> str:
    written = [result for result in results if result.status == "written"]
    skipped = [result for result in results if result.status == "skipped"]
    failed = [result for result in results if result.status == "failed"]
    parts = []
    if written:
        rows = [(result.name, size_text(result.size)) for result in written[:_MOST_LISTED]]
        more = len(written) - len(rows)
        parts.append(table(rows) + (f"\nand {more:,} more" if more else ""))
    parts += _skips(skipped, colour)
    parts += _failures(failed, case_file, colour)
    total = size_text(sum(result.size for result in written))
    summary = f"Wrote {counted(len(written), 'case')} ({total}) to {one_line(output)}"
    others = [f"{len(some):,} {some[0].status}" for some in (skipped, failed) if some]
    parts.append("; ".join([summary if written else "Wrote no case", *others]) + ".")
    return "\n\n".join(parts)


def _by_reason(results: Sequence[CaseResult]) -> dict[tuple[str, str | None], list[CaseResult]]:
    groups: dict[tuple[str, str | None], list[CaseResult]] = {}
    for result in results:
        if result.error:
            groups.setdefault((result.error.message, result.error.help), []).append(result)
    return groups


def _names(results: Sequence[CaseResult]) -> str:
    names = (each.name + (f" (line {each.line})" if each.line else "") for each in results)
    return listed(names, most=3)


def _skips(results: Sequence[CaseResult], colour: bool) -> list[str]:
    return [
        f"{paint('skipped', 'yellow', colour)}: {_names(group)}\n  {one_line(message)}"
        for (message, _), group in _by_reason(results).items()
    ]


def _failures(results: Sequence[CaseResult], case_file: str | None, colour: bool) -> list[str]:
    parts = []
    for (message, help), group in _by_reason(results).items():
        lines = [f"{paint('error', 'red', colour)}: {one_line(message)}"]
        if case_file:
            lines += [f"  --> {one_line(case_file)}:{each.line}: {each.name}" for each in group]
        else:
            lines.append(f"  --> {_names(group)}")
        parts.append(
            "\n".join(lines + [f"help: {one_line(line)}" for line in (help or "").splitlines()])
        )
    return parts
