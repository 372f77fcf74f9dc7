"""The folder op_host/config/<soc>/ against the SoCs of a definition."""

from opspec.companions.locate import soc_of
from opspec.facts.socs import current_name
from opspec.findings import Finding, Related, Span
from opspec.model import Op
from opspec.phrases import listed
from opspec.rules.companions import BINARY_STRAY_SOC


def stray_soc(path: str, op: Op) -> Finding | None:
    """The finding for a file in the folder of a SoC that the op lacks."""
    soc = soc_of(path)
    if soc is None or soc in op.targets or soc in op.conditional_socs:
        return None
    message = f"there is a config folder for `{soc}`, which {op.name} does not register"
    advice = f"add `{soc}` to the definition, or delete the folder"
    span = next((target.span for target in op.targets.values()), op.span)
    related = Related(span, f"the definition has {listed(op.targets)}")
    for name, target in op.targets.items():
        if current_name(name.lower()) == current_name(soc.lower()):
            message += f": it calls that SoC `{name}`"
            advice = f"rename the folder to `{name}`: the build compares names letter for letter"
            related = Related(target.span, f"registered as `{name}`")
            break
    return BINARY_STRAY_SOC.at(
        Span(path, 1, 1), message, advice, op=op.name, soc=soc, related=[related]
    )
