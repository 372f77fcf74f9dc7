"""Matching one declaration of a function against arguments, or against another declaration."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from opspec.cpp.interpreter import templates
from opspec.cpp.interpreter.lookup import (
    UnresolvedName,
    pack_scopes,
    template_arguments,
    type_of,
)
from opspec.cpp.interpreter.machine import Machine
from opspec.cpp.interpreter.qualifiers import note_lost_qualifiers, reference_sign
from opspec.cpp.interpreter.scopes import Scope
from opspec.cpp.interpreter.types import AUTO, Type, decayed
from opspec.cpp.interpreter.values import Value
from opspec.cpp.refusal import unsupported
from opspec.cpp.syntax.nodes import Function, Node, Variable, innermost, is_reference, last_word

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


def with_prototype(definition: Declared, prototype: Declared) -> Declared:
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


def matched(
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
    if any(parameter.value is None for parameter in fixed[len(args) :]):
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
        if scope is not None:
            note_lost_qualifiers(m, scope, listed, set(deduction.bindings) - set(bindings))
    if scope is None:
        return None
    types = [parameter_type(m, parameter, scope) for parameter in fixed[: len(args)]]
    if len(args) > len(fixed):
        pattern = listed[-1].type
        is_auto = pattern is None or "auto" in m.words(innermost(pattern))
        scopes = [] if is_auto or not pattern else pack_scopes(m, innermost(pattern), scope)
        types += [parameter_type(m, listed[-1], inner) for inner in scopes]
        types += [AUTO] * (len(args) - len(fixed)) * is_auto
    return Choice(declared, scope, types) if len(types) == len(args) else None


def check_references_bind(m: Machine, chosen: Choice, others: list[Choice]) -> None:
    """Values do not record being constant or temporary, which may rule out the best overload."""
    forwarded: set[str] = getattr(chosen.scope, "maybe_reference", set())
    for index, parameter in enumerate(chosen.declared.function.parameters[: len(chosen.types)]):
        sign = reference_sign(m, parameter)
        if not sign or not parameter.type or m.words(innermost(parameter.type)) & forwarded:
            continue
        rivals = [p for o in others for p in o.declared.function.parameters[index : index + 1]]
        if any(reference_sign(m, rival) != sign for rival in rivals):
            raise unsupported(
                f"a choice among the overloads of {m.quoted(chosen.declared.function.name)}"
                f" that depends on whether `{chosen.types[index]}{sign}` binds to the argument",
                "give the overloads different names",
            )


def body_text(choice: Choice) -> bytes:
    body = choice.declared.function.body
    return b"".join((body.parsed.text or b"").split()) if body else b""


def parameter_type(m: Machine, parameter: Variable, scope: Scope) -> Type:
    type_ = type_of(m, parameter.type, scope) if parameter.type else AUTO
    return type_ if is_reference(parameter.type) else decayed(type_)


def specificity(declared: Declared) -> tuple[bool, bool, int]:
    """A plain function beats a template, and `vector<T>` beats `T`."""
    listed = declared.function.parameters
    bare = {parameter.word for parameter in declared.template or ()}
    types = [p.type.parts if p.type and is_reference(p.type) else p.type for p in listed]
    general = [t for t in types if t and t.kind == "name" and last_word(t) in bare]
    return not declared.template, not any(p.is_pack for p in listed), -len(general)


def specialized(
    m: Machine, choice: Choice, candidates: list[Declared], args: list[Value]
) -> Choice:
    for declared in candidates:
        if choice.declared.template and declared.template == []:
            nodes = declared.function.name.parts[-1][1] or []
            spelt = tuple(map(templates.plain, template_arguments(m, nodes, declared.scope)))
            other = matched(m, declared, args, ())
            same = templates.arguments_in(choice.scope)[: len(spelt)] == spelt
            if same and other and other.types == choice.types:
                return other
    return choice
