"""Changes to one op: its SoCs, and then each SoC that it keeps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from opspec.changes.parameters import changed_fields, parameter_changes
from opspec.changes.rows import row_changes
from opspec.changes.sides import Side, Variant
from opspec.facts.socs import current_name
from opspec.findings import Finding
from opspec.model import ANY_SOC
from opspec.phrases import listed
from opspec.project.loading import Definition
from opspec.rules.changes import ADDED_SOC, CHANGED_SETTING, REMOVED_SOC
from opspec.settings import FLAGS, stated_extras

_OP_SETTINGS = ("fallback", "strict_format", "launch_on_empty_outputs", "hccl_groups")


def op_changes(
    old_side: Side, olds: Sequence[Definition], new_side: Side, news: Sequence[Definition]
) -> list[Finding]:
    """Each side may spread the op's SoCs over several definitions."""
    if [definition.op for definition in olds] == [definition.op for definition in news]:
        return []
    before, after = _variants(old_side, olds), _variants(new_side, news)
    before, after = _on_each_soc(before, after), _on_each_soc(after, before)
    findings: list[Finding] = []
    alike: dict[tuple[str, str], dict[str, Finding]] = {}
    kept = set()
    for old in before:
        if new := _successor(old, after):
            kept.add(new.target.soc)
            for finding in _variant_changes(old, new):
                alike.setdefault((finding.rule, finding.message), {})[new.target.soc] = finding
        else:
            findings.append(_removed(old, news))
    findings += (_merged(by_soc, len(kept)) for by_soc in alike.values())
    findings += _added(before, after)
    return [finding._replace(op=olds[0].op.name) for finding in findings]


def _variants(side: Side, definitions: Sequence[Definition]) -> list[Variant]:
    return [Variant(side, found, t) for found in definitions for t in found.op.targets.values()]


def _on_each_soc(variants: list[Variant], others: Sequence[Variant]) -> list[Variant]:
    """An msopgen prototype names no SoC, so it stands for those of the other side."""
    if any(variant.target.soc != ANY_SOC for variant in variants) or not variants:
        return variants
    socs = dict.fromkeys(other.target.soc for other in others)
    return [variants[0]._replace(target=replace(variants[0].target, soc=soc)) for soc in socs]


def _successor(old: Variant, after: Sequence[Variant]) -> Variant | None:
    same = [new for new in after if new.target.soc == old.target.soc]
    same = same or [new for new in after if new.target.soc == current_name(old.target.soc)]
    if len(same) > 1:  # the op is defined twice, which `validate` reports
        path = old.side.relative(old.op.span.path)
        same.sort(key=lambda new: new.side.relative(new.op.span.path) != path)
    return same[0] if same else None


def _removed(old: Variant, news: Sequence[Definition]) -> Finding:
    soc = old.target.soc
    conditional = any(soc in definition.op.conditional_socs for definition in news)
    return REMOVED_SOC.at(
        news[0].op.span,
        f"{old.op.name} no longer supports {soc}"
        + (", unless a macro is defined" if conditional else ""),
        "if your build defines it, pass it with -D or `defines` in opspec.toml"
        if conditional
        else f"keep {soc}, or tell its users that the op is withdrawn",
        soc=soc,
        related=old.before(old.target.span if old.target.span.path else old.op.span),
    )


def _added(before: Sequence[Variant], after: Sequence[Variant]) -> Iterator[Finding]:
    old_socs = {old.target.soc for old in before}
    gone = old_socs - {new.target.soc for new in after}
    former_names = {current_name(soc): soc for soc in gone}
    for new in after:
        if (soc := new.target.soc) not in old_socs:
            what = f"supports {soc}"
            if soc in former_names:
                what = f"calls {former_names[soc]} by its new name, {soc}"
            elif soc in new.op.conditional_socs:
                what += " where a macro is defined"
            span = new.target.span if new.target.span.path else new.op.span
            yield ADDED_SOC.at(span, f"{new.op.name} now {what}", "", soc=soc)


def _variant_changes(old: Variant, new: Variant) -> Iterator[Finding]:
    yield from parameter_changes(old, new)
    yield from row_changes(old, new)
    was, now = _settings(old), _settings(new)
    changes = [
        f"{key} from {was.get(key, 'none')} to {now.get(key, 'none')}"
        for key in sorted(was.keys() | now.keys())
        if was.get(key) != now.get(key)
    ]
    if fields := changed_fields(old.op, new.op, _OP_SETTINGS):
        changes.append(fields)
    if changes:
        yield CHANGED_SETTING.at(new.op.span, f"{new.op.name} changes {', '.join(changes)}", "")


def _settings(variant: Variant) -> dict[str, str]:
    settings = variant.target.settings
    flags = {flag.name: settings[flag.key] for flag in FLAGS if flag.key in settings}
    return flags | stated_extras(variant.op, variant.target)


def _merged(by_soc: dict[str, Finding], of: int) -> Finding:
    """One finding for a change that is the same on several SoCs, naming them unless it is all."""
    socs = list(by_soc)
    finding = by_soc[socs[0]]
    if not finding.soc and len(socs) < of:
        finding = finding._replace(message=f"on {listed(socs)}, {finding.message}")
    return finding._replace(soc=socs[0] if len(socs) == 1 and socs[0] != ANY_SOC else None)
