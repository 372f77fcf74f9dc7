"""How to mend a name that was not found."""

from opspec.cpp.builder.api import TOOLKIT
from opspec.cpp.interpreter.lookup import UnresolvedName
from opspec.cpp.unit import Unit
from opspec.facts.dtypes import DTYPES, dtype_named
from opspec.facts.formats import format_named
from opspec.findings import Finding, Related
from opspec.phrases import closest, listed


def advised(finding: Finding, unresolved: UnresolvedName, unit: Unit) -> Finding:
    name = unresolved.name
    qualifier, _, word = name.rpartition("::")
    is_toolkit = qualifier == "ge" and word.startswith(("DT_", "FORMAT_"))
    missing = [] if is_toolkit else unit.missing
    for header in missing:
        if header.candidates:
            return finding._replace(
                help=header.choice_help(),
                related=(Related(header.where.span(), "this matches several files"),),
            )
    certain = _toolkit_name(word) if qualifier in ("", "ge") else None
    guess = certain or closest(name, unresolved.known)
    own = [header for header in missing if header.where.file is unit.main] or missing
    helps = [f"did you mean `{guess}`?"] if guess and guess != name else []
    related = finding.related
    if own and not certain:
        names = listed((header.name for header in own), "or", 3)
        helps.append(
            f"if it is in {names}, which was not found, pass -I with the folder that holds it"
        )
        related += tuple(Related(header.where.span(), "not found") for header in own[:3])
    help = " ".join(helps) or "define it, include its header, or pass -D if it is a macro"
    if name.isupper() and "LOG" in name:
        help += f"; if it only prints, `-D {name}=` turns it off"
    return finding._replace(
        help=help,
        related=related,
        replacement=certain if finding.span.length == len(name) else None,
    )


def _toolkit_name(word: str) -> str | None:
    if word.startswith("DT_") and (dtype := dtype_named(word)):
        return f"ge::{DTYPES[dtype].cpp}"
    if word.startswith("FORMAT_") and (format_ := format_named(word)):
        return f"ge::FORMAT_{format_}"
    return next((f"{space}::{word}" for space in TOOLKIT if word in TOOLKIT[space]), None)
