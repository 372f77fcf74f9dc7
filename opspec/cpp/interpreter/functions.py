"""Functions and lambdas: choosing an overload, and calling it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from opspec.cpp.interpreter.convert import bind, blank, convert
from opspec.cpp.interpreter.lookup import (
    UnresolvedName,
    find,
    type_of,
)
from opspec.cpp.interpreter.machine import (
    MAX_CALL_DEPTH,
    ClassScope,
    FunctionValue,
    Machine,
    Routine,
)
from opspec.cpp.interpreter.matching import (
    Choice,
    Declared,
    body_text,
    check_references_bind,
    matched,
    parameter_type,
    same_signature,
    specialized,
    specificity,
    with_prototype,
)
from opspec.cpp.interpreter.ranking import best, rank
from opspec.cpp.interpreter.scopes import Namespace, Pack, Scope
from opspec.cpp.interpreter.types import AUTO, VOID
from opspec.cpp.interpreter.values import NOTHING, Object, Value, unwrapped
from opspec.cpp.interpreter.variables import declares_reference
from opspec.cpp.refusal import Refusal, invalid, over_limit, undefined, unsupported
from opspec.cpp.syntax.nodes import Function, Node, is_reference, last_word
from opspec.findings import Related

CALL_STEPS = 12


class Returned(NamedTuple):
    value: Value


class Overloads(Routine):
    def __init__(self, name: str, position: int = 0) -> None:
        self.name = name
        self.position = position
        self.declarations: list[Declared] = []
        self._settled: list[Declared] = []
        self._settled_count = 0

    def joined(self, others: list["Overloads"]) -> "Overloads":
        both = Overloads(self.name, min(each.position for each in (self, *others)))
        found = {d.node: d for each in (self, *others) for d in each.declarations}
        both.declarations = list(found.values())
        return both

    def candidates(self, m: Machine) -> list[Declared]:
        """Each function once: a definition takes the defaults of its prototype."""
        if self._settled_count != len(self.declarations):
            settled = [d for d in self.declarations if d.function.body]
            m.spend(len(self.declarations) * len(settled))
            for prototype in [d for d in self.declarations if not d.function.body]:
                same = [i for i, d in enumerate(settled) if same_signature(m, prototype, d)]
                if same:
                    settled[same[0]] = with_prototype(settled[same[0]], prototype)
                else:
                    settled.append(prototype)
            self._settled, self._settled_count = settled, len(self.declarations)
        return self._settled

    def needs_object(self, m: Machine) -> bool:
        return all(
            isinstance(each.scope, ClassScope) and "static" not in each.function.specifiers
            for each in self.candidates(m)
        )

    def seen_from(self, m: Machine, position: int, args: list[Value]) -> "Overloads":
        """Less those declared after a call, unless its arguments lead to them from a template."""
        if self.declarations[-1].node.start < position:
            return self
        earlier = [d for d in self.declarations if d.node.start < position]
        homes, seen = _homes(args), Overloads(self.name, self.position)
        seen.declarations = [
            declared
            for declared in self.declarations
            if declared.node.start < position
            or not isinstance(declared.scope, Namespace)
            or declared.scope in homes
            or declared.template == []
            or any(same_signature(m, prototype, declared) for prototype in earlier)
        ]
        m.spend(len(self.declarations) * len(earlier))
        return seen if earlier else self

    def viable(self, m: Machine, args: list[Value], explicit: Sequence[Any] = ()) -> list[Choice]:
        """The best matches: one, unless the call is ambiguous."""
        ranked = []
        for declared in self.candidates(m):
            if declared.template != [] and (choice := matched(m, declared, args, explicit)):
                ranks = [rank(m, *pair) for pair in zip(args, choice.types, strict=True)]
                if None not in ranks:
                    ranked.append(([r or 0 for r in ranks], choice))
        choices = best(ranked)
        if len(choices) > 1:
            most = max(specificity(choice.declared) for choice in choices)
            choices = [choice for choice in choices if specificity(choice.declared) == most]
        if len(choices) == 1 and len(ranked) > 1:
            check_references_bind(m, choices[0], [choice for _, choice in ranked])
        # Overloads that differ only in `const` cannot be told apart, which matters only if they
        # do different things.
        bodies = {body_text(choice) for choice in choices} if len(choices) > 1 else set()
        same = len(bodies) == 1 and all(choice.types == choices[0].types for choice in choices)
        return choices[:1] if same else choices

    def choose(self, m: Machine, args: list[Value], explicit: Sequence[Any] = ()) -> Choice:
        candidates = self.candidates(m)
        if len(candidates) == 1 and (choice := matched(m, candidates[0], args, explicit)):
            return choice
        choices = self.viable(m, args, explicit)
        given = ", ".join(str(arg.type) for arg in args)
        if not choices:
            raise invalid(f"no `{self.name}` takes the arguments ({given})")
        if len(choices) > 1:
            raise unsupported(
                f"the call `{self.name}({given})`, which fits several overloads equally",
                "give the overloads different names, or cast the arguments",
            )
        return specialized(m, choices[0], candidates, args)

    def call(
        self,
        m: Machine,
        args: list[Value],
        node: Node,
        this: Value | None = None,
        explicit: Sequence[Any] = (),
    ) -> Value:
        choice = self.choose(m, args, explicit)
        if isinstance(this, Object):
            choice = overrider(m, choice, this)
        return invoke(m, choice, args, node, this)


class Closure(Overloads):
    """A lambda. Its scope holds what it captured."""

    def __init__(self, declared: Declared, by_value: list[str]) -> None:
        super().__init__("lambda")
        self.declarations = [declared]
        self._by_value = by_value if "mutable" in declared.function.specifiers else []

    def copy(self) -> Routine:
        """Only a mutable lambda can tell its copy from itself."""
        if not self._by_value:
            return self
        old = self.declarations[0].scope
        scope = Scope(old.parent, old.names | {w: old.names[w].copy() for w in self._by_value})
        scope.usings = old.usings
        return Closure(self.declarations[0]._replace(scope=scope), self._by_value)

    def weight(self) -> int:
        names = self.declarations[0].scope.names
        return 1 + sum([names[word].weight() for word in self._by_value])


def class_around(choice: Choice) -> ClassScope | None:
    """The class that a function is a member of."""
    home: Scope | None = choice.declared.scope
    while home is not None and not isinstance(home, ClassScope | Namespace):
        home = home.parent
    return home if isinstance(home, ClassScope) else None


def enter(m: Machine, choice: Choice, args: list[Value], this: Value | None) -> Scope:
    """The scope of a call, holding its parameters."""
    m.spend(CALL_STEPS)
    m.used[choice.declared.node] = None
    if isinstance(this, Object) and (home := class_around(choice)):
        this = this.seen_as(home.type)
    scope = Scope(choice.scope, {"this": this} if this is not None else {})
    for index, parameter in enumerate(choice.declared.function.parameters):
        by_reference = is_reference(parameter.type)
        if parameter.is_pack:
            pairs = zip(args[index:], choice.types[index:], strict=True)
            scope.names[parameter.word] = Pack(bind(m, *pair, by_reference) for pair in pairs)
            continue
        if index < len(args):
            value, type_ = args[index], choice.types[index]
        else:
            assert parameter.value is not None
            value = m.run(parameter.value, choice.scope)
            type_ = parameter_type(m, parameter, choice.scope)
        scope.define(parameter, bind(m, value, type_, by_reference))
    return scope


def invoke(m: Machine, choice: Choice, args: list[Value], node: Node, this: Value | None) -> Value:
    function = choice.declared.function
    if m.unevaluated:
        m.spend(CALL_STEPS)
        type_ = type_of(m, function.result, choice.scope) if function.result else AUTO
        if type_ is not AUTO:
            return blank(m, type_) if type_.kind != "class" else Value(type_)
    scope = enter(m, choice, args, this)
    value = run_body(m, function, scope, node)
    type_ = type_of(m, function.result, scope) if function.result else AUTO
    if type_ is VOID or (type_ is AUTO and value is NOTHING):
        return NOTHING
    if value is NOTHING:
        raise undefined(f"{m.quoted(function.name)} ends without returning a value")
    return bind(m, value, type_, declares_reference(m, function.result, type_, scope))


def run_body(m: Machine, function: Function, scope: Scope, node: Node, first: Any = None) -> Value:
    """`first` is called before the body: it runs a constructor's initializers."""
    if function.body is None and "default" not in function.specifiers:
        refusal = UnresolvedName(last_word(function.name), [])
        refusal.message = f"`{refusal.name}` is declared, but its body is not in this file"
        raise refusal
    if len(m.calls) > MAX_CALL_DEPTH:
        raise over_limit(
            f"calls nest deeper than the limit of {MAX_CALL_DEPTH}",
            f"look for recursion that never ends in {m.quoted(function.name)}",
        )
    m.calls.append(node)
    try:
        if first:
            first()
        for statement in function.body.get() if function.body else ():
            if isinstance(jump := m.run(statement, scope), Returned):
                return jump.value
        return NOTHING
    except Refusal as refusal:
        if refusal.span and not refusal.related and len(m.calls) > 2:
            refusal.related.append(Related(m.span(m.calls[2]), "reached from here"))
        raise
    finally:
        m.calls.pop()


def call_value(m: Machine, callee: Value, args: list[Value], node: Node | None = None) -> Value:
    """Call a lambda, a function pointer or an object."""
    node, callee = node or m.calls[-1], unwrapped(callee)
    if isinstance(callee, FunctionValue):
        if callee.routine is None:
            raise invalid("an empty function is called")
        result, *wanted = callee.type.args or [None]
        if m.unevaluated and result:
            return blank(m, result)
        if len(wanted) == len(args):
            pairs = zip(args, wanted, strict=True)
            args = [convert(m, arg, type_) if type_ else arg for arg, type_ in pairs]
        value = callee.routine.call(m, args, node)
        return convert(m, value, result) if result and result is not VOID else value
    routine = callee.type.scope.member("operator()") if callee.type.kind == "class" else None
    if isinstance(routine, Routine):
        return routine.call(m, args, node, callee)
    raise invalid(f"a value of type `{callee.type}` is called like a function")


def _homes(args: list[Value]) -> list[Scope]:
    """The namespaces of the arguments' classes and enums."""
    homes = [arg.type.scope.namespace() for arg in args if arg.type.scope is not None]
    return [home for home in homes if isinstance(home, Namespace)]


def by_arguments(
    m: Machine, word: str, args: list[Value], scope: Scope, position: int
) -> Overloads | None:
    """The functions of a name that are visible here, or beside the arguments' types."""
    found = [find(scope, word, position)]
    found += [home.member(word) for home in _homes(args)]
    sets = list(dict.fromkeys(entity for entity in found if isinstance(entity, Overloads)))
    return sets[0].joined(sets[1:]) if len(sets) > 1 else next(iter(sets), None)


def overrider(m: Machine, choice: Choice, this: Object) -> Choice:
    """The function that a call reaches: for a virtual one, that of the object's own class."""
    owner, word = choice.declared.scope, last_word(choice.declared.function.name)
    actual = this.whole.type.scope
    if actual is owner or not isinstance(owner, ClassScope) or not _is_virtual(owner, word):
        return choice
    pending: list[ClassScope] = [actual]
    for scope in pending:
        overloads = scope.names.get(word)
        for declared in overloads.candidates(m) if isinstance(overloads, Overloads) else ():
            if same_signature(m, declared, choice.declared):
                listed = zip(
                    declared.function.parameters, choice.declared.function.parameters, strict=True
                )
                # Default arguments are those of the function that was named.
                parameters = [mine._replace(value=named.value) for mine, named in listed]
                function = declared.function._replace(parameters=parameters)
                return Choice(declared._replace(function=function), declared.scope, choice.types)
        pending += scope.bases()
    return choice


def _is_virtual(owner: ClassScope, word: str) -> bool:
    declared = getattr(owner.names.get(word), "declarations", [])
    return any("virtual" in each.function.specifiers for each in declared) or any(
        _is_virtual(base, word) for base in owner.bases()
    )
