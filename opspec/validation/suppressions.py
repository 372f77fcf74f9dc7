"""Comments that silence a finding: `opspec: ignore[RULE, ...]`, at its line or just above."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from opspec.findings import Finding, Span, in_reading_order
from opspec.phrases import closest
from opspec.rules import all_rules
from opspec.rules.adoption import INVALID_SUPPRESSION, UNUSED_SUPPRESSION
from opspec.tree import DISK, UnreadableFile
from opspec.validation.scope import Scope

_COMMENT_STARTS = {
    **dict.fromkeys((".yaml", ".yml", ".txt", ".cmake"), ("#",)),
    ".ini": ("#", ";"),
    ".md": ("<!--",),
    ".json": (),
}
_CPP_COMMENT_STARTS = ("//", "/*")
# Wider than the one right form, so that a near miss is reported and not passed over.
_DIRECTIVE = re.compile(r"(?i:opspec)(?: ?[-:：][ \t]*| (?=[A-Za-z]+\[))([A-Za-z]+)")
_WELL_FORMED = re.compile(r"opspec:[ \t]*ignore[ \t]*\[([\w \t,-]*)\]")
_RULE_NAME = re.compile(r"[\w-]+")
_OTHER_TOOLS_WORDS = ("disable", "noqa", "nolint", "suppress")
_LONGEST_LINE = 10_000


class _Suppression(NamedTuple):
    rule: str
    span: Span  # of the rule's name
    line: int  # that it applies to


def without_suppressed(
    findings: Iterable[Finding], files: Iterable[str], scope: Scope
) -> tuple[list[Finding], int]:
    """What no comment silences, with the faults of the comments in `files`; and how many went."""
    comments = _Comments()
    found = in_reading_order(findings)
    kept = [finding for finding in found if not comments.silence(finding)]
    return [*kept, *comments.faults(files, scope)], len(found) - len(kept)


class _Comments:
    """The comments of some files, read as they are needed."""

    def __init__(self) -> None:
        self._by_file: dict[str, dict[str, dict[int, list[_Suppression]]]] = {}
        self._invalid: dict[str, list[Finding]] = {}
        self._used: set[_Suppression] = set()

    def silence(self, finding: Finding) -> bool:
        """Whether a comment at the finding, or at a place that it relates to, names its rule."""
        matches: list[_Suppression] = []
        for span in (finding.span, *(related.span for related in finding.related)):
            by_line = self._of(span.path).get(finding.rule, {})
            for line in [span.line] if span.line else by_line:
                matches += by_line.get(line, ())
        self._used.update(matches)
        return bool(matches)

    def faults(self, files: Iterable[str], scope: Scope) -> Iterator[Finding]:
        for path in files:
            for rule, by_line in self._of(path).items():
                for comments in by_line.values() if scope.could_find(rule, path) else ():
                    yield from (_unused(each) for each in comments if each not in self._used)
            yield from self._invalid[os.path.abspath(path)]

    def _of(self, path: str) -> dict[str, dict[int, list[_Suppression]]]:
        if (key := os.path.abspath(path)) not in self._by_file:
            by_rule = self._by_file[key] = {}
            invalid = self._invalid[key] = []
            for found in _read(path):
                if isinstance(found, Finding):
                    invalid.append(found)
                else:
                    by_rule.setdefault(found.rule, {}).setdefault(found.line, []).append(found)
        return self._by_file[key]


def _read(path: str) -> Iterator[_Suppression | Finding]:
    starts = _COMMENT_STARTS.get(os.path.splitext(path)[1].lower(), _CPP_COMMENT_STARTS)
    try:
        text = DISK.text(path) if starts else ""
    except UnreadableFile:
        return  # whoever checks the file reports that
    if not _DIRECTIVE.search(text):
        return
    lines = text.split("\n")
    code_line = len(lines)
    for number in range(len(lines), 0, -1):
        line = lines[number - 1][:_LONGEST_LINE]
        if line.strip() and not line.lstrip().startswith(starts):
            code_line = number
        if directive := _directive_in(line, starts):
            yield from _parse(directive, Span(path, number), code_line)


def _directive_in(line: str, starts: Sequence[str]) -> re.Match[str] | None:
    for found in _DIRECTIVE.finditer(line):
        before, word = line[: found.start()], found[1].lower()
        in_comment = before.rstrip().endswith(tuple(starts)) and before.count('"') % 2 == 0
        if in_comment and (word in _OTHER_TOOLS_WORDS or closest(word, ["ignore"])):
            return found
    return None


def _parse(directive: re.Match[str], at: Span, code_line: int) -> Iterator[_Suppression | Finding]:
    line = directive.string
    form = _WELL_FORMED.match(line, directive.start())
    names = list(_RULE_NAME.finditer(line, *form.span(1))) if form else []
    if not names:
        yield INVALID_SUPPRESSION.at(
            _span(at, directive),
            "this suppression comment silences nothing",
            "write `opspec: ignore[RULE]`, with the name of each rule in the brackets",
        )
    for name in names:
        if name[0] in (rules := _silenceable_rules()):
            yield _Suppression(name[0], _span(at, name), code_line)
            continue
        likely = None if name[0] in all_rules() else closest(name[0], rules)
        yield INVALID_SUPPRESSION.at(
            _span(at, name),
            f"`{name[0]}` is not a rule that a comment can silence",
            f"did you mean `{likely}`?" if likely else "name a rule as `opspec validate` prints it",
            replacement=likely,
        )


@cache
def _silenceable_rules() -> set[str]:
    """Not those of `diff`, since a comment would outlive the one change that it excuses."""
    from opspec.rules import adoption, changes

    others = [*vars(adoption).values(), *vars(changes).values()]
    return {name for name, rule in all_rules().items() if rule not in others}


def _span(line: Span, found: re.Match[str]) -> Span:
    return line._replace(column=found.start() + 1, length=len(found[0]))


def _unused(comment: _Suppression) -> Finding:
    return UNUSED_SUPPRESSION.at(
        comment.span,
        f"there is no `{comment.rule}` finding here to silence",
        "remove the comment, or move it to the line of the finding or just above",
    )
