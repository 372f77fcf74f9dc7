"""A REG_OP prototype against its definition."""

from opspec.companions.drift.prototype_attrs import attr_findings
from opspec.companions.drift.prototype_tensors import tensor_findings
from opspec.companions.drift.wording import or_generate
from opspec.companions.prototype import Prototype, Registration
from opspec.config import Config
from opspec.findings import Finding, Related, Span
from opspec.model import Op
from opspec.phrases import quoted
from opspec.rules.companions import PROTO_OP_NAME
from opspec.tree import DISK, Tree

_MOST_BRANCHES = 8


def check_prototype(file: Prototype, op: Op, config: Config, tree: Tree = DISK) -> list[Finding]:
    """Where the branches of an `#if` each register the op, the one that agrees best counts."""
    own = [found for found in file.registrations if found.name.text == op.name]
    results = (_findings(file, found, op, config, tree) for found in own[:_MOST_BRANCHES])
    findings = min(results, key=len) if own else [_not_registered(file, op)]
    return [finding._replace(op=op.name) for finding in findings]


def _not_registered(file: Prototype, op: Op) -> Finding:
    names = [found.name for found in file.registrations]
    return PROTO_OP_NAME.at(
        file.source.span(names[0].extent) if names else Span(file.source.path, 1, 1),
        f"this header registers {quoted(name.text for name in names) or 'no op'}, "
        f"but the definition registers `{op.name}`",
        f"write `REG_OP({op.name})` and `.OP_END_FACTORY_REG({op.name})`, "
        "or rename the op in the definition",
        related=[Related(op.span, f"registered as `{op.name}`")],
    )


def _findings(
    file: Prototype, registration: Registration, op: Op, config: Config, tree: Tree
) -> list[Finding]:
    findings = [
        *tensor_findings(file.source, registration, op),
        *attr_findings(file.source, registration, op, config, tree),
    ]
    if (closing := registration.closing_name).text != op.name:
        findings.append(
            PROTO_OP_NAME.at(
                file.source.span(closing.extent),
                f"REG_OP({op.name}) closes with the name `{closing.text}`",
                or_generate(op, f"write `.OP_END_FACTORY_REG({op.name})`"),
                related=[Related(op.span, f"registered as `{op.name}`")],
                replacement=op.name,
            )
        )
    return findings
