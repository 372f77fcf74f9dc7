"""Reading the definitions in one C++ file."""

from collections.abc import Sequence
from dataclasses import replace

from opspec.config import Config
from opspec.cpp import conditionals
from opspec.cpp.advice import advised
from opspec.cpp.builder.build import build, configs_in_force
from opspec.cpp.builder.state import Added
from opspec.cpp.interpreter.lookup import UnresolvedName
from opspec.cpp.preprocess.headers import header_file
from opspec.cpp.program import Program, Registration, has_ops, with_headers
from opspec.cpp.refusal import Refusal
from opspec.cpp.source import SourceFile
from opspec.cpp.unit import Unit
from opspec.findings import Finding, Span, has_errors
from opspec.model import Op, Reading
from opspec.rules.cpp import CPP_LIMIT, IGNORED_CALL, NO_SOC
from opspec.tree import DISK, Tree, UnreadableFile


def read_cpp(
    path: str, config: Config, tree: Tree = DISK, registrations: Sequence[str] = ()
) -> Reading:
    """`registrations` are other files that may hold a REGISTER_OP_AICORE_CONFIG for these ops."""
    try:
        file = SourceFile(path, tree.utf8(path))
    except UnreadableFile as error:
        return Reading(findings=(error.finding(path),))
    except Refusal as refusal:
        return Reading(findings=(refusal.finding(Span(path, 1, 1)),))
    others = [other for other in registrations if other != path]
    try:
        return with_headers(
            file,
            config,
            tree,
            lambda unit: _FileReader(unit, config, tree, others).read(),
            lambda reading: has_errors(f for f in reading.findings if f.rule != CPP_LIMIT.name),
        )
    except Refusal as refusal:
        names = file.arguments_of(b"OP_ADD")
        finding = refusal.finding(Span(path, 1, 1), names[0] if len(names) == 1 else None)
        return Reading(findings=(finding,) if names else ())


class _FileReader:
    def __init__(self, unit: Unit, config: Config, tree: Tree, others: list[str]) -> None:
        self._unit, self._config, self._tree, self._others = unit, config, tree, others
        self._ops: list[Op] = []
        self._findings: list[Finding] = []
        self._cpu_only: list[str] = []
        self._includes = dict(unit.headers)
        self._inactive_registrations = conditionals.inactive_registrations(unit)

    def read(self) -> Reading:
        unit, names = self._unit, []
        if has_ops(unit):
            program = Program(unit)
            names = [registration.op for registration in program.ops]
            for registration in program.ops:
                self._findings += [
                    finding._replace(op=finding.op or registration.op)
                    for finding in self._attempt(program, registration)
                ]
            self._findings += self._hidden_code()
        if unit.conditionals:
            self._findings += conditionals.unregistered_warnings(unit, names)
        findings = tuple(dict.fromkeys(self._findings))
        return Reading(tuple(self._ops), findings, tuple(self._cpu_only), tuple(self._includes))

    def _hidden_code(self) -> list[Finding]:
        message = "g++ takes this line as part of the comment above, whose last byte is `\\`"
        help = "save the file as UTF-8, or end the comment with a full stop"
        # Only a warning, since the definition may not need the line.
        found = [IGNORED_CALL.at(span, message, help) for span in self._unit.hidden_lines]
        return [finding._replace(severity="warning") for finding in found]

    def _attempt(self, program: Program, registration: Registration) -> list[Finding]:
        try:
            return self._read_op(program, registration)
        except Refusal as refusal:
            finding = refusal.finding(program.span(registration.node))
            if isinstance(refusal, UnresolvedName):
                finding = advised(finding, refusal, self._unit)
            return [finding]

    def _read_op(self, program: Program, registration: Registration) -> list[Finding]:
        m = program.machine
        definition, class_node = program.construct(registration)
        name, span = definition.name, program.span(class_node.parts[0])
        registered = self._registered_elsewhere(name) + program.registered(name)
        configs = configs_in_force(definition, registered)
        touching = conditionals.touching(m) if self._unit.conditionals else []
        for conditional in touching:
            for doubt in conditional.doubts:
                raise doubt
        unread = conditionals.unread(touching)
        warnings = list(conditionals.active_warnings(configs.values()))
        warned = {warning.soc for warning in warnings}
        indirect = list(conditionals.indirect_warnings(m, touching, configs)) if touching else []
        always = configs.keys() - warned - {warning.soc for warning in indirect}
        inactive = [each for each in self._inactive_registrations if each.op == name]
        for warning in (*conditionals.inactive_warnings(m, unread), *inactive, *indirect):
            if warning.soc not in warned:
                warnings.append(warning)
                warned.add(warning.soc)
        if not configs:
            if definition.cpus:
                self._cpu_only.append(name)
            elif not warnings:
                help = 'add `this->AICore().AddConfig("ascend910b");` with its SoC'
                warnings.append(NO_SOC.at(span, f"{name} adds no SoC, so it is in no table", help))
            return warnings
        op, findings = build(definition, registered, registration.op, span)
        if op and (warnings or unread):
            op = replace(
                op,
                conditional_socs=frozenset(filter(None, warned - always)),
                uncarried=(*op.uncarried, *conditionals.as_uncarried(unread)),
            )
        self._ops += [op] if op else []
        return [finding._replace(op=name) for finding in findings + warnings]

    def _registered_elsewhere(self, name: str) -> list[Added]:
        added: list[Added] = []
        for path in self._others:
            file = header_file(path, self._tree)
            if path in self._unit.headers or name not in file.words:
                continue

            def attempt(unit: Unit) -> list[Added]:
                found = Program(unit).registered(name)
                self._inactive_registrations += conditionals.inactive_registrations(unit)
                if found:
                    self._includes |= {unit.main.path: None} | unit.headers
                return found

            added += with_headers(file, self._config, self._tree, attempt, lambda _: False)
        return added
