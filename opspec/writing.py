"""Atomic writes: a file is either as it was or whole, whatever interrupts us."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile

from opspec.paths import lineage


@contextmanager
def staged(path: str) -> Iterator[str]:
    """Give a temporary path to write, and move it over `path` if the block succeeds."""
    final = os.path.realpath(path)  # write through a link rather than replace it
    folder = os.path.dirname(final)
    temporary = os.path.join(folder, f".opspec-{os.urandom(6).hex()}.tmp")
    new_folders = list(takewhile(lambda above: not os.path.lexists(above), lineage(folder)))
    try:
        if os.path.exists(final) and not (os.path.isfile(final) and os.access(final, os.W_OK)):
            raise OSError(0, "it is read-only, or not a regular file")
        os.makedirs(folder, exist_ok=True)
        yield temporary
        with suppress(FileNotFoundError):
            os.chmod(temporary, os.stat(final).st_mode)
        os.replace(temporary, final)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        with suppress(OSError):
            for made in new_folders:
                os.rmdir(made)
        if isinstance(error, OSError) and error.filename in (None, temporary):
            error.filename = path
        raise


def write_files(contents: Mapping[str, bytes]) -> None:
    """Write several files, replacing none until all are on disk."""
    with ExitStack() as stack:
        for path, data in contents.items():
            with open(stack.enter_context(staged(path)), "xb") as file:
                file.write(data)
