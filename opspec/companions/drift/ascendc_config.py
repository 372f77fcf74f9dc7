"""The entries of ascendc_config.json against each other."""

from collections.abc import Iterable

from opspec.companions.ascendc_config import AscendcConfig, ConfigEntry
from opspec.findings import Finding, Related, Span
from opspec.model import Op
from opspec.phrases import listed
from opspec.rules.companions import ASCENDC_CONFIG_CONFLICT, ASCENDC_CONFIG_DUPLICATE

Pairs = dict[str, tuple[ConfigEntry, ConfigEntry]]
"""For a SoC, an earlier entry and a later one."""


def check_ascendc_config(file: AscendcConfig, ops: Iterable[Op]) -> list[Finding]:
    """Only `ops` are reported on: the file also lists those of other repositories."""
    findings = []
    extents = None
    for op in ops:
        conflicts, duplicates = _clashes(file.entries.get(op.name, []))
        if pairs := conflicts or duplicates:
            extents = extents or file.entry_extents()
            earlier, later = next(iter(pairs.values()))
            spans = [file.source.span(extents[entry.position]) for entry in (earlier, later)]
            findings.append(_finding(op, list(pairs), bool(conflicts), *spans))
    return findings


def _clashes(entries: list[ConfigEntry]) -> tuple[Pairs, Pairs]:
    conflicts: Pairs = {}
    duplicates: Pairs = {}
    first: dict[str, ConfigEntry] = {}
    first_stating: dict[str, ConfigEntry] = {}
    for entry in entries:
        for soc, auto_sync in entry.auto_sync.items():
            if first.setdefault(soc, entry) is not entry:
                duplicates.setdefault(soc, (first[soc], entry))
            if auto_sync is None:
                continue
            if first_stating.setdefault(soc, entry).auto_sync[soc] != auto_sync:
                conflicts.setdefault(soc, (first_stating[soc], entry))
    return conflicts, duplicates


def _finding(op: Op, socs: list[str], conflict: bool, earlier: Span, later: Span) -> Finding:
    rule = ASCENDC_CONFIG_CONFLICT if conflict else ASCENDC_CONFIG_DUPLICATE
    disagreement = ", one with `auto_sync` true and one with false" if conflict else ""
    definition = op.targets[socs[0]].span if socs[0] in op.targets else op.span
    return rule.at(
        later,
        f"{op.name} has two entries for {listed(socs)}{disagreement}",
        "keep one entry for each SoC; `auto_sync` may also map each SoC to its own value",
        op=op.name,
        soc=None if socs[1:] else socs[0],
        related=[
            Related(earlier, "the other entry"),
            Related(definition, "the op is defined here"),
        ],
        about=socs,
    )
