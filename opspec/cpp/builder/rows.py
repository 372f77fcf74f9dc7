"""One SoC's rows: every column and axis expanded, as the vendor's generator does."""

from collections import Counter
from itertools import chain
from math import prod
from typing import Any

from opspec.cpp.builder.faults import port_faults
from opspec.cpp.builder.follow import Tie, merged
from opspec.cpp.builder.ports import setter_of
from opspec.cpp.builder.state import Config, Definition, Listed, Port, span_of
from opspec.findings import Finding, Related
from opspec.limits import MAX_CELLS, MAX_ROWS
from opspec.model import Fill, Tensor
from opspec.phrases import counted
from opspec.rules.cpp import CPP_LIMIT, INVALID_TENSOR_SETTING, UNEQUAL_LISTS

Source = tuple[Port, str, Listed]


def ports_on(op: Definition, config: Config) -> list[Port]:
    return merged(op.inputs, config.inputs) + merged(op.outputs, config.outputs)


def counted_lists(ports: list[Port]) -> list[Source]:
    """The columns and axes that make the rows, in the order in which axes nest."""
    sources: list[Source] = []
    for port in ports:
        if port.dtypes and not (port.to_dtype or port.to_input):
            sources.append((port, "dtypes", port.dtypes))
        if port.formats and not (port.scalar or port.value_depend):
            sources.append((port, "formats", port.formats))
    return sources


def expand(op: Definition, ports: list[Port], ties: list[Tie]) -> list[Tensor] | list[Finding]:
    """The tensors, or else why there are none."""
    if faults := port_faults(op, ports, ties):
        return faults
    sources = counted_lists(ports)
    columns = [source for source in sources if not source[2].axis]
    if len({len(listed.values) for _, _, listed in columns}) > 1:
        return [_unequal(columns)]
    base = len(columns[0][2].values) if columns else 1
    run = prod([len(listed.values) for _, _, listed in sources if listed.axis])
    total = base * run
    if total > MAX_ROWS or total * len(ports) > MAX_CELLS:
        return [_too_many(total, ports, sources)]
    # In the final rows, each element of a list is repeated this many times over.
    runs: dict[tuple[Port, str], int] = {(port, role): run for port, role, _ in columns}
    for port, role, listed in sources:
        if listed.axis:
            run = runs[port, role] = run // len(listed.values)
    table = _Table(ports, runs, total)
    for port in ports:
        if port.to_input:
            table.take(port, "dtypes", port.to_input)
    by_name = {(port.direction, port.name): port for port in ports}
    for tie in ties:
        table.take(by_name[tie.direction, tie.name], tie.role, tie.target)
    tensors = [_tensor(port, table) for port in ports]
    return table.faults or tensors


class _Table:
    def __init__(self, ports: list[Port], runs: dict[tuple[Port, str], int], total: int) -> None:
        self.faults: list[Finding] = []
        self._inputs = {port.name: port for port in ports if port.direction == "input"}
        self._runs = runs
        self._total = total
        self._parallel: dict[tuple[Port, str], Port] = {}  # whose list a ForBinQuery goes with
        self.values: dict[tuple[Port, str], tuple[str, ...]] = {}
        for port in ports:
            for role, fixed in (("dtypes", port.to_dtype or ""), ("formats", "ND")):
                run = runs.get((port, role))
                stated = getattr(port, role).values if run else (fixed,)
                self.values[port, role] = self._spread(stated, run or total)

    def _spread(self, values: tuple[str, ...], run: int) -> tuple[str, ...]:
        if run > 1:
            values = tuple(chain.from_iterable([(value,) * run for value in values]))
        return values * (self._total // len(values))

    def take(self, port: Port, role: str, target: str) -> None:
        self.values[port, role] = self.values[self._inputs[target], role]
        self._parallel[port, role] = self._inputs[target]

    def for_bin(self, port: Port, role: str) -> tuple[str, ...] | None:
        listed: Listed | None = getattr(port, f"bin_{role}")
        is_dropped = port.to_dtype if role == "dtypes" else port.scalar or port.value_depend
        if listed is None or is_dropped:
            return None
        owner = self._parallel.get((port, role), port)
        run, beside = self._runs.get((owner, role)), getattr(owner, role)
        setter = setter_of(f"bin_{role}", listed)
        wanted = len(beside.values) if run else 1
        if port.dropped and listed is getattr(port.dropped, f"bin_{role}"):
            listed = listed._replace(values=listed.values[:wanted])  # a config may use a part
        if len(listed.values) != wanted:
            other = setter_of(role, beside) if run else "default format"
            self.faults.append(
                UNEQUAL_LISTS.at(
                    span_of(listed.call),
                    f"the {setter} of {port} has {counted(len(listed.values), 'element')}, "
                    f"but the {other} of {owner} has {wanted}",
                    f"give {setter} one element for each",
                    related=[Related(span_of(beside.call), counted(wanted, "element"))]
                    if run
                    else (),
                )
            )
            return None
        if role == "formats" and owner is not port and len(set(listed.values)) > 1:
            message = f"the vendor's generator misreads the {setter} of {port}, which has a Follow"
            help = "give it a Format of its own"
            self.faults.append(INVALID_TENSOR_SETTING.at(span_of(listed.call), message, help))
        return self._spread(listed.values, run or self._total)


def _tensor(port: Port, table: _Table) -> Tensor:
    words: Any = port  # its settings are the model's words, which the type checker cannot see
    contiguous: Any = (
        "auto" if port.auto_contiguous else "ignore" if port.ignore_contiguous else None
    )
    return Tensor(
        port.name,
        table.values[port, "dtypes"],
        table.values[port, "formats"],
        (port.unknown_formats and port.unknown_formats.values) or None,
        words.presence,
        table.for_bin(port, "dtypes") if port.bin_dtypes else None,
        table.for_bin(port, "formats") if port.bin_formats else None,
        words.value_depend,
        words.depend_scope if port.value_depend else "all",
        _init_value(port),
        port.shape_depends_on_compute,
        contiguous,
        words.scalar,
        port.to_input or port.to_dtype,
        port.follow,
        port.version,
        port.comment,
        port.span,
    )


def _init_value(port: Port) -> tuple[Fill, ...]:
    fills = [fill for fill in port.fills if fill]
    if len(fills) < 2 or not port.dtypes:
        return tuple(fills) if port.plain_fill is None else (Fill(),)
    by_dtype = dict(zip(port.dtypes.values, fills, strict=True))
    return tuple(fill._replace(dtype=dtype) for dtype, fill in sorted(by_dtype.items()))


def _unequal(columns: list[Source]) -> Finding:
    """Blame a list of the rarer length, beside the nearest list of the usual one."""
    stated = [source for source in columns if not source[2].followed]
    lengths = Counter(len(listed.values) for _, _, listed in stated)
    if len(lengths) < 2:
        stated = columns
        lengths = Counter(len(listed.values) for _, _, listed in stated)
    usual = lengths.most_common(1)[0][0]
    odd = [source for source in stated if len(source[2].values) != usual]
    port, role, listed = odd[0]
    right = [source for source in stated if len(source[2].values) == usual]
    other_port, other_role, other = next((s for s in right if s[0] is port), right[0])
    setter, other_setter = setter_of(role, listed), setter_of(other_role, other)
    length = counted(len(listed.values), "element")
    whose = "its " + other_setter if other_port is port else f"the {other_setter} of {other_port}"
    help = f"give every DataType and Format list one element for each row: here, {usual}"
    if len(listed.values) == 1:
        help += f"; or use {setter}List for one value in all rows"
    related = [Related(span_of(other.call), counted(usual, "element"))]
    related += [Related(span_of(o.call), counted(len(o.values), "element")) for *_, o in odd[1:4]]
    return UNEQUAL_LISTS.at(
        span_of(listed.call),
        f"the {setter} of {port} has {length}, but {whose} has {usual}",
        help,
        related=dict.fromkeys(related),
        label=length,
    )


def _too_many(total: int, ports: list[Port], sources: list[Source]) -> Finding:
    rows = f"{total:,}" if total < 10**15 else f"more than {10**15:,}"
    most = min(MAX_ROWS, MAX_CELLS // len(ports))
    longest = max(sources, key=lambda source: len(source[2].values))[2]
    return CPP_LIMIT.at(
        span_of(longest.call),
        f"these lists give {rows} rows, and the limit for {counted(len(ports), 'tensor')} "
        f"is {most:,}",
        "each DataTypeList and FormatList multiplies the rows: use Follow, or DataType and Format",
    )
