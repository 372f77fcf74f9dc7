"""The immutable model of an operator. Readers build it; everything else only reads it.

Equality is about meaning: spans, the kind of source and the order of SoCs take no part in it.
"""

import math
import re
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from opspec.findings import NOWHERE, Finding, Related, Span

Presence = Literal["required", "optional", "dynamic", "virtual"]
AttrType = Literal[
    "bool", "float", "int", "str", "list_bool", "list_float", "list_int", "list_list_int"
]
AttrValue = bool | int | float | str | tuple["AttrValue", ...]
Origin = Literal["spec", "cpp", "msopgen"]
Row = tuple[tuple[str, str], ...]
"""One (dtype, format) per tensor: the inputs, then the outputs."""

ANY_SOC = "any SoC"
"""Stands in for the SoC of an msopgen prototype, which names none, until the user gives one."""

BLANK_VALUES: Mapping[AttrType, AttrValue] = {
    "bool": False,
    "float": 0.0,
    "int": 0,
    "str": "",
    "list_bool": (),
    "list_float": (),
    "list_int": (),
    "list_list_int": (),
}
"""The default of an optional attribute that states none."""


class Fill(NamedTuple):
    """What a tensor holds before the kernel starts. `Fill()` is plain zeros."""

    value: int | float = 0
    type: str | None = None  # the dtype that `value` is written as
    dtype: str | None = None  # the tensor dtype that this applies to; None for all


class Follow(NamedTuple):
    """The input that a tensor takes after. Its effect on the rows is already in the columns."""

    input: str
    kind: Literal["all", "dtype", "format", "shape"] = "all"


@dataclass(frozen=True)
class Tensor:
    """An input or output on one SoC. Element i of each column belongs to row i."""

    name: str
    dtypes: tuple[str, ...]
    formats: tuple[str, ...]
    unknown_formats: tuple[str, ...] | None = None  # as written, so of any length
    presence: Presence = "required"
    bin_dtypes: tuple[str, ...] | None = None
    bin_formats: tuple[str, ...] | None = None
    value_depend: Literal["required", "optional"] | None = None
    depend_scope: Literal["all", "tiling"] = "all"
    init_value: tuple[Fill, ...] = ()  # one for all dtypes, or one each, sorted by dtype
    shape_depends_on_compute: bool = False
    contiguous: Literal["auto", "ignore"] | None = None
    scalar: Literal["value", "list"] | None = None
    to: str | None = None  # a scalar's conversion: the name of an input, or else a dtype
    follow: Follow | None = None
    version: int = 0
    comment: str = ""
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    @property
    def optional(self) -> bool:
        return self.presence in ("optional", "virtual")


@dataclass(frozen=True)
class Attr:
    """An optional attribute always has a default; a required one may. Floats are float32."""

    name: str
    type: AttrType
    optional: bool = False
    default: AttrValue | None = None
    version: int = 0
    comment: str = ""
    default_names_dtype: bool = field(default=False, compare=False)  # written as DT_INT8, not 2
    span: Span = field(default=NOWHERE, compare=False, repr=False)


@dataclass(frozen=True)
class Target:
    """An operator as one SoC has it."""

    soc: str
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    settings: Mapping[str, str]  # every config key in force, from `settings.in_force`
    span: Span = field(default=NOWHERE, compare=False, repr=False)
    rows_span: Span = field(default=NOWHERE, compare=False, repr=False)  # if stated in one place

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return self.inputs + self.outputs

    @property
    def rows(self) -> tuple[Row, ...]:
        columns = [zip(t.dtypes, t.formats, strict=True) for t in self.tensors]
        return tuple(zip(*columns, strict=True))


class ElementsOf(NamedTuple):
    """An example's int attribute that counts the elements of an input."""

    input: str


class NamedSize(NamedTuple):
    """An example's int attribute that equals one of its sizes."""

    name: str


class ExampleTensor(NamedTuple):
    """How to make one input. With neither `range` nor `values`, the runner chooses."""

    shape: tuple[int | str, ...]  # a str names one of the example's sizes
    range: tuple[int | float, int | float] | None = None  # both ends included
    values: tuple[int | float, ...] | None = None  # repeated to fill the shape
    list_length: int | None = None  # for a dynamic input


class Example(NamedTuple):
    """The call to make when given no input. An optional input that it omits is absent."""

    sizes: Mapping[str, int]
    inputs: Mapping[str, ExampleTensor]
    attrs: Mapping[str, AttrValue | NamedSize | ElementsOf]


@dataclass(frozen=True)
class Op:
    name: str
    targets: Mapping[str, Target]  # by SoC, in the order of the source
    attrs: tuple[Attr, ...] = ()

    # What a definition says beyond its tensors and attributes.
    fallback: bool = False
    strict_format: bool = False
    launch_on_empty_outputs: bool = False
    hccl_groups: tuple[str, ...] = ()  # distinct
    hccl_servers: Mapping[str, str] = field(default_factory=dict)  # SoC or "all" -> server
    callbacks: Mapping[str, str] = field(default_factory=dict)  # role -> C++ function name
    comments: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # section -> texts

    # What only a spec says.
    summary: str = ""
    reference: str | None = None
    example: Example | None = None

    # Where it came from.
    origin: Origin = field(default="spec", compare=False)
    span: Span = field(default=NOWHERE, compare=False, repr=False)
    conditional_socs: frozenset[str] = field(default=frozenset(), compare=False)  # under #if
    uncarried: tuple[Related, ...] = field(default=(), compare=False)  # said, but not held here

    def alike_targets(self, socs: Iterable[str] = ()) -> list[list[Target]]:
        """The targets of `socs`, or all, in groups that have the same tensors."""
        groups: dict[tuple[tuple[Tensor, ...], ...], list[Target]] = {}
        for target in (self.targets[soc] for soc in socs or self.targets):
            groups.setdefault((target.inputs, target.outputs), []).append(target)
        return list(groups.values())

    def without_spec_parts(self) -> "Op":
        """This op as C++ could state it, for comparing across kinds of source."""
        return replace(self, summary="", reference=None, example=None)


class Reading(NamedTuple):
    """What a reader made of one file. An op that was not read with certainty is not in `ops`."""

    ops: tuple[Op, ...] = ()
    findings: tuple[Finding, ...] = ()
    cpu_only: tuple[str, ...] = ()  # names of definitions with no AI Core config
    includes: tuple[str, ...] = ()  # other files that the result depends on

    @property
    def names(self) -> set[str]:
        """The ops that the file defines or tries to."""
        return {op.name for op in self.ops} | {found.op for found in self.findings if found.op}


def float32(value: float) -> float:
    """Round as a C++ `float` does."""
    if math.isnan(value):
        return math.nan  # one object, so that equal models holding it compare equal
    try:
        rounded: float = struct.unpack("<f", struct.pack("<f", value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)
    return rounded


def shortest_float32(value: float) -> float:
    """The number with the fewest digits that rounds to the same float32."""
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next((short for short in candidates if float32(short) == value), value)


_WORD_START = re.compile(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def snake_case(op_name: str) -> str:
    """The vendor's file name for an op: `ApplyAdamW` gives `apply_adam_w`."""
    return _WORD_START.sub("_", op_name).lower()
