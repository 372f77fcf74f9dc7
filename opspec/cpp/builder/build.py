"""From what a constructor recorded to the model."""

from typing import Any

from opspec.cpp.builder.caveats import op_caveats, port_caveats
from opspec.cpp.builder.follow import resolve_follows
from opspec.cpp.builder.rows import expand, ports_on
from opspec.cpp.builder.state import Added, Attribute, Definition, Port
from opspec.findings import Finding, Related, Span
from opspec.model import BLANK_VALUES, Attr, Op, Target, snake_case
from opspec.phrases import listed
from opspec.rules.cpp import SOC_ADDED_TWICE
from opspec.settings import in_force


def configs_in_force(op: Definition, registered: list[Added]) -> dict[str, Added]:
    return {added.soc: added for added in (*registered, *op.ai_core.added)}


def build(
    op: Definition, registered: list[Added], class_name: str, span: Span
) -> tuple[Op | None, list[Finding]]:
    """`registered` holds the configs from REGISTER_OP_AICORE_CONFIG, which AddConfig replaces."""
    findings = [*_added_twice(registered), *_added_twice(op.ai_core.added), *op_caveats(op, span)]
    uncarried = op.uncarried | op.ai_core.uncarried
    ties = resolve_follows(op)
    configs = configs_in_force(op, registered)
    targets: dict[str, Target] = {}
    faults: dict[Finding, list[str]] = {}
    expansions: dict[object, Any] = {}  # SoCs whose configs name no tensor share one
    for soc, added in configs.items():
        config = added.config
        key = config if config.inputs or config.outputs else None
        if key not in expansions:
            ports = ports_on(op, config)
            expansions[key] = result = expand(op, ports, ties)
            if not result or not isinstance(result[0], Finding):
                findings += port_caveats(op, ports, expansions[key])
                uncarried |= _uncarried(ports)
                added.call.m.spend(sum([len(each.dtypes) for each in expansions[key]]) // 8)
        tensors = expansions[key]
        if tensors and isinstance(tensors[0], Finding):
            for fault in tensors:
                faults.setdefault(fault, []).append(soc)
            continue
        stated = config.settings
        if class_name != op.name:  # the file names come from the class
            stated = (
                dict.fromkeys(("opFile.value", "opInterface.value"), snake_case(class_name))
                | stated
            )
        count = len(op.inputs | config.inputs)
        settings = in_force(op.name, stated, op.fallback is not None)
        targets[soc] = Target(
            soc, tuple(tensors[:count]), tuple(tensors[count:]), settings, added.span
        )
    for fault, socs in faults.items():
        if len(socs) < len(configs):
            fault = fault._replace(message=f"on {listed(socs)}, {fault.message}")
        findings.append(fault._replace(soc=socs[0] if len(socs) == 1 else None))
    if faults:
        return None, findings
    model = Op(
        op.name,
        targets,
        tuple([_attr(attribute) for attribute in op.attributes.values()]),
        fallback=op.fallback is not None,
        strict_format=op.strict_format,
        launch_on_empty_outputs=op.ai_core.launch_on_empty_outputs,
        hccl_groups=tuple(op.mc2.groups),
        hccl_servers=op.mc2.servers,
        callbacks=op.callbacks | op.ai_core.callbacks,
        comments=op.comments,
        origin="cpp",
        span=span,
        uncarried=tuple([Related(where, what) for what, where in uncarried.items()]),
    )
    return model, findings


def _uncarried(ports: list[Port]) -> dict[str, Span]:
    found = {}
    for port in ports:
        if port.auto_contiguous and port.ignore_contiguous:
            what = f"IgnoreContiguous beside AutoContiguous on {port}"
            found[what] = port.span_for("ignore_contiguous")
        if port.has_idle_follow:
            found[f"the Follow of {port}, which does nothing in a config"] = port.span_for("follow")
    return found


def _attr(attribute: Attribute) -> Attr:
    kind = attribute.kind
    return Attr(
        attribute.name,
        kind,
        attribute.optional,
        attribute.defaults.get(kind, BLANK_VALUES[kind] if attribute.optional else None),
        attribute.version,
        attribute.comment,
        attribute.default_names_dtype and kind == "int",
        attribute.span,
    )


def _added_twice(calls: list[Added]) -> list[Finding]:
    findings = []
    earlier: dict[str, Added] = {}
    for added in calls:
        if first := earlier.get(added.soc):
            findings.append(
                SOC_ADDED_TWICE.at(
                    added.span,
                    f"{added.soc} is added twice, and this config replaces the first",
                    "remove one of them, or correct the SoC's name",
                    soc=added.soc,
                    related=[Related(first.span, "first added here")],
                )
            )
        earlier[added.soc] = added
    return findings
