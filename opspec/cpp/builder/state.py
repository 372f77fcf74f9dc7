"""What the builder's calls record. Nothing is judged until the constructor has ended."""

from typing import Any, NamedTuple, Self

from opspec.cpp.interpreter.host import Call, HostClass
from opspec.cpp.interpreter.values import Value
from opspec.cpp.refusal import unsupported
from opspec.cpp.syntax.nodes import Node
from opspec.findings import Finding, Span
from opspec.model import AttrType, AttrValue, Fill, Follow

OP_DEF = HostClass("OpDef")
PORT = HostClass("OpParamDef")
ATTRIBUTE = HostClass("OpAttrDef")
CONFIG = HostClass("OpAICoreConfig")
AI_CORE = HostClass("OpAICoreDef")
AI_CPU = HostClass("OpAICPUDef")
HOST_CPU = HostClass("OpHostCPUDef")
MC2 = HostClass("OpMC2Def")
SCALAR_VAR = HostClass("ScalarVar")
ASCEND_STRING = HostClass("AscendString")


def span_of(call: Call) -> Span:
    return call.m.span(call.node)


class Listed(NamedTuple):
    """A list of dtypes or formats."""

    values: tuple[str, ...]
    axis: bool  # crossed with all else, where a column goes row by row
    call: Call
    origin: Any  # the Braces or Repeated that first filled it, if any
    has_placeholder: bool
    followed: bool = False


class State(Value):
    """An object of one of the builder's classes. Unset attributes have their class's default."""

    def copy(self) -> Self:
        other = object.__new__(type(self))
        other.type = self.type
        other.__dict__ = {name: _copied(value) for name, value in vars(self).items()}
        return other

    def assign(self, fresh: Self) -> None:
        self.__dict__ = vars(fresh)

    def weight(self) -> int:
        return 4 + sum([_weight(value) for value in vars(self).values()])


def _copied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _copied(each) for key, each in value.items()}
    return value.copy() if isinstance(value, State | list) else value


def _weight(value: Any) -> int:
    if isinstance(value, dict):
        return len(value) + sum(
            [each.weight() for each in value.values() if isinstance(each, State)]
        )
    if isinstance(value, list):
        return len(value) // 8
    return value.weight() if isinstance(value, State) else 0


class ScalarVar(State):
    def __init__(self, fill: Fill | None) -> None:
        self.type = SCALAR_VAR.type
        self.fill = fill


class AscendString(State):
    def __init__(self, text: bytes) -> None:
        self.type = ASCEND_STRING.type
        self.text = text


class Port(State):
    """An input or an output."""

    presence = "required"
    dtypes: Listed | None = None
    formats: Listed | None = None
    unknown_formats: Listed | None = None
    bin_dtypes: Listed | None = None
    bin_formats: Listed | None = None
    value_depend: str | None = None
    depend_scope = "all"
    auto_contiguous = ignore_contiguous = shape_depends_on_compute = False
    scalar: str | None = None
    to_dtype: str | None = None
    to_input: str | None = None
    follow: Follow | None = None
    plain_fill: int | None = None
    fills: tuple[Fill | None, ...] = ()
    version = 0
    comment = ""
    faults: tuple[Finding, ...] = ()
    dropped: "Port | None" = None  # the op's own port, when a config's has replaced it

    def __init__(self, name: str, direction: str, span: Span) -> None:
        self.type = PORT.type
        self.name = name
        self.direction = direction
        self.span = span
        self.calls: dict[str, Call] = {}  # of the settings that a finding may point at

    def __str__(self) -> str:
        return f"{self.direction} `{self.name}`"

    def assign(self, fresh: Self) -> None:
        if str(fresh) != str(self):
            raise unsupported(f"assigning {fresh} to {self}, which would rename it")
        super().assign(fresh)

    @property
    def has_idle_follow(self) -> bool:
        """Whether Follow was called on it in a config, where that does nothing."""
        return "follow" in self.calls and (self.dropped is not None or self.follow is None)

    def span_for(self, setting: str) -> Span:
        return span_of(self.calls[setting]) if setting in self.calls else self.span


class Attribute(State):
    kind: AttrType = "bool"
    optional = False
    default_names_dtype = False
    version = 0
    comment = ""

    def __init__(self, name: str, span: Span) -> None:
        self.type = ATTRIBUTE.type
        self.name = name
        self.span = span
        self.defaults: dict[AttrType, AttrValue] = {}  # the vendor keeps one for each type


class HasPorts(State):
    def __init__(self, host: HostClass) -> None:
        self.type = host.type
        self.inputs: dict[str, Port] = {}
        self.outputs: dict[str, Port] = {}


class Config(HasPorts):
    def __init__(self, settings: dict[str, str]) -> None:
        super().__init__(CONFIG)
        self.settings = settings


class Added(NamedTuple):
    """One SoC's config, as it was when it was added."""

    soc: str
    config: Config
    span: Span
    call: Call
    nodes: tuple[Node, ...]  # the calls that led here, and the SoC's literal


class Part(State):
    """The op itself, or what its AICore(), AICPU(), HostCPU() or MC2() gives."""

    def __init__(self, host: HostClass) -> None:
        self.type = host.type
        self.callbacks: dict[str, str] = {}
        self.uncarried: dict[str, Span] = {}  # what the model cannot hold


class AICore(Part):
    launch_on_empty_outputs = False

    def __init__(self) -> None:
        super().__init__(AI_CORE)
        self.added: list[Added] = []


class Mc2(Part):
    def __init__(self) -> None:
        super().__init__(MC2)
        self.groups: dict[str, Span] = {}
        self.servers: dict[str, str] = {}


class Definition(HasPorts, Part):
    fallback: Span | None = None
    strict_format = False

    def __init__(self, name: str) -> None:
        HasPorts.__init__(self, OP_DEF)
        Part.__init__(self, OP_DEF)
        self.name = name
        self.attributes: dict[str, Attribute] = {}
        self.comments: dict[str, tuple[str, ...]] = {}
        self.ai_core = AICore()
        self.mc2 = Mc2()
        self.cpus: dict[str, Part] = {}
