"""The path patterns of opspec.toml, which read as they would in a .gitignore beside it."""

import os
import re
from collections.abc import Iterable

_ANY_FOLDERS = "(?:[^/]+/)*?"


class PathPatterns:
    """Matches each file or folder below `root` that a pattern names, and all that is inside."""

    def __init__(self, root: str, patterns: Iterable[str]) -> None:
        self._prefix = os.path.join(os.path.abspath(root), "")
        self._regex = re.compile("|".join(map(_translate, patterns)), re.DOTALL)

    def match(self, path: str) -> bool:
        path = os.path.abspath(path)
        if not path.startswith(self._prefix):
            return False
        return bool(self._regex.match(path[len(self._prefix) :].replace(os.sep, "/") + "/"))

    @staticmethod
    def advice_on(pattern: str) -> str | None:
        """How to mend a pattern that would not do what its writer expects."""
        if "\\" in pattern or not pattern.isprintable():  # TOML reads "a\b" as a backspace
            return "separate folders with `/`"
        if pattern.startswith("!") or re.search(r"[\[\]{}]", pattern):
            return "only `*`, `?` and `**` are special; list each case as a pattern of its own"
        if ".." in pattern.split("/") or not pattern.strip("./ "):
            return "name something below the folder that holds opspec.toml, or `**` for all of it"
        return None


def _translate(pattern: str) -> str:
    """A regex for the start of a path in which every name, the last too, ends in `/`."""
    names = [name for name in pattern.split("/") if name not in ("", ".")]
    if "/" not in pattern.rstrip("/"):
        names.insert(0, "**")
    runs = [""]
    for name in names:
        if name == "**":
            runs.append("")
        else:
            parts = [re.escape(part).replace(r"\?", "[^/]") for part in f"{name}/".split("*")]
            runs[-1] += _with_gaps(parts, "[^/]*?")
    return _with_gaps(runs, _ANY_FOLDERS)


def _with_gaps(parts: list[str], gap: str) -> str:
    # The earliest place for each part is always right, so atomic groups spare any backtracking.
    return parts[0] + "".join(f"(?>{gap}{part})" for part in parts[1:])
