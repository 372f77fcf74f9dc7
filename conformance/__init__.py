"""Checks against the vendor's repositories and output. See docs/conformance.md."""

from pathlib import Path
from typing import NamedTuple

REPOSITORIES = ("ops-nn", "ops-math")


class Places(NamedTuple):
    checkouts: Path  # holds ops-nn and ops-math; never written to
    shared: Path  # holds expected/ and vectors/
    scratch: Path  # an empty folder for this check alone
    seed: int


class Outcome(NamedTuple):
    claim: str  # such as "sections equal to the vendor's"
    figure: str  # such as "2,018 of 2,018"
    passed: bool
    details: tuple[str, ...] = ()
