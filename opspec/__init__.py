"""Validate, compile and run Ascend operator definitions. docs/python.md describes this API."""

from opspec.errors import OpspecError

__all__ = ["OpspecError"]
