"""Template parameters: binding them to arguments, and deducing them from types."""

from collections.abc import Sequence
from typing import Any

from opspec.cpp.interpreter.convert import convert
from opspec.cpp.interpreter.lookup import entity_of, type_of
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.scopes import Pack, Scope, TemplateScope
from opspec.cpp.interpreter.types import SIZE, Type, array_of, decayed
from opspec.cpp.interpreter.values import Braces, Number, Value
from opspec.cpp.refusal import Refusal
from opspec.cpp.syntax.nodes import Node, Variable, is_reference, last_word

Bindings = dict[str, Any]


class Disabled(Refusal):
    """A false `enable_if`, which takes an overload out of the running."""


def plain(argument: Any) -> Any:
    """A template argument in the form that a Type holds."""
    return argument.get() if isinstance(argument, Number) else argument


def given(parameters: list[Variable], arguments: Sequence[Any]) -> Bindings | None:
    """The bindings for arguments that are spelt out, or None if they do not fit."""
    bindings: Bindings = {}
    rest = list(arguments)
    for index, parameter in enumerate(parameters):
        if not rest:
            break
        if isinstance(rest[0], Type) != (parameter.type is None):
            return None
        if parameter.is_pack:
            bindings[_key(parameter, index)], rest = Pack(rest), []
        else:
            bindings[_key(parameter, index)] = rest.pop(0)
    return None if rest else bindings


def completed(
    m: Machine, parameters: list[Variable], bindings: Bindings, parent: Scope
) -> TemplateScope | None:
    """The scope that holds every parameter, with defaults; None if one has no value."""
    scope = TemplateScope(parent)
    for index, parameter in enumerate(parameters):
        key = _key(parameter, index)
        argument = bindings.get(key, Pack() if parameter.is_pack else None)
        if argument is None and parameter.value:
            argument = entity_of(m, parameter.value, scope)
        if argument is None:
            return None
        if parameter.type is not None:
            type_ = type_of(m, parameter.type, scope)
            values = argument if isinstance(argument, Pack) else [argument]
            if not all(isinstance(value, int | Number) for value in values):
                return None
            numbers = [
                Number(v, type_ if type_.bits else SIZE) if type(v) is int else convert(m, v, type_)
                for v in values
            ]
            argument = Pack(numbers) if isinstance(argument, Pack) else numbers[0]
        scope.names[key] = argument
    return scope


def arguments_in(scope: Scope) -> tuple[Any, ...]:
    """The arguments that `completed` bound, in order."""
    groups = [each if isinstance(each, Pack) else [each] for each in scope.names.values()]
    return tuple(plain(argument) for group in groups for argument in group)


def _key(parameter: Variable, index: int) -> str:
    return parameter.word or f"<unnamed {index}>"


class Deduction:
    """Matches the types that a template spells against actual ones."""

    def __init__(self, parameters: list[Variable], explicit: Bindings) -> None:
        self.bindings = dict(explicit)
        self._open = {p.word: p for p in parameters if p.word not in explicit}

    def from_argument(self, pattern: Node, value: Value) -> bool:
        if not isinstance(value, Braces):
            return self.match(pattern, value.type if is_reference(pattern) else decayed(value.type))
        pattern = pattern.parts if is_reference(pattern) else pattern
        if not value.items or isinstance(value.items[0], Braces):
            return True
        element = decayed(value.items[0].type)
        if pattern.kind == "array":
            return self.match(pattern, array_of(element, len(value.items)))
        if pattern.kind == "name" and last_word(pattern) == "initializer_list":
            return self.match(pattern, Type("list", "initializer_list", (element,)))
        return True

    def match(self, pattern: Node | None, actual: Any) -> bool:
        """False on a conflict. Other mismatches show when the arguments are ranked."""
        if pattern is None:
            return True
        if pattern.kind == "reference":
            return self.match(pattern.parts, actual)
        if pattern.kind == "name" and len(pattern.parts) == 1 and last_word(pattern) in self._open:
            word = last_word(pattern)
            if self._open[word].is_pack:
                self.bindings.setdefault(word, Pack()).append(actual)
                return True
            return bool(plain(self.bindings.setdefault(word, actual)) == plain(actual))
        if not isinstance(actual, Type):
            return True
        if pattern.kind == "pointer" and actual.kind == "pointer":
            return self.match(pattern.parts, actual.element)
        if pattern.kind == "array" and actual.name == "[]":
            return self.match_all(pattern.parts, actual.args)
        if pattern.kind == "name" and pattern.parts[-1][1] and last_word(pattern) == actual.name:
            is_map = actual.name.endswith("map")
            return self.match_all(pattern.parts[-1][1], (actual.element if is_map else actual).args)
        return True

    def match_all(self, patterns: Sequence[Node | None], actuals: Sequence[Any]) -> bool:
        patterns = list(patterns)
        if patterns and (last := patterns[-1]) and last.kind == "expansion":
            patterns[-1:] = [last.parts] * (len(actuals) - len(patterns) + 1)
        return all(self.match(*pair) for pair in zip(patterns, actuals, strict=False))
