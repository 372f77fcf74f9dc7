"""A YAML document as a tree of nodes that know their place and can be faulted."""

from collections.abc import Iterator
from typing import Any

from opspec.findings import Finding, Related, Rule, Span
from opspec.rules.spec import SPEC_TOO_LARGE

MAX_FINDINGS = 500


class GiveUp(Exception):
    """Nothing more can be made of a document. Its last finding says why."""


class Document:
    def __init__(self, path: str) -> None:
        self.path = path
        self.findings: list[Finding] = []
        self.has_numbers_beyond_json = False  # inf, NaN, or wider than 64 bits
        self.collections: list[Node] = []

    def close(self) -> None:
        """Free the nodes now. Leaving their cycles to the collector slows reading by a fifth."""
        while self.collections:
            self.collections.pop().children.clear()

    def add(self, finding: Finding) -> None:
        self.findings.append(finding)
        if len(self.findings) == MAX_FINDINGS:
            message = f"reading stopped after {MAX_FINDINGS} faults"
            raise self.give_up(SPEC_TOO_LARGE.at(finding.span, message, "mend those above first"))

    def give_up(self, finding: Finding) -> GiveUp:
        self.findings.append(finding)
        return GiveUp()


class Node:
    """A value in a document.

    A node that has been rejected reads as absent, and its ancestors as `damaged`. Later checks
    thus pass over it, and one mistake gives one finding.
    """

    __slots__ = ("children", "damaged", "document", "key", "parent", "rejected", "source", "value")

    def __init__(self, document: Document, source: Any, key: Any, parent: "Node | None") -> None:
        self.document = document
        self.source = source  # the YAML event
        self.key = key  # the key's own event, in a mapping
        self.parent = parent
        self.value: Any = None  # plain data
        self.children: dict[Any, Node] = {}  # by key or by index
        self.damaged = self.rejected = False

    def __bool__(self) -> bool:
        return self.source is not None and not self.rejected

    def __getitem__(self, key: str | int) -> "Node":
        child = self.children.get(key, ABSENT)
        return _REJECTED if child.rejected or self.rejected else child

    def __iter__(self) -> Iterator["Node"]:
        return (child for child in self.children.values() if not (child.rejected or self.rejected))

    def entries(self) -> dict[str, "Node"]:
        """A mapping's children, the rejected ones too."""
        return self.children if isinstance(self.value, dict) and not self.rejected else {}

    def one_or_many(self) -> list["Node"]:
        return list(self) if isinstance(self.value, list) else [self] if self else []

    @property
    def text(self) -> str:
        """A scalar as it was typed."""
        return getattr(self.source, "value", "")

    @property
    def span(self) -> Span:
        spans_lines = self.source.end_mark.line != self.source.start_mark.line
        is_blank = self.source.end_mark.index == self.source.start_mark.index
        if self.key is not None and (is_blank or (spans_lines and self.children)):
            return self.key_span
        return _span(self.document.path, self.source)

    @property
    def key_span(self) -> Span:
        return _span(self.document.path, self.key or self.source)

    @property
    def place(self) -> str:
        """Where this lies in the op's own words, such as "in input `x`"."""
        node = self
        while (parent := node.parent) is not None:
            name = node.children.get("name", ABSENT).value
            if isinstance(name, str) and parent.key is not None:
                noun = {"attrs": "attribute"}.get(parent.key.value, parent.key.value[:-1])
                return f"in {noun} `{name}`"
            node = parent
        return ""

    def report(
        self,
        rule: Rule,
        message: str,
        help: str,
        *,
        at_key: bool = False,
        replacement: str | None = None,
        related: tuple[Related, ...] = (),
    ) -> None:
        span = self.key_span if at_key else self.span
        self.document.add(
            rule.at(span, message, help, label=self.place, replacement=replacement, related=related)
        )

    def reject(self) -> None:
        self.rejected = True
        self.damage()

    def damage(self) -> None:
        node: Node | None = self
        while node is not None:
            node.damaged = True
            node = node.parent


ABSENT = Node(Document(""), None, None, None)
_REJECTED = Node(Document(""), None, None, None)
_REJECTED.damaged = True


def _span(path: str, source: Any) -> Span:
    start, end = source.start_mark, source.end_mark
    length = end.column - start.column if end.line == start.line else 1
    return Span(path, start.line + 1, start.column + 1, max(length, 1))
