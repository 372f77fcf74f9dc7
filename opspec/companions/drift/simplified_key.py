"""A simplified_key.ini against its definition."""

from collections.abc import Collection

from opspec.companions.drift.wording import or_generate
from opspec.companions.locate import soc_of
from opspec.companions.simplified_key import SimplifiedKey
from opspec.facts.socs import is_known
from opspec.findings import Finding, Related, Span
from opspec.model import Op
from opspec.phrases import quoted
from opspec.rules.companions import SIMPLIFIED_KEY_SECTION, SIMPLIFIED_KEY_UNUSED


def check_simplified_key(
    file: SimplifiedKey, op: Op, extra_socs: Collection[str] = ()
) -> list[Finding]:
    own = [section for section in file.sections if section.name.text == op.name]
    keys = [key for section in own for key in section.keys]
    if any(key.text == "default" or is_known(key.text, extra_socs) for key in keys):
        return []
    if own:
        only = f", only {quoted(key.text for key in keys)}" if keys else ""
        finding = SIMPLIFIED_KEY_UNUSED.at(
            file.source.span((keys[0] if keys else own[0].name).extent),
            f"the section [{op.name}] has no `default` or SoC key{only}",
            "write `default=0`, or whichever mode is meant",
        )
    elif file.sections:
        finding = SIMPLIFIED_KEY_SECTION.at(
            file.source.span(file.sections[0].name.extent),
            f"there is no section for `{op.name}`, "
            f"only for {quoted(section.name.text for section in file.sections)}",
            or_generate(op, f"name the section [{op.name}], in exactly that letter case"),
            replacement=op.name,
        )
    else:
        finding = SIMPLIFIED_KEY_SECTION.at(
            Span(file.source.path, 1, 1),
            f"there is no section for `{op.name}`",
            or_generate(op, f"add the lines `[{op.name}]` and `default=0`"),
        )
    related = (Related(op.span, f"registered as `{op.name}`"),)
    return [finding._replace(op=op.name, soc=soc_of(file.source.path), related=related)]
