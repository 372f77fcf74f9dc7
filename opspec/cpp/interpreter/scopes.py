"""Scopes, and what a name can stand for."""

from collections.abc import Callable
from typing import Any

from opspec.cpp.refusal import invalid
from opspec.cpp.syntax.nodes import Variable

Entity = Any
"""A Value, Type, Scope, Routine, Template, Field or Pack; or a Lazy that will give one."""


class Lazy:
    """A declaration that is evaluated when something first uses it."""

    __slots__ = ("_make", "_running", "entity", "position", "used")

    def __init__(self, make: Callable[[], Entity], position: int = 0) -> None:
        self._make = make
        self._running = False
        self.entity: Entity = None
        self.used: dict[Any, None] = {}  # the declarations that making it needed
        self.position = position  # code before this cannot see it

    @property
    def is_untouched(self) -> bool:
        return self.entity is None and not self._running

    def force(self) -> Entity:
        if self.entity is None:
            if self._running:
                raise invalid("this name is used in its own definition")
            self._running = True
            try:
                self.entity = self._make()
            finally:
                self._running = False
        return self.entity


class Pack(list[Any]):
    """The values or types of a parameter pack."""


class Scope:
    """A block. The subclasses are namespaces and classes."""

    __slots__ = ("names", "parent", "usings")

    def __init__(self, parent: "Scope | None", names: dict[str, Entity] | None = None) -> None:
        self.parent = parent
        self.names: dict[str, Entity] = {} if names is None else names
        self.usings: dict[Scope, int] = {}  # each namespace that is opened here, and where

    def member(self, word: str) -> Entity:
        """What this scope itself has under a name, or None."""
        return self.names.get(word)

    def has_from_dependent_base(self, word: str) -> bool:
        """Such a member is found through `this->`, and not by its bare name."""
        return False

    def define(self, variable: Variable, value: Entity) -> None:
        self.names[variable.word] = value
        self.mark(variable)

    def mark(self, variable: Variable) -> None:
        """Values and types record neither `const` nor `&`, which std::move and decltype need."""
        self.names[f"declared {variable.word}"] = variable

    def declaration(self, word: str) -> Variable | None:
        """That of the variable which a name stands for here, if it was marked."""
        scope: Scope | None = self
        while scope is not None and scope.member(word) is None:
            scope = scope.parent
        variable: Variable | None = scope.member(f"declared {word}") if scope else None
        return variable

    def templates(self) -> list["TemplateScope"]:
        """Those that this scope lies in, innermost first."""
        found = []
        scope: Scope | None = self
        while scope is not None:
            if isinstance(scope, TemplateScope):
                found.append(scope)
            scope = scope.parent
        return found

    def namespace(self) -> "Scope":
        """The innermost one that this scope is, or lies in."""
        scope = self
        while scope.parent and not isinstance(scope, Namespace):
            scope = scope.parent
        return scope

    def encloses(self, inner: "Scope | None") -> bool:
        while inner is not None and inner is not self:
            inner = inner.parent
        return inner is self


class TemplateScope(Scope):
    """It holds the arguments of one instance of a template."""

    __slots__ = ("maybe_const", "maybe_reference")

    def __init__(self, parent: Scope) -> None:
        super().__init__(parent)
        # The parameters for which a compiler may deduce more than a Type records.
        self.maybe_const: set[str] = set()
        self.maybe_reference: set[str] = set()


class Namespace(Scope):
    """`built_in` gives what absent headers would declare, and wins over any that are present."""

    __slots__ = ("built_in",)

    def __init__(
        self, parent: Scope | None, built_in: Callable[[str], Entity] | None = None
    ) -> None:
        super().__init__(parent)
        self.built_in = built_in

    def member(self, word: str) -> Entity:
        if self.built_in and (entity := self.built_in(word)) is not None:
            return entity
        return self.names.get(word)


class Field:
    """A data member. It is its own key in an object's fields."""

    __slots__ = ("is_reference", "owner", "variable")

    def __init__(self, owner: Scope, variable: Any, is_reference: bool) -> None:
        self.owner = owner
        self.variable = variable
        self.is_reference = is_reference


def opened(usings: dict[Scope, int], position: int) -> list[Scope]:
    """The namespaces that are open at some place in the text, with all that they open in turn."""
    found = [scope for scope, start in usings.items() if start <= position]
    for scope in found:
        found += [s for s, start in scope.usings.items() if start <= position and s not in found]
    return found
