"""The second everyday edit: adding an AddConfig line, and what else a SoC's config may need."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node

from opspec.cpp.layout import ConfigCall, Layout, ListKey
from opspec.emit.cpp import add_config, alike, config_lines, named_lists
from opspec.emit.cpp_lists import camel_case, claim_name
from opspec.emit.cpp_ports import Port, port_lines, stated_ports
from opspec.emit.cpp_text import string_text
from opspec.generation.demands import named_tensors
from opspec.generation.edits import Edit, lines_after, lines_before, margin_at, removal
from opspec.generation.syntax import Syntax, declared_name, operands, range_of, text_of
from opspec.model import Op, Target

_RECEIVER = re.compile(rb"[\w>.-]*AICore\(\)\.|[\w>.-]*\Z")


class NotInPlace(Exception):
    """The file is written in a way that this edit does not cover."""


def twin_lines(data: bytes, layout: Layout, old: Op, new: Op) -> Iterator[Edit]:
    """An AddConfig line for each new SoC, after that of an old SoC whose config it can share."""
    calls = sorted(_calls_in_force(layout), key=lambda call: call.direct)
    for soc, target in new.targets.items():
        for call in reversed(calls) if soc not in old.targets else ():
            twin = replace(new.targets.get(call.soc, old.targets[call.soc]), soc=soc)
            runs_once = (call.soc_literal or call.direct) and not call.conditional
            if twin == target and runs_once and call.statement and call.call:
                head = b"".join(data[call.statement.start : call.call.start].split())
                if receiver := _RECEIVER.match(head):
                    start = margin_at(data, call.statement.start) + receiver[0]
                    line = f"{start.decode()}{add_config(soc, call.config)};"
                    yield lines_after(data, call.statement.end, [line])
                    break


def removed_lines(data: bytes, layout: Layout, new: Op) -> Iterator[Edit]:
    """Takes out the SoCs that the spec lacks, unless that would leave a config unused."""
    used = {call.config for call in layout.configs if call.soc in new.targets}
    for call in layout.configs:
        if call.soc not in new.targets:
            if call.config and call.config not in used:
                raise NotInPlace
            yield _without(data, layout, call)


def new_configs(syntax: Syntax, layout: Layout, new: Op, base: Target) -> Iterator[Edit]:
    """A config of its own for each kind of SoC in `new`. `base` has the op-level ports."""
    taken = set(syntax.names)
    for group in alike(list(new.targets.values())):
        end, margin = _after_configs(syntax, layout)
        ports = stated_ports(group[0], base)
        lists = named_lists({group[0].soc: ports}, taken)
        taken.update(lists.names.values())
        name = claim_name(camel_case("config", group[0].soc), taken)
        lines = [*lists.declarations(margin), *config_lines(new, group, ports, name, lists, margin)]
        yield lines_after(syntax.data, end, ["", *lines])


def last_line(syntax: Syntax, layout: Layout, soc: str, config: str | None) -> Edit:
    """An AddConfig line after all the others."""
    end, margin = _after_configs(syntax, layout)
    return lines_after(syntax.data, end, [f"{margin}this->AICore().{add_config(soc, config)};"])


def local_configs(syntax: Syntax, layout: Layout) -> list[str]:
    """The names of the constructor's own configs."""
    return [
        declared_name(node).decode(errors="replace")
        for node in _statements(syntax, layout)
        if text_of(node.child_by_field_name("type")).endswith(b"OpAICoreConfig")
    ]


def _statements(syntax: Syntax, layout: Layout) -> list[Node]:
    if layout.constructor_body is None:
        raise NotInPlace
    return operands(syntax.node_at(layout.constructor_body))


def _after_configs(syntax: Syntax, layout: Layout) -> tuple[int, str]:
    """Where in the constructor to add a SoC, and with what indentation."""
    calls = [call for call in layout.configs if call.direct and not call.conditional]
    plain = [node for node in _statements(syntax, layout) if not node.type.startswith("preproc")]
    places = [call.statement for call in calls if call.statement] or list(map(range_of, plain))
    if not places:
        raise NotInPlace
    return places[-1].end, margin_at(syntax.data, places[-1].start).decode()


def own_ports(syntax: Syntax, layout: Layout, new: Op, unmet: Collection[ListKey]) -> list[Edit]:
    """Restates tensors in the configs of the SoCs that no longer share their lists."""
    calls = _calls_in_force(layout)
    wanted: dict[str, set[tuple[str, str]]] = {}
    for key in unmet:
        wanted.setdefault(key.soc, set()).add((key.direction.capitalize(), key.tensor))
    # Follow copies the op-level lists, so a tensor's followers must be restated with it.
    for soc, names in wanted.items():
        for (direction, name), tensor in named_tensors(new.targets[soc]).items():
            if tensor.follow and ("Input", tensor.follow.input) in names:
                names.add((direction.capitalize(), name))
    taken = set(syntax.names)
    edits: list[Edit] = []
    for config in dict.fromkeys(call.config for call in calls if call.soc in wanted):
        users = [call for call in calls if call.config == config]
        for group in alike([new.targets[call.soc] for call in users if call.soc in wanted]):
            socs = [target.soc for target in group]
            names = set().union(*(wanted[soc] for soc in socs))
            ports = [
                port
                for port in stated_ports(group[0], Target("", (), (), {}))
                if (port.direction, port.tensor.name) in names
            ]
            moved = [call for call in users if call.soc in socs]
            is_own = len(moved) == len(users) and bool(config and config.isidentifier())
            edits += _restated(syntax.data, layout, moved, ports, is_own, taken)
    return edits


def _restated(
    data: bytes,
    layout: Layout,
    calls: Sequence[ConfigCall],
    ports: Sequence[Port],
    is_own: bool,
    taken: set[str],
) -> Iterator[Edit]:
    first = calls[0]
    if not all(call.soc_literal and call.statement for call in calls) or first.statement is None:
        raise NotInPlace
    margin = margin_at(data, first.statement.start).decode()
    lists = named_lists({first.soc: ports}, taken)
    taken.update(lists.names.values())
    name = str(first.config) if is_own else claim_name(camel_case("config", first.soc), taken)
    lines = list(lists.declarations(margin))
    if not is_own:
        # With no config to copy, any name gives the default flags, as AddConfig did.
        initial = f" = {first.config}" if first.config else f"({string_text(first.soc)})"
        lines.append(f"{margin}OpAICoreConfig {name}{initial};")
        yield from (Edit(*c.call, add_config(c.soc, name).encode()) for c in calls if c.call)
    lines += [line for port in ports for line in port_lines(port, f"{name}.", lists, margin)]
    yield lines_before(data, first.statement.start, lines)


def _calls_in_force(layout: Layout) -> list[ConfigCall]:
    return list({call.soc: call for call in layout.configs}.values())


def _without(data: bytes, layout: Layout, call: ConfigCall) -> Edit:
    if not (call.statement and call.call and call.soc_literal):
        raise NotInPlace
    if sum(other.statement == call.statement for other in layout.configs) == 1:
        return removal(data, *call.statement)
    dot = data.rindex(b".", call.statement.start, call.call.start)
    return Edit(len(data[:dot].rstrip()), call.call.end, b"")
