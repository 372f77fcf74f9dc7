"""Reporting what goes wrong inside a user's reference as that reference's own fault."""

import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress

import numpy as np

from opspec.errors import OpspecError
from opspec.tensors.memory import TooLarge


class ReferenceFailed(OpspecError):
    """The reference is at fault, or cannot take this call."""


class BadOutputs(ReferenceFailed):
    """The reference returned what the row does not allow."""


@contextmanager
def users_code(path: str, folder: str, advice: str = "mend the reference") -> Iterator[None]:
    """Run code from `path`, which may import its neighbours in `folder`."""
    sys.path.append(folder)  # last, so that a neighbour called random.py hides nothing
    try:
        # An overflow is a result, which the report counts. A change of folder is undone.
        with np.errstate(all="ignore"), chdir("."):
            yield
    except OpspecError:
        raise
    except MemoryError as error:
        where = _place(error, path, folder)
        raise TooLarge(f"{where}: the reference ran out of memory", "use smaller tensors") from None
    except (Exception, SystemExit) as error:
        raise _failure(error, _place(error, path, folder), advice) from error
    finally:
        with suppress(ValueError):
            del sys.path[-1 - sys.path[::-1].index(folder)]


def _failure(error: BaseException, where: str, advice: str) -> ReferenceFailed:
    if isinstance(error, ModuleNotFoundError):
        return ReferenceFailed(
            f"{where}: the reference needs the module `{error.name or error}`, "
            "which is not installed",
            f"install it for {sys.executable}, or use another reference",
        )
    what = f"raised {type(error).__name__}"
    if isinstance(error, SystemExit):
        what = f"called sys.exit({error.code!r})"
    elif isinstance(error, SyntaxError):
        what = f"is not valid Python: {error.msg}"
    elif detail := str(error).strip():
        what += f": {detail[:400]}"
    if "read-only" in what:
        advice = "its inputs are read-only: change a copy, as in `x = x.copy()`"
    return ReferenceFailed(f"{where}: the reference {what}", advice)


def _place(error: BaseException, path: str, folder: str) -> str:
    """The innermost line that the reference's author wrote, rather than a library's."""
    from traceback import walk_tb

    lines = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno or 1))
    for file, line in reversed(lines):
        if os.path.abspath(file) == os.path.abspath(path):
            return f"{path}:{line}"
        if os.path.dirname(file) == folder:
            return f"{file}:{line}"
    return path
