"""Classes and enums that are supplied in Python, in place of a header that is absent."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from opspec.cpp.interpreter.convert import bind
from opspec.cpp.interpreter.lookup import find
from opspec.cpp.interpreter.machine import ClassScope, FunctionValue, Machine, Routine
from opspec.cpp.interpreter.ranking import best, rank
from opspec.cpp.interpreter.scopes import Scope
from opspec.cpp.interpreter.types import Kind, Type
from opspec.cpp.interpreter.values import Braces, Container, Object, Pointer, ReadOnly, Text, Value
from opspec.cpp.interpreter.variables import arguments
from opspec.cpp.refusal import invalid, unsupported
from opspec.cpp.syntax.nodes import Node

CALLBACK = Type("function", "callback")
"""A parameter that takes a function, which need not be defined: only its name is wanted."""


class Call(NamedTuple):
    """A call that a host function is serving."""

    m: Machine
    node: Node


class Signature(NamedTuple):
    """`function` gets the object, the Call and the arguments, which it must not keep or change."""

    types: tuple[Type, ...]
    function: Callable[..., Value | None]


class Named(Routine):
    """A callback, known only by how it was spelt."""

    def __init__(self, name: str) -> None:
        self.name = name


class HostMethod(Routine):
    def __init__(self, name: str, owner: "HostClass") -> None:
        self.name = name
        self.owner = owner
        self.signatures: list[Signature] = []

    def needs_object(self, m: Machine) -> bool:
        return True

    def call_on(self, m: Machine, this: Value, node: Node, scope: Scope) -> Value:
        if m.unevaluated:
            raise unsupported(f"the type of a call to `{self.name}`")
        m.spend(4)
        nodes = node.parts[1]
        if self.signatures[0].types == (CALLBACK,) and len(nodes) == 1:
            args: list[Value] = [_callback(m, nodes[0], scope)]
        else:
            args = arguments(m, nodes, scope)
        state = this.host if isinstance(this, Object) else this
        if state is None or state.type.scope is not self.owner:
            raise invalid(f"`{self.name}` is called on a `{this.type}` that is not yet constructed")
        types, function = self.choose(m, args)
        passed = [_passed(m, arg, type_) for arg, type_ in zip(args, types, strict=True)]
        return function(state, Call(m, node), *passed) or this

    def viable(self, m: Machine, args: list[Value]) -> list[Signature]:
        ranked = []
        for signature in self.signatures:
            if len(signature.types) == len(args):
                ranks = [rank(m, *pair) for pair in zip(args, signature.types, strict=True)]
                if None not in ranks:
                    ranked.append(([r or 0 for r in ranks], signature))
        return best(ranked)

    def choose(self, m: Machine, args: list[Value]) -> Signature:
        fitting = [each for each in self.signatures if len(each.types) == len(args)]
        if len(fitting) > 1:
            fitting = self.viable(m, args)
        if fitting:
            return fitting[0]
        forms = [f"{self.name}({', '.join(map(str, each.types))})" for each in self.signatures]
        given = ", ".join(str(arg.type) for arg in args)
        raise invalid(
            f"no `{self.name}` takes the arguments ({given})", f"use {' or '.join(forms)}"
        )


def _passed(m: Machine, arg: Value, type_: Type) -> Value:
    if isinstance(arg, Braces) and type_.kind == "list" and arg.uniform is type_.args[0]:
        return Container(type_, arg.items, arg)
    if isinstance(arg, Text) and arg.buffer:
        m.spend(len(arg.value or b"") // 16)
    if isinstance(arg, Container):
        m.spend(len(arg.items) // 8)
        if arg in m.expiring:
            arg = m.copy(arg)
    return bind(m, arg, type_, not isinstance(arg, Pointer))


def _callback(m: Machine, node: Node, scope: Scope) -> Value:
    named = node.parts[1] if node.kind == "unary" and node.parts[0] == "&" else node
    if named.kind != "name":
        value: Value = m.run(node, scope)
        return value
    text = "".join(m.unit.text[named.start : named.end].decode(errors="replace").split())
    if len(named.parts) == 1 and isinstance(held := find(scope, text, node.start), Value):
        return held
    return FunctionValue(Named(text))


class HostClass(ClassScope):
    """A constructor gets None for its object, and the Call of the innermost function."""

    def __init__(self, name: str) -> None:
        super().__init__(None)
        self.type = Type("class", name, scope=self)
        self.names[name] = self.type
        self._constructors = HostMethod(name, self)

    def method(self, name: str, *types: Type) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        """Register a method or a constructor. A method that returns None returns its object."""

        def register(function: Callable[..., Any]) -> Callable[..., Any]:
            is_constructor = name == self.type.name
            if not is_constructor and name not in self.names:
                self.names[name] = HostMethod(name, self)
            method = self._constructors if is_constructor else self.names[name]
            method.signatures.append(Signature(types, function))
            return function

        return register

    def accepts(self, m: Machine, type_: Type, args: list[Value], braced: bool) -> bool:
        return bool(self._constructors.viable(m, args))

    def construct(self, m: Machine, type_: Type, args: list[Value], braces: Any = None) -> Value:
        if (
            len(args) == 1
            and args[0].type.kind == "class"
            and args[0].type.scope.derives_from(self)
        ):
            return m.copy(_passed(m, args[0], type_))
        types, function = self._constructors.choose(m, args)
        passed = [_passed(m, *pair) for pair in zip(args, types, strict=True)]
        made = function(None, Call(m, m.calls[-1]), *passed)
        assert made is not None
        return made


def host_enum(name: str, members: Mapping[str, int] | Sequence[str], kind: Kind = "enum") -> Type:
    scope = Scope(None)
    type_ = Type(kind, name, (), 32, True, scope)
    numbers = members if isinstance(members, Mapping) else {w: n for n, w in enumerate(members)}
    scope.names = {word: ReadOnly(number, type_, type_) for word, number in numbers.items()}
    return type_
