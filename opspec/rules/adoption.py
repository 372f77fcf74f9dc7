"""Baselines and suppression comments."""

from opspec.findings import Rule

STALE_BASELINE_ENTRY = Rule(
    "stale-baseline-entry",
    "warning",
    "The baseline accepts a finding that is no longer there.",
    "Left in place, the entry would hide the same fault if it came back. Only entries for the "
    "files of this run are judged.",
    example="opspec validate --prune-baseline    # drops such entries, and accepts nothing new",
)

UNUSED_SUPPRESSION = Rule(
    "unused-suppression",
    "warning",
    "A suppression comment names a rule that finds nothing at its line.",
    "Either the fault is mended, and the comment would hide its return, or the comment is not "
    "on the line of the finding or just above it.",
    example="T: [float16, float32]  # opspec: ignore[duplicate-row]",
)

INVALID_SUPPRESSION = Rule(
    "invalid-suppression",
    "warning",
    "A suppression comment is misspelt, or names no rule of `opspec validate`.",
    "It silences nothing. The one form is `opspec: ignore[RULE, ...]`, in a comment of the "
    "file's own kind, and any reason may follow it.",
    example="// opspec: ignore duplicate-row    (meant: // opspec: ignore[duplicate-row])",
)
