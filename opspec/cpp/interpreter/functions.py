"""Functions and lambdas: choosing an overload, and calling it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from opspec.cpp.interpreter import templates
from opspec.cpp.interpreter.convert import bind, blank, convert
from opspec.cpp.interpreter.lookup import (
    UnresolvedName,
    find,
    pack_scopes,
    template_arguments,
    type_of,
)
from opspec.cpp.interpreter.machine import MAX_CALL_DEPTH, FunctionValue, Machine, Routine
from opspec.cpp.interpreter.ranking import best, rank
from opspec.cpp.interpreter.scopes import Namespace, Pack, Scope
from opspec.cpp.interpreter.types import AUTO, VOID, Type, decayed
from opspec.cpp.interpreter.values import NOTHING, Value
from opspec.cpp.refusal import Refusal, invalid, over_limit, undefined, unsupported
from opspec.cpp.syntax.nodes import Function, Node, Variable, is_reference, last_word
from opspec.findings import Related

CALL_STEPS = 12
_ENABLERS = {"enable_if", "enable_if_t"}


class Declared(NamedTuple):
    """One declaration of a function."""

    function: Function
    node: Node
    scope: Scope
    template: list[Variable] | None = None  # empty for an explicit specialization


class Choice(NamedTuple):
    """A function that can take some arguments."""

    declared: Declared
    scope: Scope  # with its template parameters bound
    types: list[Type]  # one for each argument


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
                    settled[same[0]] = _with_prototype(settled[same[0]], prototype)
                else:
                    settled.append(prototype)
            self._settled, self._settled_count = settled, len(self.declarations)
        return self._settled

    def viable(self, m: Machine, args: list[Value], explicit: Sequence[Any] = ()) -> list[Choice]:
        """The best matches: one, unless the call is ambiguous."""
        ranked = []
        for declared in self.candidates(m):
            if declared.template != [] and (choice := _match(m, declared, args, explicit)):
                ranks = [rank(m, *pair) for pair in zip(args, choice.types, strict=True)]
                if None not in ranks:
                    ranked.append(([r or 0 for r in ranks], choice))
        choices = best(ranked)
        if len(choices) > 1:
            most = max(_specificity(choice.declared) for choice in choices)
            choices = [choice for choice in choices if _specificity(choice.declared) == most]
        # Overloads that differ only in `const` cannot be told apart, which matters only if they
        # do different things.
        bodies = {_body_text(choice) for choice in choices} if len(choices) > 1 else set()
        same = len(bodies) == 1 and all(choice.types == choices[0].types for choice in choices)
        return choices[:1] if same else choices

    def choose(self, m: Machine, args: list[Value], explicit: Sequence[Any] = ()) -> Choice:
        candidates = self.candidates(m)
        if len(candidates) == 1 and (choice := _match(m, candidates[0], args, explicit)):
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
        return _specialized(m, choices[0], candidates, args)

    def call(
        self,
        m: Machine,
        args: list[Value],
        node: Node,
        this: Value | None = None,
        explicit: Sequence[Any] = (),
    ) -> Value:
        return invoke(m, self.choose(m, args, explicit), args, node, this)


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


def same_signature(m: Machine, one: Declared, other: Declared) -> bool:
    mine, theirs = one.function.parameters, other.function.parameters
    if len(mine) != len(theirs) or bool(one.template) != bool(other.template):
        return False
    for a, b in zip(mine, theirs, strict=True):
        if a.type and b.type and _spelling(m, a.type) != _spelling(m, b.type):
            try:
                if decayed(type_of(m, a.type, one.scope)) != decayed(
                    type_of(m, b.type, other.scope)
                ):
                    return False
            except UnresolvedName:
                return False
    return True


def _spelling(m: Machine, node: Node) -> tuple[object, ...]:
    if node.kind in ("pointer", "reference"):
        return (node.kind, *_spelling(m, node.parts))
    if node.kind == "array":
        return (node.kind, *_spelling(m, node.parts[0]))
    return tuple(m.unit.text[node.start : node.end].split())


def _with_prototype(definition: Declared, prototype: Declared) -> Declared:
    own, first = definition.function, prototype.function
    listed = [
        mine._replace(value=mine.value or theirs.value)
        for mine, theirs in zip(own.parameters, first.parameters, strict=True)
    ]
    template = definition.template and [
        mine._replace(value=mine.value or theirs.value)
        for mine, theirs in zip(definition.template, prototype.template or [], strict=False)
    ]
    function = own._replace(parameters=listed, specifiers=own.specifiers | first.specifiers)
    return definition._replace(function=function, template=template)


def _match(
    m: Machine, declared: Declared, args: list[Value], explicit: Sequence[Any]
) -> Choice | None:
    try:
        choice = _substituted(m, declared, args, explicit)
        result = declared.function.result
        if choice and declared.template and result and m.words(result) & _ENABLERS:
            type_of(m, result, choice.scope)
    except templates.Disabled:
        return None
    return choice


def _substituted(
    m: Machine, declared: Declared, args: list[Value], explicit: Sequence[Any]
) -> Choice | None:
    listed = declared.function.parameters
    fixed = listed[:-1] if listed and listed[-1].is_pack else listed
    if len(args) < len(fixed) and fixed[len(args)].value is None:
        return None
    if (len(args) > len(fixed) and fixed is listed) or (explicit and declared.template is None):
        return None
    scope: Scope | None = declared.scope
    receivers = fixed[: len(args)] + listed[-1:] * (len(args) - len(fixed))
    if declared.template:
        if (bindings := templates.given(declared.template, explicit)) is None:
            return None
        deduction = templates.Deduction(declared.template, bindings)
        for parameter, arg in zip(receivers, args, strict=True):
            if parameter.type and not deduction.from_argument(parameter.type, arg):
                return None
        scope = templates.completed(m, declared.template, deduction.bindings, declared.scope)
    if scope is None:
        return None
    types = [_parameter_type(m, parameter, scope) for parameter in fixed[: len(args)]]
    if len(args) > len(fixed):
        pattern = listed[-1].type
        is_auto = pattern is None or "auto" in m.words(_innermost(pattern))
        scopes = [] if is_auto or not pattern else pack_scopes(m, _innermost(pattern), scope)
        types += [_parameter_type(m, listed[-1], inner) for inner in scopes]
        types += [AUTO] * (len(args) - len(fixed)) * is_auto
    return Choice(declared, scope, types) if len(types) == len(args) else None


def _body_text(choice: Choice) -> bytes:
    body = choice.declared.function.body
    return b"".join((body.parsed.text or b"").split()) if body else b""


def _innermost(type_node: Node) -> Node:
    return _innermost(type_node.parts) if type_node.kind in ("reference", "pointer") else type_node


def _parameter_type(m: Machine, parameter: Variable, scope: Scope) -> Type:
    type_ = type_of(m, parameter.type, scope) if parameter.type else AUTO
    return type_ if is_reference(parameter.type) else decayed(type_)


def _specificity(declared: Declared) -> tuple[bool, bool, int]:
    """A plain function beats a template, and `vector<T>` beats `T`."""
    listed = declared.function.parameters
    bare = {parameter.word for parameter in declared.template or ()}
    types = [p.type.parts if p.type and is_reference(p.type) else p.type for p in listed]
    general = [t for t in types if t and t.kind == "name" and last_word(t) in bare]
    return not declared.template, not any(p.is_pack for p in listed), -len(general)


def _specialized(
    m: Machine, choice: Choice, candidates: list[Declared], args: list[Value]
) -> Choice:
    for declared in candidates:
        if choice.declared.template and declared.template == []:
            nodes = declared.function.name.parts[-1][1] or []
            spelt = tuple(map(templates.plain, template_arguments(m, nodes, declared.scope)))
            other = _match(m, declared, args, ())
            same = templates.arguments_in(choice.scope)[: len(spelt)] == spelt
            if same and other and other.types == choice.types:
                return other
    return choice


def enter(m: Machine, choice: Choice, args: list[Value], this: Value | None) -> Scope:
    """The scope of a call, holding its parameters."""
    m.spend(CALL_STEPS)
    m.used[choice.declared.node] = None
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
            type_ = _parameter_type(m, parameter, choice.scope)
        bound = bind(m, value, type_, by_reference)
        scope.define(parameter.word, bound, "const" in parameter.specifiers)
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
    return bind(m, value, type_, is_reference(function.result))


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
    node = node or m.calls[-1]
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
    if callee.type.kind == "class" and (routine := callee.type.scope.member("operator()")):
        outcome: Value = routine.call(m, args, node, callee)
        return outcome
    raise invalid(f"a value of type `{callee.type}` is called like a function")


def by_arguments(
    m: Machine, word: str, args: list[Value], scope: Scope, position: int
) -> Overloads | None:
    """The functions of a name that are visible here, or beside the arguments' types."""
    found = [find(scope, word, position)]
    for arg in args:
        if (home := arg.type.scope) is None:
            continue
        while home is not None and not isinstance(home, Namespace):
            home = home.parent
        found.append(home.member(word) if home else None)
    sets = list(dict.fromkeys(entity for entity in found if isinstance(entity, Overloads)))
    return sets[0].joined(sets[1:]) if len(sets) > 1 else next(iter(sets), None)
