"""The state of one evaluation, its budgets, and the interfaces that the other modules implement."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from opspec.cpp.interpreter.scopes import Entity, Lazy, Namespace, Scope
from opspec.cpp.interpreter.types import BOOL, FUNCTION, Type
from opspec.cpp.interpreter.values import Value
from opspec.cpp.refusal import Refusal, over_limit, too_deep, undefined, unsupported
from opspec.cpp.source import decoded, excerpt
from opspec.cpp.syntax.nodes import Node
from opspec.cpp.unit import Unit
from opspec.findings import Span

MAX_STEPS = 1_000_000
MAX_CALL_DEPTH = 256

Handler = Callable[["Machine", Node, Scope], Any]
H = TypeVar("H", bound=Handler)
V = TypeVar("V", bound=Value)
_HANDLERS: dict[str, Handler] = {}


def handles(*kinds: str) -> Callable[[H], H]:
    def register(handler: H) -> H:
        _HANDLERS.update(dict.fromkeys(kinds, handler))
        return handler

    return register


class Machine:
    def __init__(self, unit: Unit, built_in: Callable[[str], Entity]) -> None:
        self.unit = unit
        # C's names lie outside the globals, so that a program may have its own `max`.
        self.globals = Namespace(Namespace(None, self._c_name))
        self.std = Namespace(self.globals, built_in)
        self.globals.names["std"] = self.std
        self.step_limit = self.steps_left = MAX_STEPS
        self.calls = [Node("group", 0, 0)]  # those in progress, after one that stands for the host
        self.used: dict[Node, None] = {}  # the declarations that evaluation has needed
        self.unevaluated = False  # only types are wanted, so nothing may change
        self.expiring: list[Value] = []  # passed to std::move in this statement
        self.written: list[Value] | None = None  # changed while a list of values is found
        self.bits: set[Value] = set()  # the elements of a vector<bool> that have been used
        self.broken: list[tuple[Node, Node]] = []  # declarations that do not parse, and the fault
        self.out_of_line: dict[str, list[Any]] = {}  # members defined outside a class, by its name
        self.declarations: list[tuple[str, Node]] = []  # at namespace scope
        self.initializers: list[tuple[Node, Lazy]] = []  # those that may have side effects
        self.due: list[Lazy] = []  # the initializers that must run next, the first one last
        self.classes: list[ClassScope] = []  # those that may have static members
        self.operators: set[str] = set()  # those that the program overloads
        self.cache: dict[Any, Any] = {}

    def _c_name(self, word: str) -> Entity:
        """Only <math.h> gives the global `sqrt` and its like the overloads that std has."""
        entity = self.std.built_in(word) if self.std.built_in else None
        return entity if self.unit.includes_math_h else getattr(entity, "in_c", entity)

    def run(self, node: Node, scope: Scope) -> Any:
        """An expression gives a Value, a type a Type, and a statement None or a jump."""
        self.steps_left -= 1
        try:
            if self.steps_left < 0:
                self.spend(0)
            return _HANDLERS[node.kind](self, node, scope)
        except Refusal as refusal:
            if refusal.span is None:
                refusal.span = self.span(node)
            raise
        except RecursionError:
            raise too_deep(self.span(node)) from None

    def spend(self, steps: int) -> None:
        """Making an element costs a step, so this bounds memory too."""
        self.steps_left -= steps
        if self.steps_left < 0:
            raise over_limit(
                f"evaluation takes more than the limit of {self.step_limit:,} steps",
                "look for a loop that never ends, or a list or string that grows without bound",
            )

    def renew(self) -> None:
        """Start on another definition. A file gets the time for only one runaway."""
        if self.steps_left < 0:
            self.step_limit = MAX_STEPS // 50
        self.steps_left, self.used = self.step_limit, {}

    def force(self, lazy: Lazy) -> Entity:
        """Every definition that uses a declaration also uses what that was made from."""
        if lazy.entity is None:
            outer, self.used = self.used, lazy.used
            try:
                lazy.force()
            finally:
                self.used = outer
        self.used.update(lazy.used)
        return lazy.entity

    def copy(self, value: V) -> V:
        self.spend(value.weight())
        return cast(V, value.moved_out() if value in self.expiring else value.copy())

    def note_write(self, target: Value) -> None:
        if self.written is not None:
            self.written.append(target)

    def element(self, holder: Value, element: V) -> V:
        """An element as its container or iterator gives it, which `auto` needs to know of."""
        if holder.type.args == (BOOL,) and holder.type.name in ("vector", "iterator"):
            self.bits.add(element)
        return element

    def span(self, node: Node) -> Span:
        if node.kind == "call":
            node = node.parts[0]
        return self.unit.span(node.start, node.end)

    def quoted(self, node: Node) -> str:
        return f"`{excerpt(self.unit.text[node.start : node.end])}`"

    def words(self, node: Node) -> frozenset[str]:
        """Every word in a node's text."""
        key = "words", node.start, node.end
        if key not in self.cache:
            text = decoded(self.unit.text[node.start : node.end])
            self.cache[key] = frozenset(re.findall(r"\w+", text))
        words: frozenset[str] = self.cache[key]
        return words


class Routine:
    """Whatever can be called."""

    name = "function"
    can_be_named = True  # as a value, with no call

    def call(
        self,
        m: Machine,
        args: list[Value],
        node: Node,
        this: Value | None = None,
        explicit: Sequence[Any] = (),
    ) -> Value:
        """`explicit` holds the template arguments that the call spells out."""
        raise NotImplementedError

    def needs_object(self, m: Machine) -> bool:
        """Whether it is a member function that is not static."""
        return False

    def copy(self) -> "Routine":
        return self

    def weight(self) -> int:
        return 1


class FunctionValue(Value):
    """A lambda, a function pointer or a std::function."""

    __slots__ = ("routine",)

    def __init__(self, routine: Routine | None, type_: Type = FUNCTION) -> None:
        self.type = type_
        self.routine = routine

    def copy(self) -> "FunctionValue":
        return FunctionValue(self.routine and self.routine.copy(), self.type)

    def assign(self, fresh: "FunctionValue") -> None:
        self.routine = fresh.routine

    def weight(self) -> int:
        return self.routine.weight() if self.routine else 1


class Template:
    """A class, alias or variable template."""

    is_specialized = False

    def __init__(self, name: str, instantiate: Callable[[Machine, list[Any]], Entity]) -> None:
        self.name = name
        self.instantiate = instantiate


class ClassScope(Scope):
    """A class: one written in C++, one of the library's, or one that the host supplies."""

    type: Type

    def bases(self) -> Sequence["ClassScope"]:
        return ()

    def derives_from(self, other: Scope) -> bool:
        return self is other or any(base.derives_from(other) for base in self.bases())

    def known_names(self) -> list[str]:
        own = [word for word in self.names if word.isidentifier()]
        return own + [word for base in self.bases() for word in base.known_names()]

    def check_copyable(self) -> None:
        """An Object has the type of a supplied base only until that base is constructed."""
        raise undefined("an object is copied before it is constructed")

    def aggregate_parts(self, m: Machine) -> list[Type]:
        """The types of the members that a braced list fills; none if there are constructors."""
        return []

    def converter(self, m: Machine, target: Type) -> Callable[[Value], Value] | None:
        """This class's conversion operator that leads to a type."""
        return None

    def accepts(self, m: Machine, type_: Type, args: list[Value], braced: bool) -> bool:
        """Whether these arguments convert to this class implicitly."""
        return False

    def construct(self, m: Machine, type_: Type, args: list[Value], braces: Any = None) -> Value:
        """`braces` is the braced list that holds the arguments, if one does."""
        raise unsupported(f"making a `{type_}`")

    def default(self, m: Machine, type_: Type) -> Value:
        """What `T x;` gives."""
        return self.construct(m, type_, [])


def class_of(type_: Type) -> ClassScope:
    scope: ClassScope = type_.scope
    return scope
