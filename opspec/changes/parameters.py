"""Changes to an op's inputs, outputs and attributes on one SoC."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opspec.changes.sides import Variant
from opspec.companions.drift.wording import sequence, value_text
from opspec.findings import Finding, Rule
from opspec.model import Attr, AttrValue, Tensor
from opspec.rules import changes as rules

Parameter = Tensor | Attr
_TENSOR_SETTINGS = ("contiguous", "value_depend", "depend_scope", "shape_depends_on_compute", "to")


def match(old: Sequence[Parameter], new: Sequence[Parameter]) -> dict[int, int]:
    """Old position to new: by name, or in place where neither side has the other's name."""
    positions: dict[str, list[int]] = {}
    for index in reversed(range(len(new))):
        positions.setdefault(new[index].name, []).append(index)
    old_names = {parameter.name for parameter in old}
    pairs = {}
    for index, parameter in enumerate(old):
        if positions.get(parameter.name):
            pairs[index] = positions[parameter.name].pop()
        elif (
            index < len(new) and new[index].name not in old_names and _alike(parameter, new[index])
        ):
            pairs[index] = index
    return pairs


def _alike(was: Parameter, now: Parameter) -> bool:
    """An attribute with another name and another type is another attribute."""
    return not (isinstance(was, Attr) and isinstance(now, Attr)) or was.type == now.type


def parameter_changes(old: Variant, new: Variant) -> Iterator[Finding]:
    yield from _Group("input", old, new).changes(old.target.inputs, new.target.inputs)
    yield from _Group("output", old, new).changes(old.target.outputs, new.target.outputs)
    yield from _Group("attribute", old, new).changes(old.op.attrs, new.op.attrs)


class _Group(NamedTuple):
    kind: str
    old: Variant
    new: Variant

    def changes(self, old: Sequence[Parameter], new: Sequence[Parameter]) -> Iterator[Finding]:
        pairs = match(old, new)
        kept = sorted(pairs.values())
        for index, was in enumerate(old):
            if index in pairs:
                yield from self._changed(was, new[pairs[index]])
            else:
                advice = "keep it, even if it is unused, or add a new op without it"
                yield self._at(rules.REMOVED_PARAMETER, was, None, "is gone", advice)
        for index in sorted(set(range(len(new))).difference(kept)):
            if kept and index < kept[-1]:
                what = f"is new, and comes before `{new[kept[-1]].name}`"
                yield self._at(rules.MOVED_PARAMETER, None, new[index], what, "put it at the end")
            else:
                yield self._appended(new[index])
        moved = [
            (was, now) for (was, now), due in zip(pairs.items(), kept, strict=True) if now != due
        ]
        if moved:
            yield rules.MOVED_PARAMETER.at(
                new[moved[0][1]].span,
                f"the {self.kind}s of {self.new.op.name} change order, "
                f"from {_names(old)} to {_names(new)}",
                "restore the order: aclnn callers and tiling code go by position",
                related=self.old.before(old[moved[0][0]].span),
            )

    def _changed(self, was: Parameter, now: Parameter) -> Iterator[Finding]:
        for rule, what, advice in self._differences(was, now):
            yield self._at(rule, was, now, what, advice)

    def _differences(self, was: Parameter, now: Parameter) -> Iterator[tuple[Rule, str, str]]:
        if was.name != now.name:
            yield (
                rules.RENAMED_PARAMETER,
                f"is renamed `{now.name}`, which breaks graph callers",
                "keep the old name: graphs bind by name, though aclnn callers go by position",
            )
        if _is_dynamic(was) != _is_dynamic(now):
            yield (
                rules.CHANGED_DYNAMIC,
                f"is {'now' if _is_dynamic(now) else 'no longer'} dynamic (a list of tensors)",
                "keep it as it was, or add a new op",
            )
        elif was.optional and not now.optional:
            yield rules.PARAMETER_MADE_REQUIRED, "is now required", "keep it optional"
        elif now.optional and not was.optional:
            yield rules.PARAMETER_MADE_OPTIONAL, "is now optional", ""
        if isinstance(was, Attr) and isinstance(now, Attr):
            yield from _attr_differences(was, now)
        elif settings := changed_fields(was, now, _TENSOR_SETTINGS):
            yield rules.CHANGED_SETTING, f"changes {settings}", ""
        in_signature = ("version", "scalar") if isinstance(was, Tensor) else ("version",)
        if settings := changed_fields(was, now, in_signature):
            if self._aclnn_mode() == "aclnn":
                what = f"changes {settings}, which breaks aclnn callers"
                yield rules.CHANGED_ACLNN_SIGNATURE, what, "keep it as it was"
            else:
                yield rules.CHANGED_SETTING, f"changes {settings}", ""

    def _appended(self, now: Parameter) -> Finding:
        if self.kind == "output":
            advice = "add a new op with this output, and keep the old one"
            return self._at(rules.ADDED_REQUIRED_PARAMETER, None, now, "is new", advice)
        if not now.optional:
            what = f"is new and {'dynamic' if _is_dynamic(now) else 'required'}"
            return self._at(rules.ADDED_REQUIRED_PARAMETER, None, now, what, "make it optional")

        earlier: tuple[Parameter, ...] = (*self.old.target.inputs, *self.old.op.attrs)
        latest = max((parameter.version for parameter in earlier), default=0)
        # The build makes one function per version, with the parameters up to that version.
        mode = "versioned" if now.version > latest else self._aclnn_mode()
        version = max(latest + 1, 2)
        mark = f"`version: {version}`" if self.new.op.origin == "spec" else f"`.Version({version})`"
        what, advice = "is new and optional", ""
        if mode == "aclnn":
            what += ", and breaks aclnn callers: the generated function gains a parameter"
            advice = f"give it {mark}, so that the build keeps the old function beside a new one"
            return self._at(rules.CHANGED_ACLNN_SIGNATURE, None, now, what, advice)
        if mode is None:
            advice = (
                "no ACLNNTYPE was found in CMake; if the build generates this op's aclnn "
                f"function, that gains a parameter unless you give this one {mark}"
            )
        return self._at(rules.ADDED_OPTIONAL_PARAMETER, None, now, what, advice)

    def _aclnn_mode(self) -> str | None:
        from opspec.companions.cmake import aclnn_mode

        modes = (
            aclnn_mode(variant.definition.folder, variant.op.name, variant.side.tree)
            for variant in (self.new, self.old)
        )
        return next(filter(None, modes), None)

    def _at(
        self, rule: Rule, was: Parameter | None, now: Parameter | None, what: str, advice: str
    ) -> Finding:
        name = next(parameter.name for parameter in (was, now) if parameter)
        return rule.at(
            now.span if now else self.new.op.span,
            f"{self.kind} `{name}` of {self.new.op.name} {what}",
            advice,
            related=self.old.before(was.span) if was else (),
        )


def _attr_differences(was: Attr, now: Attr) -> Iterator[tuple[Rule, str, str]]:
    if was.type != now.type:
        yield (
            rules.CHANGED_ATTR_TYPE,
            f"changes type from {was.type} to {now.type}",
            "keep the type, and add an optional attribute at the end for the new one",
        )
    elif was.default is None or (now.default is None and was.optional):
        return  # there was no default to rely on, or it went in being made required
    elif was.default != now.default and (old := _value(was.default)) != _value(now.default):
        yield (
            rules.CHANGED_DEFAULT,
            f"changes its default from {old} to {_value(now.default)}",
            "keep the default: callers that rely on it would get other results, with no error",
        )


def changed_fields(old: object, new: object, names: Sequence[str]) -> str:
    values = ((name, getattr(old, name), getattr(new, name)) for name in names)
    return ", ".join(
        f"{name} from {_value(was)} to {_value(now)}" for name, was, now in values if was != now
    )


def _value(value: AttrValue | None) -> str:
    return "none" if value is None else value_text(value)


def _is_dynamic(parameter: Parameter) -> bool:
    return isinstance(parameter, Tensor) and parameter.presence == "dynamic"


def _names(parameters: Sequence[Parameter]) -> str:
    return sequence(parameter.name for parameter in parameters)
