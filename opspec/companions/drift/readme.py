"""A README's support table against its definition."""

from opspec.companions.readme import Readme
from opspec.facts.socs import current_name
from opspec.findings import Finding, Related
from opspec.model import Op
from opspec.rules.companions import README_CROSSED_OUT


def check_readme(file: Readme, op: Op) -> list[Finding]:
    findings = []
    for soc, target in op.targets.items():
        rows = [row for row in file.rows if current_name(soc) in row.socs]
        if rows and all(row.crossed_out for row in rows):
            findings.append(
                README_CROSSED_OUT.at(
                    file.source.span(rows[0].mark.extent),
                    f"the support table crosses out {rows[0].product}, "
                    f"but {op.name} registers {soc}",
                    f"tick the row with √, or take {soc} out of the definition",
                    op=op.name,
                    soc=soc,
                    related=[Related(target.span, f"{soc} is registered here")],
                    replacement="√",
                )
            )
    return findings
