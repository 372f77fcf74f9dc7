"""The lines that close a run of `validate` or `diff`."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from opspec.findings import SEVERITIES, Finding, Severity
from opspec.phrases import counted, listed
from opspec.report.changes import change_counts
from opspec.terminal import one_line, paint, table

if TYPE_CHECKING:
    from opspec.changes.api import Changes
    from opspec.validation.api import Validation


def with_summary(report: str, summary: str, output_format: str) -> str:
    """Only the formats that a person reads, in a terminal or a job's log, take a summary."""
    if output_format not in ("full", "concise", "github"):
        return report
    return f"{report.rstrip()}\n\n{summary}" if report else summary


def validation_summary(result: "Validation", notes_shown: bool, colour: bool) -> str:
    counts = Counter(finding.severity for finding in result.findings)
    totals = [counted(counts[level], level) for level in SEVERITIES if counts[level]]
    if not counts["error"] and not counts["warning"]:
        totals.insert(0, "no new faults" if result.baselined else "no faults")
    checked = f"Checked {counted(result.ops, 'op')} in {counted(result.files, 'file')}"
    lines = [f"{checked}: {paint(', '.join(totals), _style(counts), colour)}."]
    if result.findings:
        lines.append(_by_rule(result.findings))
    if result.baseline_saved:
        lines.append(f"Wrote {one_line(result.baseline or '')}.")
    if left_out := _left_out(result):
        lines.append(f"Not shown: {listed(left_out)}.")
    if passed_over := _passed_over(result):
        lines.append(f"Passed over: {listed(passed_over)}.")
    if result.unread:
        files = counted(result.unread, "file")
        lines.append(f"Not checked in full: {files} that an accepted error keeps from being read.")
    if counts["note"] and not notes_shown:
        lines.append("To see the notes, add `--notes`.")
    if counts["error"] or counts["warning"]:
        lines.append(
            f"For what a rule means, run `opspec explain {_ranked(result.findings)[0][0]}`."
        )
    return "\n".join(lines) + "\n"


def changes_summary(result: "Changes", colour: bool) -> str:
    counts = Counter(finding.severity for finding in result.findings)
    verdict = paint(change_counts(result.findings), _style(counts), colour)
    lines = [f"Compared {counted(result.ops, 'op')}: {verdict}."]
    if result.findings:
        lines.append(_by_rule(result.findings))
    if result.unaffected:
        sources = counted(result.unaffected, "source")
        lines.append(f"Passed over: {sources} that no changed file bears on.")
    return "\n".join(lines) + "\n"


def _left_out(result: "Validation") -> list[str]:
    kinds = (
        (result.baselined, f"accepted in {one_line(result.baseline or '')}"),
        (result.suppressed, "suppressed by a comment"),
    )
    return [f"{counted(number, 'finding')} {how}" for number, how in kinds if number]


def _passed_over(result: "Validation") -> list[str]:
    kinds = ((result.cpu_only, "AICPU-only definition"), (result.excluded, "excluded path"))
    return [counted(number, noun) for number, noun in kinds if number]


def _style(counts: Counter[Severity]) -> str:
    return "red" if counts["error"] else "yellow" if counts["warning"] else "green"


def _ranked(findings: Sequence[Finding]) -> list[tuple[str, Severity, int]]:
    counts = Counter((finding.rule, finding.severity) for finding in findings)
    rows = [(rule, severity, number) for (rule, severity), number in counts.items()]
    return sorted(rows, key=lambda row: (SEVERITIES.index(row[1]), -row[2], row[0]))


def _by_rule(findings: Sequence[Finding]) -> str:
    room = len(f"{len(findings):,}")
    rows = [(f"{count:>{room},}", severity, rule) for rule, severity, count in _ranked(findings)]
    return table(rows, indent="  ")
