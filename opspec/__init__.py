"""Validate, compile and run Ascend operator definitions. docs/python.md describes this API."""

from typing import TYPE_CHECKING

from opspec.errors import OpspecError as OpspecError

# Each name is imported on first use: `opspec validate` must not pay for NumPy.
_HOMES = {
    "assert_close": "comparison.api",
    "compare": "comparison.api",
    "compile": "compiling",
    "diff": "changes.api",
    "diff_against": "changes.api",
    "find_op": "project.lookup",
    "generate": "generation.api",
    "import_specs": "importing",
    "load_config": "config",
    "run": "runner.api",
    "validate": "validation.api",
    "write_cases": "cases.api",
}

if TYPE_CHECKING:
    from opspec.cases.api import write_cases as write_cases
    from opspec.changes.api import diff as diff
    from opspec.changes.api import diff_against as diff_against
    from opspec.comparison.api import assert_close as assert_close
    from opspec.comparison.api import compare as compare
    from opspec.compiling import compile as compile
    from opspec.config import load_config as load_config
    from opspec.generation.api import generate as generate
    from opspec.importing import import_specs as import_specs
    from opspec.project.lookup import find_op as find_op
    from opspec.runner.api import run as run
    from opspec.validation.api import validate as validate
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'opspec' has no attribute '{name}'")
        from importlib import import_module

        value = globals()[name] = getattr(import_module(f"opspec.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return ["OpspecError", *_HOMES]
