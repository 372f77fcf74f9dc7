"""From YAML 1.2 text to nodes. libyaml gives the events; PyYAML's loaders would apply YAML 1.1."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NoReturn

import yaml

from opspec.findings import Finding, Related, Span, span_at
from opspec.limits import MAX_NESTING
from opspec.rules.spec import DUPLICATE_KEY, INVALID_YAML, SPEC_TOO_LARGE
from opspec.spec.document import Document, Node

MAX_NODES = 250_000  # with aliases expanded

_STARTS = {yaml.MappingStartEvent: dict, yaml.SequenceStartEvent: list}
_ENDS = frozenset({yaml.MappingEndEvent, yaml.SequenceEndEvent})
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
def _plain_scalar(text: str) -> Any:
    """What an unquoted scalar means under the core schema."""
    if text in _WORDS:
        return _WORDS[text]
    if not (number := _NUMBER.fullmatch(text)):
        return text
    return int(text) if number[1] else int(text, 0) if number[2] else float(text)


def parse(document: Document, text: str) -> Node:
    """The document's root. Raises GiveUp if the text cannot be read."""
    try:
        return _Builder(document, "\ufffd" in text).build(
            iter(yaml.CBaseLoader(text).get_event, None)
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
    raise document.give_up(finding)


class _Builder:
    def __init__(self, document: Document, undecodable: bool) -> None:
        self.document = document
        self.undecodable = undecodable
        self.anchors: dict[str, Node] = {}
        self.open: list[Node] = []  # the collections that we are inside
        self.count = 0

    def build(self, events: Iterable[Any]) -> Node:
        root, parent, key = None, None, None
        for event in events:
            kind = type(event)
            if kind in _ENDS:
                self.open.pop().source.end_mark = event.end_mark
                parent = self.open[-1] if self.open else None
            elif key is None and parent is not None and type(parent.value) is dict:
                if kind is not yaml.ScalarEvent:
                    self._refuse(event, "a key must be a word", "write one name before the colon")
                key = event
            elif kind is yaml.AliasEvent:
                self._copy(self._anchored(event), key, parent, len(self.open))
                key = None
            elif kind is yaml.ScalarEvent or kind in _STARTS:
                node = self._node(event, key, parent, len(self.open))
                key = None
                if event.anchor:
                    self.anchors[event.anchor] = node
                if parent is None:
                    root = node
                if kind in _STARTS:
                    self.open.append(parent := node)
            elif kind is yaml.DocumentStartEvent and root is not None:
                self._refuse(event, "the file holds a second document", "give each op its own file")
        if root is None:
            start = Span(self.document.path, 1, 1)
            raise self.document.give_up(
                INVALID_YAML.at(start, "the file is empty", "start it with `opspec: 1`")
            )
        return root

    def _node(self, event: Any, key: Any, parent: Node | None, depth: int) -> Node:
        node = Node(self.document, event, key, parent)
        self.count += 1
        if depth >= MAX_NESTING or self.count > MAX_NODES:
            message = (
                f"the spec nests deeper than {MAX_NESTING} levels, or has more than "
                f"{MAX_NODES:,} values once its aliases are expanded"
            )
            help = "look for unclosed brackets, or aliases that repeat other aliases"
            raise self.document.give_up(SPEC_TOO_LARGE.at(node.span, message, help))
        if type(event) is not yaml.ScalarEvent:
            node.value = _STARTS[type(event)]()
            self.document.collections.append(node)
        else:
            node.value = value = (
                event.value if event.style or event.tag else _plain_scalar(event.value)
            )
            if isinstance(value, int | float) and not abs(value) < 2**63:
                self.document.has_numbers_beyond_json = True
            elif self.undecodable and "\ufffd" in event.value:
                node.report(INVALID_YAML, "this text is not UTF-8", "save the file as UTF-8")
                node.reject()
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            self._refuse(event, "a spec takes no tags", "remove the tag, or quote the text")
        if parent is None:
            pass
        elif key is None:
            parent.children[len(parent.value)] = node
            parent.value.append(node.value)
        elif (first := parent.children.setdefault(key.value, node)) is node:
            parent.value[key.value] = node.value
        else:
            _report_duplicate(first, node)
        return node

    def _anchored(self, alias: Any) -> Node:
        node = self.anchors.get(alias.anchor)
        if node is None or node in self.open:
            help = f"an alias comes after, and outside, its `&{alias.anchor}`"
            self._refuse(alias, f"the alias `*{alias.anchor}` has no value yet", help)
        return node

    def _copy(self, original: Node, key: Any, parent: Node | None, depth: int) -> None:
        self.count += len(original.text) // 64  # or one long text could stand for gigabytes
        copy = self._node(original.source, key, parent, depth)
        for child in original.children.values():
            self._copy(child, child.key, copy, depth + 1)

    def _refuse(self, event: Any, message: str, help: str) -> NoReturn:
        raise self.document.give_up(
            INVALID_YAML.at(Node(self.document, event, None, None).span, message, help)
        )


def _report_duplicate(first: Node, second: Node) -> None:
    second.report(
        DUPLICATE_KEY,
        f"`{second.key.value}` is given twice",
        "merge the two, or remove one",
        at_key=True,
        related=(Related(first.key_span, "first given here"),),
    )
    first.damage()


def _syntax_finding(path: str, text: str, error: Any) -> Finding:
    lines = text.rstrip().split("\n")

    def span(mark: Any) -> Span:
        if mark.line >= len(lines):  # the end of the file
            return Span(path, len(lines), len(lines[-1]) + 1)
        return Span(path, mark.line + 1, mark.column + 1)

    here = span(error.problem_mark)
    start = span(error.context_mark) if error.context_mark else here
    nearby = "\n".join(lines[max(min(start.line, here.line) - 2, 0) : here.line][-20:])
    message = str(error.problem).replace("did not find expected", "expected")
    help = "check the brackets, quotes and indentation; text that holds `: ` or ` #` needs quotes"
    if "\t" in lines[here.line - 1][: here.column]:
        message, help = "a tab indents this line", "indent with spaces: YAML forbids tabs"
    elif wide := re.search("[：，【】“”\u3000\xa0]", re.sub("#.*", "", nearby)):
        help = (
            f"replace the {unicodedata.name(wide[0]).lower()} here or just above with plain ASCII"
        )
    related = [Related(start, str(error.context))] if start.line != here.line else []
    return INVALID_YAML.at(here, message, help, related=related)
