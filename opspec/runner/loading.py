"""Finding and importing the function that a spec or a caller names. Nothing else is run."""

import ast
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

from opspec.errors import OpspecError
from opspec.model import Op, Target, snake_case
from opspec.paths import StrPath, join
from opspec.phrases import quoted
from opspec.runner import golden
from opspec.runner.failures import ReferenceFailed, users_code
from opspec.tree import DISK

Function = Callable[..., Any]
ReferenceChoice = StrPath | Function

_OURS = "opspec.kernels."


class Source(NamedTuple):
    """Where a reference is to be found."""

    place: str  # a file or a module
    function: str
    folder: str  # absolute; its neighbours there may be imported
    stamp: tuple[int, int] | None = None  # of a file, so that an edit is noticed

    @property
    def is_ours(self) -> bool:
        return self.stamp is None and self.place.startswith(_OURS)


class Loaded(NamedTuple):
    function: Function
    path: str  # its file, for messages
    folder: str
    is_golden: bool = False
    is_ours: bool = False


def locate(op: Op, reference: StrPath | None) -> Source:
    """A caller's reference is relative to the current folder, and a spec's to the spec."""
    text = op.reference if reference is None else os.fspath(reference)
    if text is None:
        raise _no_reference(op)
    base = os.path.dirname(op.span.path) if reference is None else ""
    place, _, function = text.rpartition(":")
    if not place or text.lower().endswith(".py") or not _is_dotted_name(function):
        place, function = text, ""
    if function and _is_dotted_name(place) and not place.lower().endswith(".py"):
        return Source(place, function, os.path.abspath(base))
    path = join(base, place)
    if not os.path.isfile(path):
        raise OpspecError(
            f"the reference of {op.name}, {path}, is not a file",
            "name it as FILE.py, FILE.py:FUNCTION or MODULE:FUNCTION",
        )
    status = os.stat(path)
    folder = os.path.dirname(os.path.abspath(path))
    return Source(path, function, folder, (status.st_mtime_ns, status.st_size))


def load(source: Source | Function, op: Op, target: Target) -> Loaded:
    if not isinstance(source, Source):
        path = getattr(getattr(source, "__code__", None), "co_filename", repr(source))
        return Loaded(source, path, os.path.dirname(os.path.abspath(path)))
    if source.is_ours:
        module = _our_module(source.place)
    elif source.stamp:
        module = _file_module(source.place, source.folder, source.stamp)
    else:
        with users_code(source.place, source.folder):
            module = importlib.import_module(source.place)
    path = source.place if source.stamp else getattr(module, "__file__", None) or source.place
    is_golden = golden.is_golden(module)
    entry = source.function or (
        golden.entry_point(module, op, target, path) if is_golden else _sole(module, op, path)
    )
    function = _function(module, entry, path)
    return Loaded(function, path, source.folder, is_golden, source.is_ours)


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _no_reference(op: Op) -> OpspecError:
    advice = "name one with `--reference FILE[:FUNCTION]`, or under `reference` in a spec"
    for above in (".", ".."):
        nearby = join(os.path.dirname(op.span.path), above, "tests", "assets", "golden.py")
        if os.path.isfile(nearby):
            advice = f"read {nearby} and, if you trust it, pass it with --reference"
    return OpspecError(f"{op.name} has no reference function to compute it", advice)


def _our_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith(_OURS):
            raise
        raise OpspecError(f"opspec has no kernel {name}", "check the reference's name") from None


@lru_cache(maxsize=32)
def _file_module(path: str, folder: str, stamp: tuple[int, int]) -> ModuleType:
    """Run a file as a module of its own: most are called golden.py. No bytecode is left behind."""
    content = DISK.utf8(path)
    module = ModuleType(f"opspec_reference_{hash((folder, path)):x}")
    module.__file__ = os.path.abspath(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    with users_code(path, folder):
        try:
            tree = ast.parse(content, module.__file__)
        except ValueError as error:  # a null byte
            raise SyntaxError(str(error)) from None
        golden.refuse_network_client(tree, path)
        exec(compile(tree, module.__file__, "exec", dont_inherit=True), vars(module))
    return module


def _functions(module: ModuleType) -> list[str]:
    return [
        name
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__ and name[0] != "_"
    ]


def _sole(module: ModuleType, op: Op, path: str) -> str:
    """The function to take from a file when none is named."""
    for name in (snake_case(op.name), op.name, "reference", "golden"):
        if callable(vars(module).get(name)):
            return name
    if len(functions := _functions(module)) == 1:
        return functions[0]
    raise OpspecError(
        f"{path} defines {quoted(functions) or 'no function'}, "
        f"so it is not clear what computes {op.name}",
        f"call the function `{snake_case(op.name)}`, or name it as `{path}:FUNCTION`",
    )


def _function(module: ModuleType, entry: Any, path: str) -> Function:
    found = entry
    if isinstance(entry, str):
        found = module
        for part in entry.split("."):
            found = getattr(found, part, None)
    if not callable(found) or inspect.isclass(found):
        raise ReferenceFailed(
            f"{path} has no function `{entry}`",
            f"it defines {quoted(_functions(module)) or 'none'}",
        )
    function: Function = found
    return function
