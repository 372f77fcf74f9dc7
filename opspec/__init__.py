"""Validate, compile and run Ascend operator definitions. docs/python.md describes this API."""

from typing import TYPE_CHECKING

from opspec.errors import OpspecError

if TYPE_CHECKING:
    from opspec.compiling import compile
    from opspec.importing import import_specs
    from opspec.lookup import find_op
    from opspec.runner.api import run
    from opspec.validation.api import validate
else:
    # Imported on first use: `opspec validate` must not pay for NumPy.
    _HOMES = {
        "assert_close": "comparison.api",
        "compare": "comparison.api",
        "compile": "compiling",
        "diff": "changes.api",
        "diff_against": "changes.api",
        "find_op": "lookup",
        "generate": "generation.api",
        "import_specs": "importing",
        "load_config": "config",
        "run": "runner.api",
        "validate": "validation.api",
        "write_cases": "cases.api",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'opspec' has no attribute '{name}'")
        from importlib import import_module

        value = globals()[name] = getattr(import_module(f"opspec.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__


__all__ = ["OpspecError", "compile", "find_op", "import_specs", "run", "validate"]
