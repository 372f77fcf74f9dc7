"""Copies of the vendor's op folders, for the checks that write to them."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import opspec
from conformance import Outcome, Places

_UNREAD = shutil.ignore_patterns(".git", "tests", "docs", "op_api", "op_kernel_aicpu", "*.png")


def imported_copy(places: Places, repository: str) -> tuple[Path, list[Path]]:
    """A copy of a repository after `import`, and the op folders that now have a spec."""
    copy = places.scratch / repository
    shutil.copytree(places.checkouts / repository, copy, symlinks=True, ignore=_UNREAD)
    imported = opspec.import_specs(copy)
    imported.write(keep_going=True)
    folders = {Path(path).parent for path in imported.files}
    return copy, sorted(folder for folder in folders if (folder / "op_host").is_dir())


def tally(claim: str, total: int, failures: Sequence[str]) -> Outcome:
    figure = f"{total - len(failures):,} of {total:,}"
    return Outcome(claim, figure, total > 0 and not failures, tuple(failures[:10]))
