"""Making a REG_OP chain agree with the spec, one item at a time. Dtype sets only ever widen."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opspec.companions.drift.tensor_pairs import out_of_place, sides, tensor_pairs
from opspec.companions.dtype_sets import DtypeSet
from opspec.companions.prototype import Item, Prototype, Registration
from opspec.companions.source import Extent
from opspec.emit.cpp_text import dtype_text
from opspec.emit.proto import attr_item, tensor_item, tensor_macro
from opspec.facts.dtypes import DTYPES
from opspec.facts.opdef import attr_type_named
from opspec.findings import span_at
from opspec.generation.edits import Edit, applied, encoded, lines_after, margin_at, removal
from opspec.generation.losses import Loss, text_losses
from opspec.generation.mending import Mended, Task
from opspec.generation.sequences import alignment, relisted
from opspec.rules import companions as rules

_COMMENT_OR_ITEM = re.compile(rb"//[^\n]*|/\*.*?\*/|((?:[\w:]|\(\s*\))+)", re.DOTALL)
_BRACES = re.compile(rb"\{((?:[^{}/]|//[^\n]*+|/\*.*?\*/)*+)\}", re.DOTALL)
_WRAPPED = re.compile(rb"((?:ge::)?TensorType\s*\()(.+)\)", re.DOTALL)


class _Wanted(NamedTuple):
    name: str
    text: str  # if it has to be written anew


def mend_prototype(file: Prototype, task: Task) -> Mended:
    registration = _at_fault(file, task)
    if registration is None:
        return Mended(file.source.text)
    chain = _Chain(file, registration, task)
    # The order comes first. The items themselves are mended when the result is checked again.
    edits = list(chain.order_edits()) or list(chain.item_edits())
    data = applied(chain.data, edits)
    losses = (*chain.losses, *text_losses(file.source.path, chain.data, data))
    if losses and not task.may_remove:
        data, losses = applied(chain.data, chain.item_edits()), ()
    return Mended(data.decode("utf-8", "surrogateescape"), losses)


def _at_fault(file: Prototype, task: Task) -> Registration | None:
    """Of several under #if branches, the one that the findings are about."""
    first_line = min(finding.span.line for finding in task.findings)
    for found in file.registrations:
        last_line = span_at(file.source.path, file.source.text, found.extent.end).line
        if found.name.text == task.op.name and last_line >= first_line:
            return found
    return None


class _Chain:
    def __init__(self, file: Prototype, registration: Registration, task: Task) -> None:
        self._source, self._registration, self._task = file.source, registration, task
        self.data = encoded(file.source.text)
        self.losses: list[Loss] = []
        self._margin = margin_at(self.data, self._range(registration.items[0].extent)[0]).decode()

    def _range(self, extent: Extent) -> tuple[int, int]:
        start, end = (len(encoded(self._source.text[:offset])) for offset in extent)
        return start, end

    def _replace(self, extent: Extent, text: str) -> Edit:
        return Edit(*self._range(extent), encoded(text))

    def _before(self, item: Item) -> Extent:
        """The link of the chain that comes before an item."""
        registration = self._registration
        if position := registration.items.index(item):
            return registration.items[position - 1].extent
        opening_end = self._source.text.index(")", registration.name.extent.end) + 1
        return Extent(registration.extent.start, opening_end)

    def order_edits(self) -> Iterator[Edit]:
        registration, op = self._registration, self._task.op
        anchor = self._before(registration.items[0])
        for kind, declared, given in sides(registration, op):
            if self._task.has(rules.PROTO_TENSORS) and out_of_place(declared, given) is not None:
                wanted = [
                    _Wanted(t.name, "\n".join(tensor_item(kind, t, self._margin))) for t in declared
                ]
                yield from self._arranged(kind, [tensor.item for tensor in given], wanted, anchor)
            anchor = given[-1].item.extent if given else anchor

        names = [attr.name for attr in op.attrs]
        given_names = [attr.name for attr in registration.attrs]
        if self._task.has(rules.PROTO_ATTRS) and given_names[: len(names)] != names:
            # Attributes that only the prototype ever had are normal, so long as they come last.
            known = {attr.name for attr in self._task.before.attrs}.union(names)
            wanted = [_Wanted(attr.name, self._margin + attr_item(attr)) for attr in op.attrs]
            wanted += [_Wanted(name, "") for name in given_names if name not in known]
            yield from self._arranged(
                "attribute", [a.item for a in registration.attrs], wanted, anchor
            )

    def _arranged(
        self, noun: str, given: Sequence[Item], wanted: Sequence[_Wanted], anchor: Extent
    ) -> Iterator[Edit]:
        """`anchor` is what a new first item follows if there are no `given` ones."""
        if given:
            anchor = self._before(given[0])
        by_name = {item.arguments[0].text: item for item in given}
        names = [item.name for item in wanted]
        kept = alignment([item.arguments[0].text for item in given], names)
        for (name, text), index in zip(wanted, kept, strict=True):
            if index is not None:
                anchor = given[index].extent
                continue
            if name in by_name:
                text = self._margin + self._source.at(by_name[name].extent).replace("\r\n", "\n")
            yield lines_after(self.data, self._range(anchor)[1], [text])
        for index, item in enumerate(given):
            if index not in kept:
                yield removal(self.data, *self._range(item.extent))
            if (word := item.arguments[0]).text not in names:
                self.losses.append(Loss(f"{noun} `{word.text}`", self._source.span(word.extent)))

    def item_edits(self) -> Iterator[Edit]:
        registration, task = self._registration, self._task
        if registration.closing_name.text != task.op.name:
            yield self._replace(registration.closing_name.extent, task.op.name)
        missing: dict[Extent, tuple[DtypeSet, list[str]]] = {}
        for pair in tensor_pairs(registration, task.op):
            macro, given = tensor_macro(pair.kind, pair.declared), pair.proto
            if task.has(rules.PROTO_OPTIONALITY) and macro != given.item.macro.text:
                yield self._replace(given.item.macro.extent, macro)
            if task.has(rules.PROTO_DTYPE, rules.PROTO_UNKNOWN_DTYPE) and given.dtypes:
                _, dtypes = missing.setdefault(given.dtypes.extent, (given.dtypes, []))
                dtypes += [dtype for dtype in pair.missing_dtypes if dtype not in dtypes]
        yield from (self._widened(allowed, new) for allowed, new in missing.values() if new)
        yield from self._attr_edits()

    def _attr_edits(self) -> Iterator[Edit]:
        task = self._task
        given = {attr.name: attr for attr in self._registration.attrs}
        defaults = {f.span for f in task.findings if f.rule == rules.PROTO_DEFAULT.name}
        for attr in task.op.attrs:
            if (old := given.get(attr.name)) is None:
                continue
            type_name = old.type.text if attr_type_named(old.type.text) == attr.type else ""
            if (
                (task.has(rules.PROTO_ATTRS) and not type_name)
                or (task.has(rules.PROTO_OPTIONALITY) and attr.optional != bool(old.default))
                or (old.default and self._source.span(old.default.extent) in defaults)
            ):
                yield self._replace(old.item.extent, attr_item(attr, type_name))

    def _widened(self, allowed: DtypeSet, dtypes: Sequence[str]) -> Edit:
        start, end = self._range(allowed.extent)
        expression = self.data[start:end]
        prefix = "ge::" if b"ge::DT_" in expression else ""
        added = [dtype_text(dtype, prefix).encode() for dtype in dtypes]
        if braces := _BRACES.search(self.data, start, end):
            found = _COMMENT_OR_ITEM.finditer(self.data, *braces.span(1))
            if items := [item.span() for item in found if item[1]]:
                return relisted(self.data, items, braces.end(1), [*range(len(items)), *added])
        if any(
            item.macro.text == "DATATYPE" and item.arguments[1].extent == allowed.extent
            for item in self._registration.items
        ):  # this one is compiled, so it cannot mix a named set with dtypes as a tensor's may
            old = [
                dtype_text(dtype, prefix).encode() for dtype in DTYPES if dtype in allowed.dtypes
            ]
        else:
            old = [wrapped[2] if (wrapped := _WRAPPED.fullmatch(expression)) else expression]
        return Edit(start, end, b"TensorType({%s})" % b", ".join(old + added))
