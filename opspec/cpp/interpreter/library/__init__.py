"""The part of the standard library that definitions can use. It is loaded on first need."""

from opspec.cpp.interpreter.library import (  # noqa: F401  (they fill in NAMES)
    algorithms,
    iterators,
    keyed,
    maths,
    sequences,
    streams,
    strings,
    traits,
    utilities,
)
from opspec.cpp.interpreter.library.registry import NAMES

__all__ = ["NAMES"]
