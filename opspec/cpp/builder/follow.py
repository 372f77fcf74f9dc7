"""Resolving Follow, and laying a SoC's ports over the op's."""

from typing import NamedTuple

from opspec.cpp.builder.state import Definition, Port
from opspec.findings import Finding
from opspec.model import Follow
from opspec.phrases import closest
from opspec.rules.cpp import IGNORED_CALL

_ROLES = {"all": ("dtypes", "formats"), "dtype": ("dtypes",), "format": ("formats",), "shape": ()}
_KEPT = ("unknown_formats", "bin_dtypes", "bin_formats", "value_depend")


class Tie(NamedTuple):
    """A follower of an axis. It gets its target's final values, whatever a config says."""

    direction: str
    name: str
    role: str
    target: str


def resolve_follows(op: Definition) -> list[Tie]:
    """Copy columns into followers, in place and in declared order, as the vendor does."""
    ties = []
    resolved: dict[str, Follow] = {}  # by name alone, which an input and an output may share
    for port in (*op.inputs.values(), *op.outputs.values()):
        if not port.follow:
            continue
        found = _target(op, port, port.follow, resolved)
        if isinstance(found, Finding):
            port.faults += (found,)
            continue
        port.follow = resolved[port.name] = port.follow._replace(input=found.name)
        for role in _ROLES[port.follow.kind]:
            if listed := getattr(found, role):
                values = listed.values[:1] if listed.axis else listed.values
                setattr(port, role, listed._replace(values=values, followed=True))
                if listed.axis:
                    ties.append(Tie(port.direction, port.name, role, found.name))
    return ties


def _target(
    op: Definition, port: Port, follow: Follow, resolved: dict[str, Follow]
) -> Port | Finding:
    def ignored(why: str, help: str) -> Finding:
        message = f"the Follow of {port} is ignored, since {why}"
        return IGNORED_CALL.at(port.span_for("follow"), message, help)

    name = follow.input
    if name == port.name and not (name in op.inputs and name in op.outputs):
        return ignored("it names itself", "follow another input")
    seen = set()
    while follow.input != port.name and name in resolved:
        if name in seen:
            why = f"output `{name}` already follows the input of its own name"
            return ignored(why, f"declare {port} before output `{name}`")
        if resolved[name].kind != follow.kind:
            why = f"`{name}` itself follows with another FollowType"
            return ignored(why, f"follow `{resolved[name].input}` directly")
        seen.add(name)
        name = resolved[name].input
    if name in op.inputs:
        return op.inputs[name]
    return ignored(*not_an_input(op, name))


def not_an_input(op: Definition, name: str) -> tuple[str, str]:
    """Why a name will not do, and the help."""
    guess = closest(name, op.inputs)
    why = f"`{name}` is an output" if name in op.outputs else f"the op has no input `{name}`"
    return why, f"did you mean `{guess}`?" if guess else "name one of the op's own inputs"


def merged(own: dict[str, Port], overrides: dict[str, Port]) -> list[Port]:
    ports = dict(own)
    for name, override in overrides.items():
        ports[name] = port = override.copy()
        base = own.get(name)
        port.follow = base.follow if base else None  # one in a config does nothing
        if base:
            port.dropped, port.faults = base, base.faults + port.faults
            for setting in _KEPT:
                if getattr(port, setting) is None:
                    setattr(port, setting, getattr(base, setting))
    return list(ports.values())
