"""Python literals as people type them in a case file or on the command line. Nothing is run."""

import ast
import math
import warnings
from typing import Any

MAX_LITERAL_LENGTH = 2**17

_WORDS = {"true": True, "false": False, "none": None, "inf": math.inf, "nan": math.nan}


def literal(text: str) -> Any:
    """Numbers, text, tuples, lists and dicts, with `inf`, `nan` and `TRUE` too. Or ValueError."""
    if len(text) > MAX_LITERAL_LENGTH:
        raise ValueError(f"it is longer than the limit of {MAX_LITERAL_LENGTH:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _value(ast.parse(text.strip(), mode="eval").body)
    except SyntaxError as error:
        raise ValueError(error.msg.partition(". ")[0]) from None
    except (RecursionError, MemoryError, OverflowError):
        raise ValueError("it is too deep or too large") from None


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    try:
        text = value if isinstance(value, str) else repr(value)
    except ValueError:  # it holds an int with too many digits to print
        text = "..."
    return f"`{text if len(text) <= 60 else text[:57] + '...'}`"


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=None | str() | int() | float() | complex() as value):
            return value
        case ast.Name(word) if word.lower() in _WORDS:
            return _WORDS[word.lower()]
        case ast.Call(ast.Name("float"), [ast.Constant("inf" | "-inf" | "nan" as word)], []):
            return float(word)
        case ast.Tuple(items) | ast.List(items):
            return [_value(item) for item in items]
        case ast.Dict(keys, values):
            return _mapping([_value(key) for key in keys], [_value(item) for item in values])
        case ast.UnaryOp(ast.UAdd(), operand):
            return _number(operand)
        case ast.UnaryOp(ast.USub(), operand):
            return -_number(operand) or -0.0  # `-0` is how case files ask for a negative zero
        case ast.BinOp(real, ast.Add() | ast.Sub() as sign, ast.Constant(complex() as imaginary)):
            return _number(real) + (imaginary if isinstance(sign, ast.Add) else -imaginary)
        case ast.Name(word):
            raise ValueError(f"the word {shown(word)} needs quotes")
    raise ValueError("it holds an expression, and opspec evaluates none")


def _number(node: ast.expr) -> Any:
    if type(value := _value(node)) not in (int, float, complex):
        raise ValueError("it has a sign before what is not a number")
    return value


def _mapping(keys: list[Any], values: list[Any]) -> dict[str, Any]:
    if not all(isinstance(key, str) for key in keys):
        raise ValueError("it has a key that is not text")
    return dict(zip(keys, values, strict=True))
