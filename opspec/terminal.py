"""Text for a person's terminal. The layout never depends on its width or locale."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from opspec.parallel import Progress

# Control characters but the line feed, bidirectional overrides, and undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {
    "bold": "1",
    "dim": "2",
    "red": "1;31",
    "green": "1;32",
    "yellow": "1;33",
    "blue": "1;34",
}


def printable(text: str) -> str:
    """Text from a user's file, with nothing left that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0] == "\t" else "\ufffd", text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour and text else text


def width(text: str) -> int:
    """Terminal cells: a Chinese character fills two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def table(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """Rows of equal length in aligned columns."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    padded = (
        [cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)]
        for row in cells
    )
    return "\n".join((indent + "  ".join(row)).rstrip() for row in padded)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress | None]:
    """A bar on stderr that appears only on a terminal, and only once the work proves slow."""
    if not sys.stderr.isatty():
        yield None
        return

    import time
    from contextlib import ExitStack

    next_draw = time.monotonic() + 0.25
    bar = None

    def advance(done: int, total: int) -> None:
        nonlocal bar, next_draw
        if time.monotonic() < next_draw:
            return
        if bar is None:
            import rich.console
            import rich.progress

            # No refresh thread: workers are forked while the bar is up.
            console = rich.console.Console(stderr=True)
            bar = rich.progress.Progress(console=console, auto_refresh=False, transient=True)
            stack.enter_context(bar).add_task(description)
        bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)
        next_draw = time.monotonic() + 0.1

    with ExitStack() as stack:
        yield advance
