"""The dtype sets of a prototype against the dtypes of its definition."""

from collections.abc import Iterator
from itertools import islice

from opspec.companions.drift.tensor_pairs import Pair
from opspec.companions.drift.wording import clauses, or_generate
from opspec.companions.prototype import Registration
from opspec.companions.source import Extent, Source, Word
from opspec.facts.dtypes import DTYPES, dtype_named, suggest_dtype
from opspec.findings import Finding, Related
from opspec.model import Op
from opspec.phrases import listed, quoted
from opspec.rules import companions as rules

_MOST_MISSPELT = 16


def dtype_findings(
    source: Source, registration: Registration, op: Op, pairs: list[Pair]
) -> Iterator[Finding]:
    misspelt: dict[str, Extent] = {}
    for tensor in registration.inputs + registration.outputs:
        if tensor.dtypes:
            for word, extent in islice(tensor.dtypes.misspelt.items(), _MOST_MISSPELT):
                if len(misspelt) < _MOST_MISSPELT:
                    misspelt.setdefault(word, extent)
    meant = {word: _meant_dtype(word) for word in misspelt}

    # A dtype that is missing only because it is misspelt belongs to the finding about the slip.
    missing: list[tuple[Pair, list[str]]] = []
    lost_to: dict[str, Pair] = {}
    for pair in pairs:
        dtypes = pair.missing_dtypes
        for word, dtype in meant.items():
            if dtype in dtypes and pair.proto.dtypes and word in pair.proto.dtypes.misspelt:
                dtypes.remove(dtype)
                lost_to.setdefault(word, pair)
        if dtypes:
            missing.append((pair, dtypes))

    for word, extent in misspelt.items():
        yield _misspelt(source, op, Word(word, extent), meant[word], lost_to.get(word))
    if missing:
        yield _not_allowed(source, op, missing)
    yield from _unresolved(source, pairs)


def _meant_dtype(word: str) -> str | None:
    return dtype_named(word) or suggest_dtype(word.partition("_")[2] or word)


def _misspelt(source: Source, op: Op, word: Word, meant: str | None, loser: Pair | None) -> Finding:
    message = f"`{word.text}` is not a dtype"
    related = Related(op.span, "the op is defined here")
    if loser:
        message += f", so {loser.kind} `{loser.proto.name}` does not allow the definition's {meant}"
        related = Related(loser.declared.first.span, f"{meant} is declared here")
    constant = DTYPES[meant].cpp if meant else None
    return rules.PROTO_UNKNOWN_DTYPE.at(
        source.span(word.extent),
        message,
        f"did you mean `{constant}`?" if constant else "use a member of ge::DataType",
        related=[related],
        replacement=constant,
        about=[word.text],
    )


def _not_allowed(source: Source, op: Op, missing: list[tuple[Pair, list[str]]]) -> Finding:
    names_by_dtypes: dict[str, dict[str, None]] = {}
    for pair, dtypes in missing:
        names_by_dtypes.setdefault(listed(sorted(dtypes)), {})[pair.proto.name] = None
    wanted = {dtype for _, dtypes in missing for dtype in dtypes}
    having = [
        (soc, tensor)
        for pair, dtypes in missing
        for soc, tensor in pair.declared.by_soc.items()
        if not set(dtypes).isdisjoint(tensor.dtypes)
    ]
    socs = list(dict.fromkeys(soc for soc, _ in having))
    first = missing[0][0].proto
    constants = listed(DTYPES[dtype].cpp for dtype in sorted(wanted) if dtype in DTYPES)
    message = "the prototype does not allow dtypes that the definition has: " + clauses(
        f"{dtypes} for {quoted(names)}" for dtypes, names in names_by_dtypes.items()
    )
    about = (f"{pair.proto.name}: {dtype}" for pair, dtypes in missing for dtype in dtypes)
    return rules.PROTO_DTYPE.at(
        source.span((first.dtypes or first.item).extent),
        message,
        or_generate(op, f"add {constants} to the prototype's {'sets' if missing[1:] else 'set'}"),
        soc=None if socs[1:] else socs[0],
        related=[Related(having[0][1].span, f"declared for {listed(socs)}")],
        about=about,
    )


def _unresolved(source: Source, pairs: list[Pair]) -> Iterator[Finding]:
    reported = set()
    for _, declared, proto in pairs:
        if proto.dtypes and (word := proto.dtypes.unresolved) and word not in reported:
            reported.add(word)
            yield rules.PROTO_NOT_COMPARED.at(
                source.span(proto.dtypes.extent),
                f"the dtypes that `{word}` stands for are unknown, so they were not compared",
                "list the dtypes here, or define the macro in this header",
                related=[Related(declared.first.span, f"`{declared.name}` is declared here")],
            )
