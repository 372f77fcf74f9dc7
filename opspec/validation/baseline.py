"""The baseline: findings that a project has accepted for now, so that only new ones fail."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from opspec.errors import UsageError
from opspec.findings import Finding, Span
from opspec.report.identity import Identity, identity
from opspec.rules.adoption import STALE_BASELINE_ENTRY
from opspec.tree import DISK, UnreadableFile
from opspec.validation.scope import Scope
from opspec.writing import write_files

_VERSION = 1
_VERSION_KEY = "opspec-baseline"
_BLANK_ENTRY: dict[str, Any] = {"op": "", "soc": "", "about": [], "related": []}
_ENTRY_OR_LINE = re.compile(r'"rule"(?=\s*:)|\n')

_Match = Callable[[Identity, Identity], bool]  # of a finding, and of an entry


class _Entry(NamedTuple):
    identity: Identity
    span: Span


class Baseline:
    """Each entry accepts one finding, so a second one just like it is still reported."""

    def __init__(self, path: str) -> None:
        """A file that is not there is an empty baseline."""
        self.path = path
        self._root = os.path.dirname(os.path.abspath(path))
        self._unmatched: dict[tuple[str, ...], list[_Entry]] = {}  # by path, rule and op
        for entry in self._read() if os.path.lexists(path) else ():
            self._unmatched.setdefault(entry.identity[:3], []).append(entry)
        self._kept: list[Identity] = []
        self._partly_mended: list[_Entry] = []

    def sift(self, findings: Iterable[Finding], accept_all: bool) -> list[Finding]:
        """The findings that no entry stands for. `accept_all` enters them, but for the notes."""
        new = [(finding, identity(finding, self._root)) for finding in findings]
        # Equal ones first, so that no finding takes the entry of another.
        for matches in (_is_same, _is_part):
            new = [(finding, key) for finding, key in new if not self._accept(key, matches)]
        if accept_all:
            self._kept += (key for finding, key in new if finding.severity != "note")
            return [finding for finding, _ in new if finding.severity == "note"]
        # An entry is not stale because its finding has grown: the new part may yet be mended.
        grown = (self._take(key, _overlaps) for _, key in new)
        self._kept += (entry.identity for entry in grown if entry)
        return [finding for finding, _ in new]

    def stale(self, scope: Scope) -> Iterator[Finding]:
        for entry in self._left_over():
            if self._is_judged(entry.identity, scope):
                yield _stale(entry, "no longer has this", "drop")
        for entry in self._partly_mended:
            yield _stale(entry, "now has only part of this", "narrow")._replace(severity="note")

    def save(self, scope: Scope) -> None:
        """Write what this run accepted, and every entry that it could not judge."""
        beyond = (key for key, _ in self._left_over() if not self._is_judged(key, scope))
        keys = sorted([*self._kept, *beyond])
        lines = ",".join(f"\n    {json.dumps(_to_json(key), ensure_ascii=False)}" for key in keys)
        text = f'{{\n  "{_VERSION_KEY}": {_VERSION},\n  "findings": [{lines}\n  ]\n}}\n'
        write_files({self.path: text.encode(errors="backslashreplace")})

    def _accept(self, found: Identity, matches: _Match) -> bool:
        if not (entry := self._take(found, matches)):
            return False
        self._kept.append(found)
        if found.about != entry.identity.about:
            self._partly_mended.append(entry)
        return True

    def _take(self, found: Identity, matches: _Match) -> _Entry | None:
        entries = self._unmatched.get(found[:3], [])
        for position, entry in enumerate(entries):
            if matches(found, entry.identity):
                return entries.pop(position)
        return None

    def _left_over(self) -> Iterator[_Entry]:
        return chain.from_iterable(self._unmatched.values())

    def _is_judged(self, key: Identity, scope: Scope) -> bool:
        path, *related = (os.path.join(self._root, name) for name in (key.path, *key.related))
        if key.op and key.op not in scope.ops and not scope.holds(path):
            return False  # another op's part of a file that ops share
        if any(map(scope.is_unread, (path, *related))):
            return False
        return all(map(scope.covers, (path, *related)))

    def _read(self) -> list[_Entry]:
        try:
            text = DISK.text(self.path)
            data = json.loads(text)
            if (version := data[_VERSION_KEY]) > _VERSION:
                raise UsageError(
                    f"{self.path} is a baseline of version {version}, "
                    f"and this opspec reads version {_VERSION}",
                    "upgrade opspec",
                )
            keys = [_from_json(entry) for entry in data["findings"]]
        except UnreadableFile as error:
            raise UsageError(error.message, error.help) from None
        except json.JSONDecodeError as error:
            raise self._not_a_baseline(f"{error.msg} at line {error.lineno}") from None
        except (KeyError, TypeError, ValueError, RecursionError):
            raise self._not_a_baseline(
                f"it needs a `{_VERSION_KEY}` number and `findings`"
            ) from None
        if None in keys:
            raise self._not_a_baseline(
                f"entry {keys.index(None) + 1} needs text for path and rule, "
                "and takes no other field but op, soc and the lists about and related"
            )
        spans = _rule_keys(self.path, text)
        return [_Entry(key, next(spans, Span(self.path))) for key in keys if key]

    def _not_a_baseline(self, cause: str) -> UsageError:
        return UsageError(
            f"{self.path} is not an opspec baseline: {cause}",
            "name another file; or if it was one, mend it, or delete it and run "
            "`opspec validate --write-baseline`",
        )


def _is_same(found: Identity, entered: Identity) -> bool:
    return found.soc == entered.soc and found.about == entered.about


def _is_part(found: Identity, entered: Identity) -> bool:
    """Whether a finding is what is left of an entry, after some rows, names or SoCs were mended."""
    if entered.soc not in ("", found.soc):
        return False
    return set(found.about) <= set(entered.about) if found.about else not entered.about


def _overlaps(found: Identity, entered: Identity) -> bool:
    return not set(found.about).isdisjoint(entered.about)


def _stale(entry: _Entry, state: str, remedy: str) -> Finding:
    key = entry.identity
    return STALE_BASELINE_ENTRY.at(
        entry.span,
        f"{key.path} {state} `{key.rule}` finding",
        f"{remedy} the entry with `opspec validate --prune-baseline`",
        op=key.op or None,
        soc=key.soc or None,
    )


def _to_json(key: Identity) -> dict[str, object]:
    return {name: value for name, value in key._asdict().items() if value}


def _from_json(entry: Any) -> Identity | None:
    try:
        *texts, about, related = Identity(**{**_BLANK_ENTRY, **entry})
    except TypeError:
        return None
    if not _are_texts(texts) or not _are_texts(about) or not _are_texts(related):
        return None
    return Identity._make([*texts, tuple(sorted(about)), tuple(related)])


def _are_texts(values: object) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


def _rule_keys(path: str, text: str) -> Iterator[Span]:
    """Where each entry is, however the file has been formatted since."""
    line, line_start = 1, 0
    for found in _ENTRY_OR_LINE.finditer(text):
        if found[0] == "\n":
            line, line_start = line + 1, found.end()
        else:
            yield Span(path, line, found.start() - line_start + 1, len(found[0]))
