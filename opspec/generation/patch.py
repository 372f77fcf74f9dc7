"""Changes as a unified diff that `git apply` and `patch -p1` take."""

import difflib
import io
import os
from collections.abc import Iterable

from opspec.generation.workspace import Change


def patch(changes: Iterable[Change]) -> bytes:
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for change in changes
        for line in _diff(change)
    )


def _diff(change: Change) -> Iterable[bytes]:
    path = os.fsencode(change.path.replace(os.sep, "/").lstrip("/"))
    return difflib.diff_bytes(
        difflib.unified_diff,
        io.BytesIO(change.before or b"").readlines(),
        io.BytesIO(change.after or b"").readlines(),
        b"/dev/null" if change.before is None else b"a/" + path,
        b"/dev/null" if change.after is None else b"b/" + path,
    )
