"""Working out every change to one op folder, with nothing written."""

import codecs
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from opspec.companions.drift.readme import check_readme
from opspec.companions.drift.spec_cpp import check_spec_against_cpp
from opspec.companions.folder import Companions
from opspec.companions.locate import is_named_after
from opspec.companions.source import read_source
from opspec.findings import Finding, Rule, Span
from opspec.generation.binary_edits import unextended
from opspec.generation.companions import BINARY, KINDS, PROTO, Kind, faults, mended
from opspec.generation.creation import absent_files
from opspec.generation.definition import changed_definition, goal_of, new_definition
from opspec.generation.edits import encoded
from opspec.generation.losses import Loss
from opspec.generation.mending import Task
from opspec.generation.survey import Survey
from opspec.generation.workspace import Change, Refusal, Workspace
from opspec.model import snake_case
from opspec.paths import join
from opspec.phrases import listed
from opspec.project.loading import Definition
from opspec.rules.companions import PROTO_DEFAULT, PROTO_OPTIONALITY
from opspec.rules.generation import EDIT_BY_HAND, NEEDS_FORCE, REMOVED, SETTLED_BY_SPEC
from opspec.tree import DISK, UnreadableFile

_SEEN_BY_CALLERS = {PROTO_DEFAULT.name, PROTO_OPTIONALITY.name}


class Options(NamedTuple):
    force: bool
    create: Collection[str]  # kinds to create where they are absent


class Plan(NamedTuple):
    changes: list[Change]
    findings: list[Finding]


def plan_folder(definitions: Sequence[Definition], space: Workspace, options: Options) -> Plan:
    survey = Survey(definitions, space.config)
    findings: list[Finding] = []
    for definition in definitions:
        planner = _Planner(definition, survey, space, options)
        try:
            planner.plan()
        except Refusal as refusal:
            planner.findings.append(refusal.finding)
        except UnreadableFile as error:
            planner.findings.append(error.finding(space.folder))
        findings += (finding._replace(op=definition.op.name) for finding in planner.findings)
    return Plan(space.changes(), findings)


class _Planner:
    def __init__(
        self, definition: Definition, survey: Survey, space: Workspace, options: Options
    ) -> None:
        self._spec, self._cpp = definition.op, definition.cpp
        self._includes = definition.includes
        self._survey, self._space, self._options = survey, space, options
        self._off = space.config.generate_off
        self._before = self._cpp or self._spec
        # A spec cannot say that a SoC is under an #if, but the C++ beside it can.
        self._op = replace(self._spec, conditional_socs=self._before.conditional_socs)
        self._may_remove = options.force
        self.findings: list[Finding] = []

    def plan(self) -> None:
        if "def" not in self._off:
            self._plan_definition()
        companions = self._survey.companions(self._op.name)
        self._report_unreadable(companions)
        kinds = [kind for kind in KINDS if kind.name not in self._off]
        for kind in kinds:
            for file in kind.files(companions):
                self._plan_companion(kind, file)

        is_new = self._cpp is None and not self._survey.cpp_files
        asked = {kind.name for kind in kinds if is_new}.union(self._options.create)
        created = dict(absent_files(self._op, self._before, companions, asked, self._space))
        for path, text in created.items():
            self._space.plan(path, encoded(text))

        if BINARY in kinds and self._op.targets != self._before.targets:
            paths = [*(file.source.path for file in BINARY.files(companions)), *created]
            for path in (path for path in paths if path.endswith(BINARY.suffix)):
                if file := self._as_planned(BINARY, path):
                    self.findings += unextended(file, self._op, self._before)
        for _, readme in companions.readmes:
            self.findings += self._unaccepted(check_readme(readme, self._op))

    def _unaccepted(self, findings: Iterable[Finding]) -> list[Finding]:
        return self._survey.unaccepted(findings, self._op.name)

    def _as_planned(self, kind: Kind, path: str) -> Any:
        """None for a file that is to be deleted."""
        tree = self._space.tree_for(path)
        return kind.parse(read_source(path, tree)) if tree.is_file(path) else None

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
            if unused and (self._options.force or not losses):
                message = f"{spec.name} no longer uses {listed(f'`{name}`' for name in unused)}"
                help = "delete what nothing uses: outside the class, `generate` removes nothing"
                self.findings.append(EDIT_BY_HAND.at(Span(cpp.span.path), message, help))

    def _require_no_definition(self, path: str) -> None:
        name, registered = self._spec.name, self._survey.registered
        if other := registered.get(name):
            raise Refusal(
                Span(other),
                f"{other} registers {name}, but no AI Core definition was read from it",
                "pass the macros that it needs with `-D`, or take it out of `exclude`",
            )
        stem = os.path.splitext(self._spec.span.path)[0]
        for old in registered.keys() - self._survey.spec_names:
            if is_named_after(stem, old):
                raise Refusal(
                    self._spec.span,
                    f"this spec is of {name}, but is named after {old} of {registered[old]}",
                    "correct `op`, or rename the op in the C++ by hand; "
                    f"for a second op in this folder, name its spec {snake_case(name)}.yaml",
                )
        if not self._space.is_free(path):
            message = f"{path} exists, but does not define {name}"
            raise Refusal(Span(path), message, "correct `op` in the spec, or move that file away")

    def _report_unreadable(self, companions: Companions) -> None:
        suffixes = tuple(kind.suffix for kind in KINDS if kind.name not in self._off)
        own = (f for f in companions.unreadable if f.span.path.endswith(suffixes))
        for finding in self._unaccepted(own):
            # A header may be sound C++ that we cannot follow, and must not hold its op up for good.
            is_header = finding.span.path.endswith(PROTO.suffix)
            self.findings.append(_by_hand(finding) if is_header else finding)

    def _plan_companion(self, kind: Kind, file: Any) -> None:
        space, config, path = self._space, self._space.config, file.source.path
        if space.is_planned(path) and not (file := self._as_planned(kind, path)):
            return
        found = faults(kind, file, self._op, config)
        if not (shown := self._unaccepted(found)):
            return
        accepted = _rules(found) - _rules(shown)
        earlier = faults(kind, file, self._before, config)
        task = Task(self._op, self._before, (), may_remove=True)
        outcome = mended(kind, file, task, config, accepted)
        beyond_us = _rules(outcome.left)
        if outcome.losses and not self._may_remove:
            # What was amiss before this change, such as a spare kernel, does not hold it up.
            gentle = mended(kind, file, task._replace(may_remove=False), config, accepted)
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
            mark = codecs.BOM_UTF8 if DISK.head(path, 3) == codecs.BOM_UTF8 else b""
            space.plan(path, mark + encoded(outcome.text))

    def _report(self, losses: Sequence[Loss]) -> None:
        for loss in losses:
            if self._options.force:
                help = "if that was a mistake, restore it from version control"
                self.findings.append(
                    REMOVED.at(
                        loss.span, f"--force removes {loss.what}", help, related=loss.related
                    )
                )
            else:
                message = f"following the spec would remove {loss.what}"
                self.findings.append(_unforced(NEEDS_FORCE, message, loss))
                self._may_remove = True  # so that all that `--force` would remove is shown


def _rules(findings: Iterable[Finding]) -> set[str]:
    return {finding.rule for finding in findings}


def _unforced(rule: Rule, message: str, loss: Loss) -> Finding:
    help = f"pass `--force` to remove it; to keep it, {loss.instead}"
    return rule.at(loss.span, message, help, related=loss.related)


def _kept(loss: Loss) -> Finding:
    return _unforced(EDIT_BY_HAND, f"the spec has no place for {loss.what}, but it was kept", loss)


def _by_hand(finding: Finding) -> Finding:
    help = finding.help.removeprefix("run `opspec generate`, or ")
    return EDIT_BY_HAND.at(finding.span, finding.message, help, soc=finding.soc)


def _settled(finding: Finding) -> Finding:
    help = "the prototype follows the spec now; if it was right, correct the spec and run again"
    return SETTLED_BY_SPEC.at(finding.span, finding.message, help, related=finding.related)
