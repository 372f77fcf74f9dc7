"""The levels that opspec.toml gives to rules, and what makes a run fail."""

from collections.abc import Iterable

from opspec.config import Config
from opspec.findings import Finding


def with_levels(findings: Iterable[Finding], config: Config) -> list[Finding]:
    """The findings at their configured level, less those that are off or ignored there."""
    kept = []
    for finding in findings:
        level = config.levels.get(finding.rule, finding.severity)
        ignored_in = config.ignores.get(finding.rule)
        if level != "off" and not (ignored_in and any(map(ignored_in.match, paths_of(finding)))):
            kept.append(finding._replace(severity=level))
    return kept


def paths_of(finding: Finding) -> list[str]:
    """The finding's own file, then the other files that it relates to."""
    spans = (finding.span, *(related.span for related in finding.related))
    return list(dict.fromkeys(span.path for span in spans if span.path))


def fails(findings: Iterable[Finding], strict: bool = False) -> bool:
    failing = ("error", "warning") if strict else ("error",)
    return any(finding.severity in failing for finding in findings)
