"""Reads the REG_OP chains of `<op>_proto.h`, an op's prototype for graphs."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from opspec.companions.dtype_sets import DtypeSet, DtypeSets
from opspec.companions.header_text import LITERAL, parse_header
from opspec.companions.source import Extent, Malformed, Source, Word, trimmed
from opspec.limits import MAX_TENSORS
from opspec.model import Presence

MAX_CHAIN_ITEMS = 4 * MAX_TENSORS

INPUT_MACROS: Mapping[str, Presence] = {
    "INPUT": "required",
    "OPTIONAL_INPUT": "optional",
    "DYNAMIC_INPUT": "dynamic",
}
OUTPUT_MACROS: Mapping[str, Presence] = {"OUTPUT": "required", "DYNAMIC_OUTPUT": "dynamic"}
_END = "OP_END_FACTORY_REG"
_LEAST_ARGUMENTS = {"ATTR": 3, "REQUIRED_ATTR": 2, "DATATYPE": 2} | dict.fromkeys(
    [*INPUT_MACROS, *OUTPUT_MACROS], 2
)

_START = re.compile(r"REG_OP(?<!\wREG_OP)\s*+\(\s*+(\w+)\s*+\)")
_ITEM = re.compile(r"\s*+(\.)\s*+(\w+)\s*+\(")
_PUNCTUATION = re.compile(rf"[(),;#]|{_END}|{LITERAL}")
_NOT_CODE = re.compile(r"(?:[\s#{};]++|namespace\s++\w*+)*+")


class Item(NamedTuple):
    """One link of a chain, such as `.INPUT(x, TensorType({DT_FLOAT}))`."""

    macro: Word
    arguments: tuple[Word, ...]  # the last takes in any further commas
    extent: Extent  # from the dot to the closing bracket


class ProtoTensor(NamedTuple):
    name: str
    presence: Presence
    dtypes: DtypeSet | None  # for `"T"`, the set of its DATATYPE; None if promoted or undeclared
    item: Item


class ProtoAttr(NamedTuple):
    name: str
    type: Word
    default: Word | None  # None for a REQUIRED_ATTR
    item: Item


class Registration(NamedTuple):
    name: Word
    closing_name: Word
    inputs: tuple[ProtoTensor, ...]
    outputs: tuple[ProtoTensor, ...]
    attrs: tuple[ProtoAttr, ...]
    items: tuple[Item, ...]  # all of them, the closing one too
    extent: Extent  # from REG_OP to the last bracket


class Prototype(NamedTuple):
    source: Source
    registrations: tuple[Registration, ...]
    is_placeholder: bool  # it holds only comments, directives and empty namespaces

    def registration(self, op_name: str) -> Registration | None:
        return next((found for found in self.registrations if found.name.text == op_name), None)


def parse_prototype(source: Source) -> Prototype:
    """Raises Malformed."""
    source.require_short()
    header = parse_header(source)
    sets = DtypeSets(header.uncommented, header.macros)
    registrations = []
    position = 0
    while start := _START.search(header.code, position):
        name = Word(start[1], Extent(*start.span(1)))
        items = tuple(_chain(source, header.code, name, start.end()))
        position = items[-1].extent.end
        registrations.append(_registration(name, items, Extent(start.start(), position), sets))
    is_placeholder = not registrations and bool(_NOT_CODE.fullmatch(header.code))
    return Prototype(source, tuple(registrations), is_placeholder)


def _registration(
    name: Word, items: tuple[Item, ...], extent: Extent, sets: DtypeSets
) -> Registration:
    def dtypes(expression: Word) -> DtypeSet | None:
        return None if '"' in expression.text else sets.read(expression.extent)

    variables = {
        f'"{item.arguments[0].text}"': dtypes(item.arguments[1])
        for item in items
        if item.macro.text == "DATATYPE"
    }

    def tensors(macros: Mapping[str, Presence]) -> tuple[ProtoTensor, ...]:
        return tuple(
            ProtoTensor(
                item.arguments[0].text,
                macros[item.macro.text],
                variables.get(item.arguments[1].text) or dtypes(item.arguments[1]),
                item,
            )
            for item in items
            if item.macro.text in macros
        )

    attrs = tuple(
        ProtoAttr(arguments[0].text, arguments[1], arguments[2] if arguments[2:] else None, item)
        for item in items
        if item.macro.text in ("ATTR", "REQUIRED_ATTR") and (arguments := item.arguments)
    )
    closing_name = items[-1].arguments[0]
    return Registration(
        name, closing_name, tensors(INPUT_MACROS), tensors(OUTPUT_MACROS), attrs, items, extent
    )


def _chain(source: Source, code: str, name: Word, position: int) -> Iterator[Item]:
    for _ in range(MAX_CHAIN_ITEMS):
        opening = _ITEM.match(code, position)
        if opening is None:
            raise _broken_chain(source, code, name, position)
        item = _item(source, code, name, opening)
        yield item
        if item.macro.text == _END:
            return
        position = item.extent.end
    raise source.malformed(
        name.extent,
        f"REG_OP({name.text}) has more than the limit of {MAX_CHAIN_ITEMS:,} items",
        "use dynamic tensors in place of long runs of single ones",
    )


def _item(source: Source, code: str, name: Word, opening: re.Match[str]) -> Item:
    macro = Word(opening[2], Extent(*opening.span(2)))
    wanted = _LEAST_ARGUMENTS.get(macro.text, 1)
    arguments: list[Word] = []
    start, depth = opening.end(), 1
    for mark in _PUNCTUATION.finditer(code, start):
        if mark[0] == "#":
            raise _broken_chain(source, code, name, mark.start())
        depth += (mark[0] == "(") - (mark[0] == ")")
        if depth == 0 or (mark[0] == "," and depth == 1 and len(arguments) < wanted - 1):
            arguments.append(trimmed(code, start, mark.start()))
            start = mark.end()
        if depth == 0 or mark[0] in (";", _END):
            break
    if depth:
        raise source.malformed(
            macro.extent,
            f"a bracket of `{macro.text}` in REG_OP({name.text}) is never closed",
            "add the missing `)`",
        )
    if macro.text in _LEAST_ARGUMENTS and sum(bool(word.text) for word in arguments) < wanted:
        raise source.malformed(
            macro.extent,
            f"`{macro.text}` in REG_OP({name.text}) takes {wanted} arguments",
            "write `.INPUT(name, dtypes)`, `.ATTR(name, Type, default)` "
            "or `.REQUIRED_ATTR(name, Type)`",
        )
    return Item(macro, tuple(arguments), Extent(opening.start(1), start))


def _broken_chain(source: Source, code: str, name: Word, position: int) -> Malformed:
    following = trimmed(code, position, len(code))
    if following.text.startswith("#"):
        return source.malformed(
            following.extent,
            f"a directive inside REG_OP({name.text}) leaves the prototype uncertain",
            "move the directive outside, so that each branch holds a whole REG_OP",
        )
    return source.malformed(
        following.extent if following.text else name.extent,
        f"REG_OP({name.text}) breaks off before `.{_END}({name.text})`",
        f"start each item with a dot, and close the chain with `.{_END}({name.text})`",
    )
