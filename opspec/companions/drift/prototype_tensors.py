"""The inputs and outputs of a prototype against those of its definition."""

from collections.abc import Iterator

from opspec.companions.drift.prototype_dtypes import dtype_findings
from opspec.companions.drift.tensor_pairs import Pair, out_of_place, sides, tensor_pairs
from opspec.companions.drift.wording import clauses, here_and_there, or_generate, sequence
from opspec.companions.prototype import INPUT_MACROS, OUTPUT_MACROS, Registration
from opspec.companions.source import Source
from opspec.findings import Finding, Related
from opspec.model import Op
from opspec.phrases import counted
from opspec.rules import companions as rules


def tensor_findings(source: Source, registration: Registration, op: Op) -> Iterator[Finding]:
    pairs = tensor_pairs(registration, op)
    if op.targets:
        yield from _lists_differ(source, registration, op)
    yield from _names_differ(source, pairs)
    yield from _presence_differs(source, op, pairs)
    yield from dtype_findings(source, registration, op, pairs)


def _lists_differ(source: Source, registration: Registration, op: Op) -> Iterator[Finding]:
    faults = [
        (kind, declared, given, at)
        for kind, declared, given in sides(registration, op)
        if (at := out_of_place(declared, given)) is not None
    ]
    if not faults:
        return
    _, declared, given, at = faults[0]
    word = given[min(at, len(given) - 1)].item.arguments[0] if given else registration.name
    related = Related(op.span, "the op is defined here")
    if declared[at:]:
        related = Related(declared[at].first.span, f"`{declared[at].name}` has this position")
    texts, about = [], []
    for kind, declared, given, _ in faults:
        here, there = sequence(t.name for t in given), sequence(t.name for t in declared)
        texts.append(
            f"the prototype has {counted(len(given), kind)} {here}, but the definition has {there}"
        )
        about.append(f"{here}, {there}")
    yield rules.PROTO_TENSORS.at(
        source.span(word.extent),
        clauses(texts),
        or_generate(op, "list the same tensors in the same order in both files"),
        related=[related],
        about=about,
    )


def _names_differ(source: Source, pairs: list[Pair]) -> Iterator[Finding]:
    if renamed := [pair for pair in pairs if pair.declared.name != pair.proto.name]:
        _, declared, proto = renamed[0]
        yield rules.PROTO_TENSOR_NAME.at(
            source.span(proto.item.arguments[0].extent),
            clauses(
                f"{kind} `{proto.name}` is called `{declared.name}` in the definition"
                for kind, declared, proto in renamed
            ),
            "use one name in both files; graphs bind to the prototype's",
            related=[Related(declared.first.span, f"`{declared.name}` here")],
        )


def _presence_differs(source: Source, op: Op, pairs: list[Pair]) -> Iterator[Finding]:
    differing = [
        pair
        for pair in pairs
        if pair.declared.presence != pair.proto.presence
        # A prototype has no macro for an optional output.
        and (pair.kind == "input" or "dynamic" in (pair.declared.presence, pair.proto.presence))
    ]
    if not differing:
        return
    kind, declared, proto = differing[0]
    macros = INPUT_MACROS if kind == "input" else OUTPUT_MACROS
    macro = next((m for m, presence in macros.items() if presence == declared.presence), "OUTPUT")
    tensor = next(
        (tensor for tensor in declared.by_soc.values() if tensor.presence == declared.presence),
        declared.first,
    )
    message, about = here_and_there(
        (kind, proto.name, proto.presence, declared.presence) for kind, declared, proto in differing
    )
    yield rules.PROTO_OPTIONALITY.at(
        source.span(proto.item.macro.extent),
        message,
        or_generate(op, f"write `.{macro}({proto.name}, ...)`, or change the definition"),
        related=[Related(tensor.span, f"{declared.presence} here")],
        replacement=macro,
        about=about,
    )
