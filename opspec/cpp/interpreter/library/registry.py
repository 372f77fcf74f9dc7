"""Library functions, and how a call picks one.

A signature has a letter for each argument: `n` number, `s` any string, `w` std::string, `p` pointer
or iterator, `l` list (vector, string...), `a` list or array, `k` set or map, `c` any container,
`t` tuple or pair, `o` optional, `r` reference_wrapper, `z` stream, `b` braced list, `v` anything.
A final `*` takes the rest, and a leading `<` passes the template arguments first. A method is named
`.size`, and an operator `operator+`.
"""

from collections.abc import Callable, Sequence
from typing import Any

from opspec.cpp.interpreter.convert import blank
from opspec.cpp.interpreter.machine import Machine, Routine
from opspec.cpp.interpreter.scopes import Entity
from opspec.cpp.interpreter.types import STRINGS
from opspec.cpp.interpreter.values import (
    NOTHING,
    Braces,
    Container,
    Number,
    Pointer,
    Value,
    is_text,
)
from opspec.cpp.refusal import unsupported
from opspec.cpp.syntax.nodes import Node

NAMES: dict[str, Entity] = {}
KEYED = ("set", "map", "unordered_set", "unordered_map")

_LETTERS: dict[str, Callable[[Value], bool]] = {
    "n": lambda value: isinstance(value, Number),
    "s": is_text,
    "w": lambda value: value.type in STRINGS,
    "p": lambda value: isinstance(value, Pointer) or value.type.name == "[]",
    "l": lambda value: value.type.kind == "list",
    "a": lambda value: value.type.kind in ("list", "array"),
    "k": lambda value: isinstance(value, Container) and value.type.name in KEYED,
    "c": lambda value: _LETTERS["a"](value) or _LETTERS["k"](value),
    "t": lambda value: value.type.kind == "tuple",
    "o": lambda value: isinstance(value, Container) and value.type.name == "optional",
    "r": lambda value: isinstance(value, Container) and value.type.name == "reference_wrapper",
    "z": lambda value: isinstance(value, Container) and value.type.name == "ostream",
    "b": lambda value: isinstance(value, Braces),
    "v": lambda value: True,
}
_ELEMENT_GETTERS = ("operator[]", "operator*", ".at", ".front", ".back", ".value")
_CHANGERS = (
    *("push", "pop", "emplace", "insert", "erase", "clear", "assign", "append", "resize", "swap"),
    *("fill", "copy", "transform", "sort", "stable_sort", "reverse", "rotate", "unique", "remove"),
    *("replace", "iota", "generate", "for_each", "advance", "reset", "exchange", "try_", "set_"),
    *("snprintf", "sprintf", "strcpy", "strcat", "operator+=", "operator<<", "move"),
)


class Builtin(Routine):
    def __init__(self, name: str) -> None:
        self.name = name
        # Otherwise an undefined variable called `count` or `size` would find a function.
        self.can_be_named = name in ("tolower", "toupper") or name.startswith("is")
        is_in_place = name.startswith(".") or name in ("operator+=", "exchange", "advance")
        self._changes_first = is_in_place and name.lstrip(".").startswith(_CHANGERS)
        self.in_c = self  # the global function of this name
        self.forms: list[tuple[str, Callable[..., Any]]] = []

    def call(
        self,
        m: Machine,
        args: list[Value],
        node: Node,
        this: Value | None = None,
        explicit: Sequence[Any] = (),
    ) -> Value:
        m.spend(2)
        if this is not None:
            args = [this, *args]
        if m.unevaluated and (stand_in := self._stand_in(m, args)):
            return stand_in
        for signature, function in self.forms:
            letters = signature.strip("<*")
            if len(args) != len(letters) and not (
                signature[-1:] == "*" and len(args) > len(letters)
            ):
                continue
            if explicit and signature[:1] != "<":
                continue
            if all(_LETTERS[letter](arg) for letter, arg in zip(letters, args, strict=False)):
                first = [list(explicit)] if signature[:1] == "<" else []
                result = function(m, *first, *args) or NOTHING
                if self._changes_first:
                    m.note_write(args[0])
                return m.element(args[0], result) if self.name in _ELEMENT_GETTERS else result
        raise unsupported(self._described(args))

    def _stand_in(self, m: Machine, args: list[Value]) -> Value | None:
        """Where only a type is wanted, an element need not exist, and nothing may change."""
        if self.name.lstrip(".").startswith(_CHANGERS):
            raise unsupported(f"the type of {self._described(args)}")
        if self.name not in _ELEMENT_GETTERS or not args or not args[0].type.args:
            return None
        type_ = args[0].type
        stand_in: Value = blank(m, type_.element.args[1] if "map" in type_.name else type_.element)
        return stand_in

    def _described(self, args: list[Value]) -> str:
        types = [str(arg.type) for arg in args]
        if self.name.startswith("."):
            return f"`{types[0]}::{self.name[1:]}({', '.join(types[1:])})`"
        if self.name.startswith("operator"):
            return f"`{self.name[8:]}` on `{'` and `'.join(types)}`"
        return f"`std::{self.name}({', '.join(types)})`"


def builtin(names: str, *signatures: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Register a function under each of the names, which spaces separate."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        for name in names.split():
            forms = NAMES.setdefault(name, Builtin(name)).forms
            forms += [(signature, function) for signature in signatures]
        return function

    return register
