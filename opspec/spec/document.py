"""YAML 1.2 text as a tree of nodes that know their place and can be faulted."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import yaml
from yaml.cyaml import CParser  # type: ignore[attr-defined]

from opspec.findings import Finding, Related, Rule, Span, span_at
from opspec.limits import MAX_NESTING
from opspec.rules.spec import DUPLICATE_KEY, INVALID_YAML, SPEC_TOO_LARGE

MAX_NODES = 250_000  # with aliases expanded

_WORDS: dict[str, object] = {
    spelling: value
    for words, value in (
        (("", "~", "null", "Null", "NULL"), None),
        (("true", "True", "TRUE"), True),
        (("false", "False", "FALSE"), False),
        ((".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"), math.inf),
        (("-.inf", "-.Inf", "-.INF"), -math.inf),
        ((".nan", ".NaN", ".NAN"), math.nan),
    )
    for spelling in words
}
_NUMBER = re.compile(
    r"([-+]?[0-9]{1,99})|(0o[0-7]{1,99}|0x[0-9a-fA-F]{1,99})"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)


@lru_cache(maxsize=4096)
def plain_scalar(text: str) -> object:
    """What an unquoted scalar means under the core schema."""
    if text in _WORDS:
        return _WORDS[text]
    if not (number := _NUMBER.fullmatch(text)):
        return text
    return int(text) if number[1] else int(text, 0) if number[2] else float(text)


class Document:
    def __init__(self, path: str) -> None:
        self.path = path
        self.findings: list[Finding] = []
        self.has_numbers_beyond_json = False  # inf, NaN, or wider than 64 bits


class Node:
    """A value in a document.

    A node that has been rejected reads as absent, and its ancestors as `damaged`. Later checks
    thus pass over it, and one mistake gives one finding.
    """

    __slots__ = ("children", "damaged", "document", "key", "parent", "rejected", "source", "value")

    def __init__(self, document: Document, source: Any, key: Any, parent: "Node | None") -> None:
        self.document = document
        self.source = source
        self.key = key  # the key's own YAML node, in a mapping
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
        return self.source.value if isinstance(self.source.value, str) else ""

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
        self.document.findings.append(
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


class _TooLarge(Exception):
    pass


class _Composer(CParser):
    """libyaml's composer. It recurses in C, so nesting must be refused while it runs."""

    depth = nodes = 0

    def descend_resolver(self, parent: object, index: object) -> None:
        self.depth += 1
        self.nodes += 1
        if self.depth > MAX_NESTING or self.nodes > MAX_NODES:
            raise _TooLarge

    def ascend_resolver(self) -> None:
        self.depth -= 1

    def resolve(self, kind: object, value: object, implicit: object) -> str:
        return ""  # no tag: `plain_scalar` types the scalars


class _Builder:
    def __init__(self, document: Document, undecodable: bool) -> None:
        self.document = document
        self.undecodable = undecodable
        self.visits = 0

    def build(self, source: Any, key: Any, parent: Node | None, depth: int) -> Node:
        self.visits += 1
        if depth > MAX_NESTING or self.visits > MAX_NODES:
            raise _TooLarge
        node = Node(self.document, source, key, parent)
        content = source.value
        if source.tag not in ("", "tag:yaml.org,2002:str"):
            node.report(INVALID_YAML, "a spec takes no tags", "remove the tag, or quote the text")
            node.reject()
        elif isinstance(content, str):
            node.value = content if source.style or source.tag else plain_scalar(content)
            if type(node.value) in (int, float) and not abs(node.value) < 2**63:
                self.document.has_numbers_beyond_json = True
            elif self.undecodable and "\ufffd" in content:
                node.report(INVALID_YAML, "this text is not UTF-8", "save the file as UTF-8")
                node.reject()
        elif source.id == "sequence":
            children = [self.build(item, None, node, depth + 1) for item in content]
            node.children = dict(enumerate(children))
            node.value = [child.value for child in children]
        else:
            node.value = {}
            for child_key, item in content:
                if isinstance(child_key.value, str):
                    self._add(node, self.build(item, child_key, node, depth + 1))
                else:
                    stray = Node(self.document, child_key, None, None)
                    stray.report(INVALID_YAML, "a key must be a word", "write a name here")
                    node.damage()
        return node

    def _add(self, mapping: Node, child: Node) -> None:
        name = child.key.value
        if (first := mapping.children.get(name)) is not None:
            child.report(
                DUPLICATE_KEY,
                f"`{name}` is given twice",
                "merge the two, or remove one",
                at_key=True,
                related=(Related(first.key_span, "first given here"),),
            )
            first.damage()
        else:
            mapping.children[name] = child
            mapping.value[name] = child.value


def parse(document: Document, text: str) -> Node:
    """The document's root, which is absent after a finding if the text cannot be read."""
    start = Span(document.path, 1, 1)
    try:
        if (source := _Composer(text).get_single_node()) is not None:
            return _Builder(document, "\ufffd" in text).build(source, None, None, 1)
        finding = INVALID_YAML.at(start, "the file is empty", "start it with `opspec: 1`")
    except _TooLarge:
        finding = SPEC_TOO_LARGE.at(
            start,
            f"the spec nests deeper than {MAX_NESTING} levels, or has more than {MAX_NODES:,} "
            "values once its aliases are expanded",
            "look for an alias that contains itself or repeats other aliases",
        )
    except yaml.MarkedYAMLError as error:
        finding = _syntax_finding(document.path, text, error)
    except yaml.reader.ReaderError as error:
        offset = len(text.encode()[: error.position].decode(errors="ignore"))
        finding = INVALID_YAML.at(
            span_at(document.path, text, offset),
            "YAML does not allow this control character",
            "remove it, and save the file as UTF-8",
        )
    document.findings.append(finding)
    return ABSENT


def _syntax_finding(path: str, text: str, error: Any) -> Finding:
    lines = text.rstrip().split("\n")

    def span(mark: Any) -> Span:
        if mark.line >= len(lines):  # the end of the file
            return Span(path, len(lines), len(lines[-1]) + 1)
        return Span(path, mark.line + 1, mark.column + 1)

    here = span(error.problem_mark)
    start = span(error.context_mark) if error.context_mark else here
    nearby = lines[start.line - 1] + lines[here.line - 1]
    message = str(error.problem).replace("did not find expected", "expected")
    help = "check the brackets, quotes and indentation; text that holds `: ` or ` #` needs quotes"
    if "another document" in message:
        message, help = "the file holds a second YAML document", "give each op its own file"
    elif "\t" in lines[here.line - 1][: here.column]:
        message, help = "a tab indents this line", "indent with spaces: YAML forbids tabs"
    elif wide := re.search("[：，【】“”\u3000\xa0]", re.sub("#.*", "", nearby)):
        help = f"replace `{wide[0]}` (U+{ord(wide[0]):04X}) with its ASCII form"
    related = [Related(start, str(error.context))] if start.line != here.line else []
    return INVALID_YAML.at(here, message, help, related=related)
