"""The attributes of a prototype against those of its definition."""

import math
import re
from collections.abc import Iterator

from opspec.companions.drift.order import first_difference
from opspec.companions.drift.wording import here_and_there, or_generate, sequence, value_text
from opspec.companions.prototype import ProtoAttr, Registration
from opspec.companions.source import Source, Word
from opspec.config import Config
from opspec.facts.dtypes import BY_NUMBER
from opspec.facts.opdef import ATTR_SETTERS, attr_type_named
from opspec.findings import Finding, Related
from opspec.model import Attr, AttrValue, Op, float32
from opspec.phrases import quoted
from opspec.rules import companions as rules
from opspec.tree import Tree

AttrPair = tuple[Attr, ProtoAttr]

_NAME = re.compile(r"\b(?!true|false)[A-Za-z_]")


def attr_findings(
    source: Source, registration: Registration, op: Op, config: Config, tree: Tree
) -> Iterator[Finding]:
    by_name = {attr.name: attr for attr in registration.attrs}
    pairs = [(attr, by_name[attr.name]) for attr in op.attrs if attr.name in by_name]
    yield from _out_of_place(source, registration, op)
    yield from _optionality_differs(source, op, pairs)
    for attr, proto in pairs:
        if attr_type_named(proto.type.text) != attr.type:
            yield _type_differs(source, op, attr, proto)
        elif attr.optional and proto.default:  # a table drops a required attribute's default
            yield from _default_differs(source, op, attr, proto.default, config, tree)


def _out_of_place(source: Source, registration: Registration, op: Op) -> Iterator[Finding]:
    names, expected = [attr.name for attr in registration.attrs], [attr.name for attr in op.attrs]
    at = first_difference(names, expected)
    if at == len(expected):
        return
    known = set(names)
    missing = [name for name in expected if name not in known]
    fault = f"{quoted(missing)} missing" if missing else f"`{expected[at]}` out of place"
    word = registration.attrs[at].item.arguments[0] if names[at:] else registration.items[-1].macro
    message = (
        f"the attributes are {sequence(names)}, with {fault}; "
        f"the definition has {sequence(expected)}"
    )
    yield rules.PROTO_ATTRS.at(
        source.span(word.extent),
        message,
        or_generate(op, "list the definition's attributes first, in its order"),
        related=[Related(op.attrs[at].span, f"`{expected[at]}` has this position")],
        label=f"`{expected[at]}` belongs here",
        about=missing or [sequence(names)],
    )


def _type_differs(source: Source, op: Op, attr: Attr, proto: ProtoAttr) -> Finding:
    message, about = here_and_there([("attribute", attr.name, proto.type.text, attr.type)])
    return rules.PROTO_ATTRS.at(
        source.span(proto.type.extent),
        message,
        or_generate(op, f"write `{ATTR_SETTERS[attr.type]}`, or change the definition"),
        related=[Related(attr.span, f"{attr.type} here")],
        replacement=ATTR_SETTERS[attr.type],
        about=about,
    )


def _optionality_differs(source: Source, op: Op, pairs: list[AttrPair]) -> Iterator[Finding]:
    differing = [(attr, proto) for attr, proto in pairs if attr.optional != bool(proto.default)]
    if not differing:
        return
    attr, proto = differing[0]
    if attr.optional:
        advice = "use `.ATTR` with the definition's default, or make the attribute required there"
    elif attr.default is not None and op.origin == "cpp":
        advice = "a default does not make an attribute optional: give it `.AttrType(OPTIONAL)`"
    else:
        advice = "use `.REQUIRED_ATTR`, or make the attribute optional in the definition"
    words = ("required", "optional")
    message, about = here_and_there(
        ("attribute", attr.name, words[not attr.optional], words[attr.optional])
        for attr, _ in differing
    )
    yield rules.PROTO_OPTIONALITY.at(
        source.span(proto.item.macro.extent),
        message,
        or_generate(op, advice),
        related=[Related(attr.span, f"{words[attr.optional]} here")],
        about=about,
    )


def _default_differs(
    source: Source, op: Op, attr: Attr, written: Word, config: Config, tree: Tree
) -> Iterator[Finding]:
    from opspec.cpp.constants import constant_value  # loads the C++ parser

    assert attr.default is not None
    text = " ".join(written.text.split())
    value = constant_value(written.text, source.path, config, tree)
    if value is None:
        yield rules.PROTO_NOT_COMPARED.at(
            source.span(written.extent),
            f"the value of `{text}` is unknown, so the default of `{attr.name}` was not compared",
            "write the value here, or name the folder of its header with `-I`",
            related=[Related(attr.span, f"the default is {value_text(attr.default)} here")],
        )
    elif not _same_value(value, attr.default):
        here, there = text, value_text(attr.default)
        if _NAME.search(text) and '"' not in text:
            here += f" ({value_text(value)})"
        if isinstance(attr.default, int) and "DT_" in text and attr.default in BY_NUMBER:
            there = f"{BY_NUMBER[attr.default].cpp} ({there})"
        advice = "give it the same default in both files"
        if not attr.default and op.origin == "cpp":
            advice += f"; `.{ATTR_SETTERS[attr.type]}()` with no argument means {there}"
        message = (
            f"attribute `{attr.name}` defaults to {here} here and to {there} in the definition"
        )
        yield rules.PROTO_DEFAULT.at(
            source.span(written.extent),
            message,
            or_generate(op, advice),
            related=[Related(attr.span, f"the default is {there} here")],
            about=[f"{attr.name}: {value_text(value)}, {value_text(attr.default)}"],
        )


def _same_value(value: AttrValue, default: AttrValue) -> bool:
    """Whether a C++ value, converted to the type of `default`, reads as it does in a table."""
    if isinstance(value, tuple) and isinstance(default, tuple):
        return len(value) == len(default) and all(map(_same_value, value, default))
    if isinstance(value, tuple | str) or isinstance(default, tuple | str):
        return value == default or (value == () and not default)  # `{}` is any type's blank
    if isinstance(default, bool):
        return bool(value) == default
    if isinstance(default, float):
        return value == default or f"{float32(value):g}" == f"{default:g}"
    return math.isfinite(value) and int(value) == default
