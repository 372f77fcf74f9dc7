"""Changes as a unified diff that `git apply` and `patch -p1` take."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import Match, SequenceMatcher

from opspec.generation.edits import common_length
from opspec.generation.workspace import Change
from opspec.paths import is_within

Lines = list[bytes]
_MOST_PAIRS = 40_000  # of lines to compare closely; a larger part is shown as replaced whole


def patch(changes: Iterable[Change]) -> bytes:
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for change in changes
        for line in _diff(change)
    )


def _diff(change: Change) -> Iterator[bytes]:
    name = os.path.relpath(change.path) if is_within(change.path, ".") else change.path
    path = os.fsencode(name.replace(os.sep, "/").lstrip("/"))
    old, new = (io.BytesIO(data or b"").readlines() for data in (change.before, change.after))
    yield b"--- %s\n" % (b"/dev/null" if change.before is None else b"a/" + path)
    yield b"+++ %s\n" % (b"/dev/null" if change.after is None else b"b/" + path)
    for hunk in _Matcher(old, new).get_grouped_opcodes():
        first, last = hunk[0], hunk[-1]
        yield b"@@ -%s +%s @@\n" % (_extent(first[1], last[2]), _extent(first[3], last[4]))
        for tag, start, end, new_start, new_end in hunk:
            yield from ((b" " if tag == "equal" else b"-") + line for line in old[start:end])
            if tag != "equal":
                yield from (b"+" + line for line in new[new_start:new_end])


def _extent(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


class _Matcher(SequenceMatcher[bytes]):
    """difflib takes minutes on a binary.json, whose lines repeat. Give it only the parts between
    the lines that occur once on each side, such as those with a `bin_filename`.
    """

    def __init__(self, old: Lines, new: Lines) -> None:
        super().__init__(None, [], [])
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        counts = Counter(old), Counter(new)
        places = {
            line: at for at, line in enumerate(new) if counts[0][line] == counts[1][line] == 1
        }
        pairs: list[tuple[int, int]] = []
        start = new_start = 0
        for at, line in enumerate(old):
            if (new_at := places.get(line, -1)) >= new_start:
                pairs += _equal_lines(old[start:at], new[new_start:new_at], start, new_start)
                pairs.append((at, new_at))
                start, new_start = at + 1, new_at + 1
        pairs += _equal_lines(old[start:], new[new_start:], start, new_start)

        blocks = [[0, 0, 0]]
        for at, new_at in pairs:
            block = blocks[-1]
            if (at, new_at) == (block[0] + block[2], block[1] + block[2]):
                block[2] += 1
            else:
                blocks.append([at, new_at, 1])
        return [*(Match(*block) for block in blocks), Match(len(old), len(new), 0)]


def _equal_lines(old: Lines, new: Lines, start: int, new_start: int) -> Iterator[tuple[int, int]]:
    head = common_length(old, new)
    tail = common_length(old[head:][::-1], new[head:][::-1])
    rest, new_rest = old[head : len(old) - tail], new[head : len(new) - tail]
    blocks = [(0, 0, head)]
    if 0 < len(rest) * len(new_rest) <= _MOST_PAIRS:
        matcher = SequenceMatcher(None, rest, new_rest, autojunk=False)
        blocks += [(head + a, head + b, size) for a, b, size in matcher.get_matching_blocks()]
    for a, b, size in [*blocks, (len(old) - tail, len(new) - tail, tail)]:
        yield from ((start + a + step, new_start + b + step) for step in range(size))
