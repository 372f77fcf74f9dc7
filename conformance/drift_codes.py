"""The codes by which the expected results name faults, and our rules for them."""

from opspec.findings import Finding

# code -> (level, the rules that report it)
CODES = {
    "D2": ("error", {"unknown-soc"}),
    "D3": ("warning", {"soc-added-twice"}),
    "D4": ("warning", {"unknown-format-length"}),
    "B1": ("error", {"malformed-companion", "binary-op-type", "binary-duplicate-filename"}),
    "B2": ("error", {"binary-stray-soc"}),
    "B3": ("error", {"binary-file-name"}),
    "B4": ("error", {"binary-tensors"}),
    "B5": ("error", {"binary-attr-order"}),
    "B6": ("error", {"binary-attr-set"}),
    "B7": ("error", {"binary-attr-type"}),
    "B8": ("error", {"binary-row-missing"}),
    "B9": ("warning", {"binary-row-extra"}),
    "B10": ("warning", {"binary-index"}),
    "B11": ("warning", {"binary-param-type"}),
    "K1": ("warning", {"simplified-key-section"}),
    "P1": ("error", {"proto-op-name"}),
    "P2": ("warning", {"proto-tensors"}),
    "P3": ("error", {"proto-attrs"}),
    "P4": ("error", {"proto-default"}),
    "P5": ("warning", {"proto-dtype"}),
    "P6": ("warning", {"proto-optionality"}),
    "P8": ("warning", {"proto-unknown-dtype"}),
    "R1": ("warning", {"readme-crossed-out"}),
    "A1": ("error", {"ascendc-config-conflict"}),
    "C1": ("error", {"cmake-list-length"}),
    "C2": ("warning", {"cmake-soc-name"}),
}


def reports(finding: Finding, case: dict[str, str]) -> bool:
    """Whether a finding is about a case's op, under the rule and at the level of its code."""
    code = case["what"].partition(":")[0]
    level, rules = CODES[code]
    # A dtype that is missing only because it is misspelt is one cause, told at the misspelling.
    misspelt = finding.rule == "proto-unknown-dtype" and "does not allow" in finding.message
    matches = finding.rule in rules or (code == "P5" and misspelt)
    return matches and finding.severity == level and finding.op == case["op"]
