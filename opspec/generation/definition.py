"""Making the C++ definition agree with the spec: in place if that works, or else rewritten."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from opspec.companions.drift.spec_cpp import check_spec_against_cpp
from opspec.cpp.layout import Layout, read_layout
from opspec.cpp.read import read_cpp
from opspec.emit.cpp import cpp_text
from opspec.generation import config_edits
from opspec.generation.config_edits import NotInPlace
from opspec.generation.demands import demands, named_tensors
from opspec.generation.edits import Edit, applied, encoded
from opspec.generation.list_edits import Approach, list_edits
from opspec.generation.losses import MOVE_IT, Loss, model_losses, text_losses
from opspec.generation.rewrite import list_constants, rewritten, unused_constants
from opspec.generation.syntax import Syntax
from opspec.generation.workspace import Refusal, Workspace
from opspec.model import Op, Target
from opspec.tree import Tree

_BY_HAND = "make this change by hand; `opspec validate` lists what differs"


class _File(NamedTuple):
    path: str
    op_name: str
    space: Workspace
    includes: Sequence[str] = ()  # among them, any file that registers a SoC for the op


class _Draft:
    """One version of a file, and what the reader makes of it."""

    def __init__(self, file: _File, data: bytes) -> None:
        self.file, self.data = file, data
        self._tree = Tree({file.path: data})
        self.reading = read_cpp(file.path, file.space.config, self._tree, file.includes)
        self.op = next((op for op in self.reading.ops if op.name == file.op_name), None)

    @cached_property
    def syntax(self) -> Syntax:
        return Syntax(self.data)

    @cached_property
    def layout(self) -> Layout:
        return read_layout(self.file.path, self.file.op_name, self.file.space.config, self._tree)

    def edited(self, edits: Iterable[Edit]) -> "_Draft":
        data = applied(self.data, edits)
        return self if data == self.data else _Draft(self.file, data)

    @property
    def others(self) -> list[Op]:
        return [op for op in self.reading.ops if op is not self.op]

    def model(self) -> Op:
        if self.op is None:
            raise NotInPlace
        return self.op


def new_definition(path: str, spec: Op, space: Workspace) -> bytes:
    data = encoded(cpp_text(spec, space.config.license_header))
    return _verified(_Draft(_File(path, spec.name, space), data), spec.without_spec_parts()).data


class Changed(NamedTuple):
    data: bytes
    losses: list[Loss]
    unused: list[str]  # constants outside the class that it no longer needs


def changed_definition(spec: Op, cpp: Op, includes: Sequence[str], space: Workspace) -> Changed:
    path = cpp.span.path
    original = _Draft(_File(path, spec.name, space, includes), space.tree_for(path).read(path))
    goal = goal_of(spec, cpp)
    if original.op is None:
        raise Refusal(cpp.span, f"{spec.name} is not defined in this file alone", _BY_HAND)
    drafts = (d for d in _in_place(original, goal) if d.op == goal and d.others == original.others)
    draft = next(drafts, None) or _verified(_rewritten(original, goal), goal)
    unsaid = list(_unsaid(original.op, draft.model()))
    losses = [*model_losses(cpp, goal), *unsaid]
    reported = {(loss.span.path, loss.span.line) for loss in unsaid}  # an #if shows up in both
    for loss in text_losses(path, original.data, draft.data):
        if loss.related or (path, loss.span.line) not in reported:
            losses.append(loss)
    unused = unused_constants(draft.syntax) - unused_constants(original.syntax)
    return Changed(draft.data, losses, sorted(unused))


def goal_of(spec: Op, cpp: Op) -> Op:
    """Callbacks stay even if the spec does not name them."""
    return replace(spec.without_spec_parts(), callbacks={**cpp.callbacks, **spec.callbacks})


def _in_place(draft: _Draft, goal: Op) -> Iterator[_Draft]:
    """The everyday edits, smallest first. Some of these drafts will not give the goal."""
    if not _differs_only_in_lists_and_socs(draft.model(), goal):
        return
    try:
        draft = draft.edited(config_edits.twin_lines(draft.data, draft.layout, draft.model(), goal))
        draft.model()
        draft = draft.edited(config_edits.removed_lines(draft.data, draft.layout, goal))
        draft.model()
    except NotInPlace:
        return
    for unfold, approach in product((False, True), Approach):
        with suppress(NotInPlace):
            yield _with_new_socs(_with_lists(draft, goal, approach, unfold), goal)


def _differs_only_in_lists_and_socs(old: Op, new: Op) -> bool:
    def outline(target: Target) -> object:
        tensors = [
            replace(
                t, dtypes=(), formats=(), unknown_formats=None, bin_dtypes=None, bin_formats=None
            )
            for t in target.tensors
        ]
        return list(named_tensors(target)), tensors, target.settings

    shared = old.targets.keys() & new.targets.keys()
    return replace(old, targets=new.targets) == new and all(
        outline(old.targets[soc]) == outline(new.targets[soc]) for soc in shared
    )


def _with_lists(draft: _Draft, goal: Op, approach: Approach, unfold: bool) -> _Draft:
    old = draft.model().targets
    if all(target == goal.targets.get(soc, target) for soc, target in old.items()):
        return draft
    wanted = [
        demand
        for soc, target in old.items()
        for demand in demands(
            target, goal.targets.get(soc, target), draft.layout.lists, draft.syntax, unfold
        )
    ]
    if unfold and not any(demand.unfolds for demand in wanted):
        raise NotInPlace
    edits, unmet = list_edits(wanted, draft.syntax, approach)
    return draft.edited(edits + config_edits.own_ports(draft.syntax, draft.layout, goal, unmet))


def _with_new_socs(draft: _Draft, goal: Op) -> _Draft:
    """Each SoC takes a config that the constructor has, or none, or else gets a new one."""
    op_level = Target("", (), (), {})
    for soc in [soc for soc in goal.targets if soc not in draft.model().targets]:
        for config in (None, *config_edits.local_configs(draft.syntax, draft.layout)):
            trial = draft.edited([config_edits.last_line(draft.syntax, draft.layout, soc, config)])
            target = trial.op.targets.get(soc) if trial.op else None
            if target and config is None:
                op_level = target
            if target == goal.targets[soc]:
                draft = trial
                break
    rest = {soc: t for soc, t in goal.targets.items() if soc not in draft.model().targets}
    lacking = replace(goal, targets=rest)
    return draft.edited(config_edits.new_configs(draft.syntax, draft.layout, lacking, op_level))


def _rewritten(draft: _Draft, goal: Op) -> _Draft:
    body, syntax = draft.layout.constructor_body, draft.syntax
    if body is None:
        message = f"the constructor of {goal.name} comes from a header or a macro"
        raise Refusal(draft.model().span, message, _BY_HAND)
    # The old body may have reached a constant by a longer name, so be ready to do without.
    for constants in (list_constants(syntax, body), {}):
        result = draft.edited(rewritten(syntax, body, draft.layout.class_range, goal, constants))
        if result.op == goal or not constants:
            break
    return result


def _verified(draft: _Draft, goal: Op) -> _Draft:
    if draft.op == goal:
        return draft
    faults = check_spec_against_cpp(goal, draft.op) if draft.op else draft.reading.findings
    reason = next((finding.message for finding in faults), "it has no AI Core config")
    message = f"the C++ for {goal.name} would not read back as the spec: {reason}"
    raise Refusal(goal.span, message, "an OpDef cannot say this, so change the spec there")


def _unsaid(old: Op, new: Op) -> Iterator[Loss]:
    """What the old file said beyond the model, and the new one does not."""
    remaining = Counter(label for _, label in new.uncarried)
    for span, label in old.uncarried:
        if not remaining[label]:
            yield Loss(label, span, MOVE_IT)
        remaining -= Counter([label])
    for soc in sorted(old.conditional_socs & new.targets.keys() - old.targets.keys()):
        yield Loss(f"the #if condition on {soc}", old.span, "pass the `-D` that turns it on")
