"""Working out every change to one op folder, with nothing written."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from opspec.companions.binary_json import BinaryJson
from opspec.companions.coverage import coverage
from opspec.companions.drift.readme import check_readme
from opspec.companions.drift.spec_cpp import check_spec_against_cpp
from opspec.companions.folder import Companions, read_companions
from opspec.companions.locate import soc_of
from opspec.findings import Finding, Span
from opspec.generation.acceptance import Acceptance
from opspec.generation.companions import BINARY, KINDS, PROTO, Kind, faults, mended
from opspec.generation.creation import absent_files
from opspec.generation.definition import changed_definition, goal_of, new_definition
from opspec.generation.edits import encoded
from opspec.generation.losses import Loss
from opspec.generation.mending import Task
from opspec.generation.workspace import Change, Refusal, Workspace
from opspec.model import snake_case
from opspec.paths import join
from opspec.phrases import listed
from opspec.project.loading import Definition
from opspec.project.sources import candidates, kind_by_suffix
from opspec.rules.companions import PROTO_DEFAULT, PROTO_OPTIONALITY
from opspec.rules.generation import EDIT_BY_HAND, NEEDS_FORCE, REMOVED, SETTLED_BY_SPEC
from opspec.tree import DISK, UnreadableFile

_SEEN_BY_CALLERS = {PROTO_DEFAULT.name, PROTO_OPTIONALITY.name}
_FORCE_HELP = "put it in the spec or move it elsewhere, or pass `--force` to remove it"


class Options(NamedTuple):
    force: bool
    create: Collection[str]  # kinds to create where they are absent


class Plan(NamedTuple):
    changes: list[Change]
    findings: list[Finding]


def plan_folder(definitions: Sequence[Definition], space: Workspace, options: Options) -> Plan:
    findings: list[Finding] = []
    for definition in definitions:
        planner = _Planner(definition, space, options)
        try:
            planner.plan()
        except Refusal as refusal:
            planner.findings.append(refusal.finding)
        except UnreadableFile as error:
            planner.findings.append(error.finding(space.folder))
        findings += (finding._replace(op=definition.op.name) for finding in planner.findings)
    return Plan(space.changes(), findings)


class _Planner:
    def __init__(self, definition: Definition, space: Workspace, options: Options) -> None:
        self._spec, self._cpp = definition.op, definition.cpp
        self._includes = definition.includes
        self._space, self._options = space, options
        self._acceptance = Acceptance(definition, space.config)
        self._off = space.config.generate_off
        self._before = self._cpp or self._spec
        # A spec cannot say that a SoC is under an #if, but the C++ beside it can.
        self._op = replace(self._spec, conditional_socs=self._before.conditional_socs)
        self._may_remove = options.force
        self.findings: list[Finding] = []

    def plan(self) -> None:
        is_new = self._cpp is None and not self._cpp_files()
        if "def" not in self._off:
            self._plan_definition()
        companions = self._companions()
        self._report_unreadable(companions)
        everything = {kind.name for kind in KINDS} - self._off if is_new else set()
        asked = everything.union(self._options.create)
        created = list(absent_files(self._op, self._before, companions, asked, self._space))
        for kind in KINDS:
            for file in kind.files(companions) if kind.name not in self._off else ():
                self._plan_companion(kind, file)
        for path, text in created:
            self._space.plan(path, encoded(text, b"\n"))
        if self._op.targets != self._before.targets and BINARY.name not in self._off:
            for file in BINARY.files(self._companions()):
                self.findings += self._own_keys(file)
        for _, readme in companions.readmes:
            self.findings += self._acceptance.open(check_readme(readme, self._op))

    def _companions(self) -> Companions:
        space = self._space
        return read_companions(space.folder, [self._op], space.config, space.tree)

    def _cpp_files(self) -> list[str]:
        """Those on disk in op_host/, even if opspec.toml excludes them."""
        config = self._space.config._replace(exclude=None)
        paths = candidates(join(self._space.folder, "op_host"), config, DISK, [])
        return [path for path in paths if kind_by_suffix(path) == "cpp"]

    def _plan_definition(self) -> None:
        spec, cpp, space = self._spec, self._cpp, self._space
        if cpp is None:
            path = join(space.folder, "op_host", f"{snake_case(spec.name)}_def.cpp")
            self._require_no_definition(path)
            space.plan(path, new_definition(path, spec, space))
        elif check_spec_against_cpp(goal_of(spec, cpp), cpp):
            data, losses, unused = changed_definition(spec, cpp, self._includes, space)
            space.plan(cpp.span.path, data)
            self._report(losses)
            if unused:
                message = f"{spec.name} no longer uses {listed(f'`{name}`' for name in unused)}"
                help = "delete what nothing uses: outside the class, `generate` removes nothing"
                self.findings.append(EDIT_BY_HAND.at(Span(cpp.span.path), message, help))

    def _require_no_definition(self, path: str) -> None:
        name = self._spec.name
        registers = re.compile(rb"^[^/\n]*?\bOP_ADD\s*\(\s*%s\b" % name.encode(), re.MULTILINE)
        for other in self._cpp_files():
            if registers.search(DISK.read(other)):
                raise Refusal(
                    Span(other),
                    f"{other} registers {name}, but no AI Core definition was read from it",
                    "pass the macros that it needs with `-D`, or take it out of `exclude`",
                )
        if not self._space.is_free(path):
            message = f"{path} exists, but does not define {name}"
            raise Refusal(Span(path), message, "correct `op` in the spec, or move that file away")

    def _report_unreadable(self, companions: Companions) -> None:
        suffixes = tuple(kind.suffix for kind in KINDS if kind.name not in self._off)
        own = (f for f in companions.unreadable if f.span.path.endswith(suffixes))
        for finding in self._acceptance.open(own):
            # A header may be sound C++ that we cannot follow, and must not hold its op up for good.
            is_header = finding.span.path.endswith(PROTO.suffix)
            self.findings.append(_by_hand(finding) if is_header else finding)

    def _plan_companion(self, kind: Kind, file: Any) -> None:
        space, path = self._space, file.source.path
        found = faults(kind, file, self._op, space)
        if not (shown := self._acceptance.open(found)):
            return
        accepted = _rules(found) - _rules(shown)
        earlier = faults(kind, file, self._before, space)
        task = Task(self._op, self._before, (), may_remove=True)
        outcome = mended(kind, file, task, space, accepted)
        beyond_us = _rules(outcome.left)
        if outcome.losses and not self._may_remove:
            # What was amiss before this change, such as a spare kernel, does not hold it up.
            gentle = mended(kind, file, task._replace(may_remove=False), space, accepted)
            if _rules(gentle.left) <= _rules(earlier):
                self.findings += map(_kept, outcome.losses)
                outcome = gentle
        self._report(outcome.losses)
        self.findings += (_by_hand(finding) for finding in shown if finding.rule in beyond_us)
        settled = _rules(shown) & _SEEN_BY_CALLERS - _rules(outcome.left)
        self.findings += (_settled(f) for f in earlier if self._cpp and f.rule in settled)
        if outcome.text is None:
            space.plan(path, None)
        elif outcome.text != file.source.text:
            mark = codecs.BOM_UTF8 if space.tree.head(path, 3) == codecs.BOM_UTF8 else b""
            space.plan(path, mark + encoded(outcome.text, b"\n"))

    def _own_keys(self, file: BinaryJson) -> Iterator[Finding]:
        """`validate` cannot tell which rows such a file serves, so go by those that are new."""
        soc = soc_of(file.source.path) or ""
        target, old = self._op.targets.get(soc), self._before.targets.get(soc)
        if not (file.has_own_keys and target):
            return
        rows, known = target.rows, set(old.rows if old else ())
        missing = coverage(file.entries, target).missing_rows
        if old is None or any(rows[row] not in known for row in missing):
            path = file.source.path
            yield EDIT_BY_HAND.at(
                file.span("op_list", 0, "simplified_key") if old else Span(path),
                f"{path} has its own `simplified_key` strings, so opspec cannot "
                + ("extend it" if old else "tell whether this copy of another SoC's file fits"),
                f"give it an entry for each new row on {soc}, with the key that the op computes",
                soc=soc,
            )

    def _report(self, losses: Sequence[Loss]) -> None:
        for what, span, related in losses:
            if self._options.force:
                help = "if that was a mistake, restore it from version control"
                self.findings.append(REMOVED.at(Span(span.path), f"--force removes {what}", help))
            else:
                message = f"following the spec would remove {what}"
                self.findings.append(NEEDS_FORCE.at(span, message, _FORCE_HELP, related=related))
                self._may_remove = True  # so that all that `--force` would remove is shown


def _rules(findings: Iterable[Finding]) -> set[str]:
    return {finding.rule for finding in findings}


def _kept(loss: Loss) -> Finding:
    message = f"the spec has no place for {loss.what}, but it was kept"
    return EDIT_BY_HAND.at(loss.span, message, _FORCE_HELP, related=loss.related)


def _by_hand(finding: Finding) -> Finding:
    help = finding.help.removeprefix("run `opspec generate`, or ")
    return EDIT_BY_HAND.at(finding.span, finding.message, help, soc=finding.soc)


def _settled(finding: Finding) -> Finding:
    help = "the prototype follows the spec now; if it was right, correct the spec and run again"
    return SETTLED_BY_SPEC.at(finding.span, finding.message, help, related=finding.related)
