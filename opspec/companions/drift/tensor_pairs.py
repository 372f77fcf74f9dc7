"""Which tensor of a prototype stands for which of its definition, over all SoCs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opspec.companions.drift.order import first_difference, first_moved
from opspec.companions.prototype import ProtoTensor, Registration
from opspec.declared import Declared, Kind, declared_tensors
from opspec.model import Op


class Pair(NamedTuple):
    kind: Kind
    declared: Declared
    proto: ProtoTensor

    @property
    def missing_dtypes(self) -> list[str]:
        """Those of the definition that the prototype's set is known not to allow."""
        allowed = self.proto.dtypes
        if allowed is None or allowed.unresolved or not (allowed.dtypes or allowed.misspelt):
            return []
        return [dtype for dtype in self.declared.dtypes if dtype not in allowed.dtypes]


def tensor_pairs(registration: Registration, op: Op) -> list[Pair]:
    """Each tensor with its counterpart: by position, or by name where the lists disagree."""
    pairs = []
    for kind, declared, given in sides(registration, op):
        if out_of_place(declared, given) is None:
            pairs += [Pair(kind, *both) for both in zip(declared, given, strict=True)]
        else:
            by_name = {tensor.name: tensor for tensor in given}
            pairs += [Pair(kind, own, by_name[own.name]) for own in declared if own.name in by_name]
    return pairs


def sides(
    registration: Registration, op: Op
) -> Iterator[tuple[Kind, list[Declared], Sequence[ProtoTensor]]]:
    yield "input", declared_tensors(op, "input"), registration.inputs
    yield "output", declared_tensors(op, "output"), registration.outputs


def out_of_place(declared: Sequence[Declared], given: Sequence[ProtoTensor]) -> int | None:
    names, expected = [tensor.name for tensor in given], [tensor.name for tensor in declared]
    if len(names) != len(expected):
        return first_difference(names, expected)
    return first_moved(names, expected)
