"""The baseline: findings that a project has accepted for now, so that only new ones fail."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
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
_ENTRY_OR_LINE = re.compile(r'"rule"(?=\s*:)|\n')


class _Entry(NamedTuple):
    identity: Identity
    span: Span


class Baseline:
    """Each entry accepts one finding, so a second one just like it is still reported."""

    def __init__(self, path: str) -> None:
        """A file that is not there is an empty baseline."""
        self.path = path
        self._root = os.path.dirname(os.path.abspath(path))
        self._entries = self._read() if os.path.lexists(path) else []
        self._unmatched = Counter(entry.identity.fault for entry in self._entries)
        self._accepted: list[Identity] = []

    def sift(self, findings: Iterable[Finding], accept_all: bool) -> list[Finding]:
        """The findings that no entry stands for. `accept_all` enters them, but for the notes."""
        new = []
        for finding in findings:
            key = identity(finding, self._root)
            if self._unmatched[key.fault]:
                self._unmatched[key.fault] -= 1
                self._accepted.append(key)
            elif accept_all and finding.severity != "note":
                self._accepted.append(key)
            else:
                new.append(finding)
        return new

    def stale(self, scope: Scope) -> Iterator[Finding]:
        for key, span in self._left_over():
            if self._is_judged(key, scope):
                yield STALE_BASELINE_ENTRY.at(
                    span,
                    f"{key.path} no longer has this `{key.rule}` finding",
                    "drop the entry with `opspec validate --prune-baseline`",
                    op=key.op or None,
                    soc=key.soc or None,
                )

    def save(self, scope: Scope) -> None:
        """Write what this run accepted, and every entry that it could not judge."""
        beyond = (key for key, _ in self._left_over() if not self._is_judged(key, scope))
        keys = sorted([*self._accepted, *beyond])
        lines = ",".join(f"\n    {json.dumps(_to_json(key), ensure_ascii=False)}" for key in keys)
        text = f'{{\n  "{_VERSION_KEY}": {_VERSION},\n  "findings": [{lines}\n  ]\n}}\n'
        write_files({self.path: text.encode(errors="backslashreplace")})

    def _left_over(self) -> Iterator[_Entry]:
        remaining = self._unmatched.copy()
        for entry in reversed(self._entries):
            if remaining[entry.identity.fault]:
                remaining[entry.identity.fault] -= 1
                yield entry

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
                f"entry {keys.index(None) + 1} needs text for path, rule and message, "
                "and takes no other field but op, soc and related"
            )
        spans = _rule_keys(self.path, text)
        return [_Entry(key, next(spans, Span(self.path))) for key in keys if key]

    def _not_a_baseline(self, cause: str) -> UsageError:
        return UsageError(
            f"{self.path} is not an opspec baseline: {cause}",
            "name another file; or if it was one, mend it, or delete it and run "
            "`opspec validate --write-baseline`",
        )


def _to_json(key: Identity) -> dict[str, object]:
    return {name: value for name, value in key._asdict().items() if value}


def _from_json(entry: Any) -> Identity | None:
    try:
        key = Identity(**{"op": "", "soc": "", "related": [], **entry})
    except TypeError:
        return None
    related: object = key.related
    if isinstance(related, list) and all(isinstance(text, str) for text in (*key.fault, *related)):
        return key._replace(related=tuple(related))
    return None


def _rule_keys(path: str, text: str) -> Iterator[Span]:
    """Where each entry is, however the file has been formatted since."""
    line, line_start = 1, 0
    for found in _ENTRY_OR_LINE.finditer(text):
        if found[0] == "\n":
            line, line_start = line + 1, found.end()
        else:
            yield Span(path, line, found.start() - line_start + 1, len(found[0]))
