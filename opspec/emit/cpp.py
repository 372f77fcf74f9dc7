"""<op>_def.cpp: the OpDef class."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from opspec.emit.cpp_lists import Constants, NamedLists, Use, camel_case, claim_name
from opspec.emit.cpp_ports import Port, described, op_level, port_lines, stated_ports
from opspec.emit.cpp_text import (
    INDENT,
    block_comment,
    default_text,
    paragraphs,
    standard_includes,
    string_text,
    value_text,
)
from opspec.facts.opdef import AICORE_CALLBACKS, ATTR_SETTERS, COMMENT_SECTIONS, OP_CALLBACKS
from opspec.model import Attr, Op, Target
from opspec.settings import DEFAULT_FLAGS, FLAGS, stated_extras

_CHECK_PARAMETERS = "const ge::Operator& op, ge::AscendString& result"
_CALLBACK_PARAMETERS = {
    "infer_shape": "gert::InferShapeContext* context",
    "infer_shape_range": "gert::InferShapeRangeContext* context",
    "infer_dtype": "gert::InferDataTypeContext* context",
    "tiling": "gert::TilingContext* context",
    "param_generalize": "const ge::Operator& op, const ge::AscendString& config, "
    "ge::AscendString& result",
}


def cpp_text(op: Op, license_header: str = "") -> str:
    """A whole new file."""
    body = constructor_lines(op, INDENT * 2)
    lines = paragraphs(
        block_comment(license_header),
        standard_includes("".join(body)),
        ['#include "register/op_def_registry.h"'],
        callback_declarations(op.callbacks),
        [
            "namespace ops {",
            f"class {op.name} : public OpDef {{",
            "public:",
            f"{INDENT}explicit {op.name}(const char* name) : OpDef(name)",
            f"{INDENT}{{",
            *body,
            f"{INDENT}}}",
            "};",
        ],
        [f"OP_ADD({op.name});", "} // namespace ops"],
    )
    return "\n".join(lines) + "\n"


def constructor_lines(op: Op, margin: str, constants: Constants | None = None) -> list[str]:
    base = op_level(op)
    groups = alike(list(op.targets.values()))
    shared = stated_ports(base)
    own = [stated_ports(group[0], base) for group in groups]
    by_soc = {group[0].soc: ports for group, ports in zip(groups, own, strict=True)}
    lists = named_lists({"": shared} | by_soc, constants=constants)
    taken = set(lists.names.values())
    configs = []
    for group, ports in zip(groups, own, strict=True):
        name = "config" if len(groups) == 1 else camel_case("config", group[0].soc)
        configs.append(config_lines(op, group, ports, claim_name(name, taken), lists, margin))
    return paragraphs(
        lists.declarations(margin),
        [line for port in shared for line in port_lines(port, "this->", lists, margin)],
        [margin + _attr_statement(attr) for attr in op.attrs],
        [f"{margin}this->{call};" for call in _op_calls(op)],
        *configs,
    )


def alike(targets: Sequence[Target]) -> list[list[Target]]:
    """The targets in groups that one config can serve."""
    groups: list[list[Target]] = []
    for target in targets:
        group = next((g for g in groups if replace(g[0], soc=target.soc) == target), None)
        if group is None:
            groups.append([target])
        else:
            group.append(target)
    return groups


def named_lists(
    ports_by_soc: Mapping[str, Sequence[Port]],
    taken: Iterable[str] = (),
    constants: Constants | None = None,
) -> NamedLists:
    uses = (
        Use(column, port.tensor.name, soc)
        for soc, ports in ports_by_soc.items()
        for port in ports
        for column in port.columns.values()
    )
    return NamedLists(uses, taken, constants)


def config_lines(
    op: Op,
    group: Sequence[Target],
    ports: Sequence[Port],
    name: str,
    lists: NamedLists,
    margin: str,
) -> list[str]:
    """A config called `name`, if these SoCs need one, and their AddConfig calls."""
    settings = group[0].settings
    flags = {key: value for key, value in settings.items() if key in DEFAULT_FLAGS}
    extras = stated_extras(op, group[0])
    lines = []
    if ports or extras or flags != DEFAULT_FLAGS:
        lines.append(f"{margin}OpAICoreConfig {name};")
        for port in ports:
            lines += port_lines(port, f"{name}.", lists, margin)
        if calls := [_setting_call(key, value) for key, value in (flags | extras).items()]:
            lines.append(f"{margin}{name}.{calls[0]}")
            lines += [f"{margin}{INDENT}.{call}" for call in calls[1:]]
            lines[-1] += ";"
    return lines + [
        f"{margin}this->AICore().{add_config(t.soc, name if lines else None)};" for t in group
    ]


def add_config(soc: str, config: str | None) -> str:
    """The vendor's build finds SoCs by a text search, so this must stay on one line."""
    return f"AddConfig({string_text(soc)}{f', {config}' if config else ''})"


def _setting_call(key: str, value: str) -> str:
    setter = next((flag.setter for flag in FLAGS if flag.key == key), None)
    if setter and value in ("true", "false"):
        return f"{setter}({value})"
    return f"ExtendCfgInfo({string_text(key)}, {string_text(value)})"


def _attr_statement(attr: Attr) -> str:
    calls = [
        f"Attr({string_text(attr.name)})",
        f"AttrType({'OPTIONAL' if attr.optional else 'REQUIRED'})",
        f"{ATTR_SETTERS[attr.type]}({default_text(attr)})",
        *described(attr.version, attr.comment),
    ]
    return f"this->{'.'.join(calls)};"


def _op_calls(op: Op) -> Iterator[str]:
    for section in COMMENT_SECTIONS:
        for text in op.comments.get(section, ()):
            yield f"Comment(CommentSection::{section.upper()}, {string_text(text)})"
    for receiver, setters in (("", OP_CALLBACKS), ("AICore().", AICORE_CALLBACKS)):
        for role, setter in setters.items():
            if role in op.callbacks:
                yield f"{receiver}{setter}({op.callbacks[role]})"
    if op.launch_on_empty_outputs:
        yield "AICore().LaunchWithZeroEleOutputTensors(true)"
    if op.strict_format:
        yield "FormatMatchMode(FormatCheckOption::STRICT)"
    if op.fallback:
        yield "EnableFallBack()"
    if groups := op.hccl_groups:
        yield f"MC2().HcclGroup({value_text(groups if len(groups) > 1 else groups[0])})"
    for soc, server in sorted(op.hccl_servers.items()):
        where = "" if soc == "all" else f", {string_text(soc)}"
        yield f"MC2().HcclServerType(HcclServerType::{server.upper()}{where})"


def callback_declarations(callbacks: Mapping[str, str]) -> list[str]:
    """Declares the functions, which the op's author defines in another file."""
    spaces: dict[str, list[str]] = {}
    for role, function in sorted(callbacks.items()):
        space, _, name = (function if "::" in function else f"ops::{function}").rpartition("::")
        parameters = _CALLBACK_PARAMETERS.get(role, _CHECK_PARAMETERS)
        declarations = spaces.setdefault(space.removeprefix("::"), [])
        declarations.append(f"ge::graphStatus {name}({parameters});")
    return paragraphs(
        *(
            [f"namespace {space} {{", *dict.fromkeys(lines), f"}} // namespace {space}"]
            if space
            else lines
            for space, lines in spaces.items()
        )
    )
