"""An op's tensors across all of its SoCs, as a graph prototype sees them."""

from typing import Literal, NamedTuple

from opspec.model import Op, Presence, Tensor

Kind = Literal["input", "output"]


class Declared(NamedTuple):
    """One tensor of the definition, as each SoC has it."""

    name: str
    by_soc: dict[str, Tensor]

    @property
    def presence(self) -> Presence:
        """Optional if any SoC makes it so."""
        presences = {tensor.presence for tensor in self.by_soc.values()}
        if "dynamic" in presences:
            return "dynamic"
        return "required" if presences == {"required"} else "optional"

    @property
    def dtypes(self) -> list[str]:
        return list(dict.fromkeys(d for tensor in self.by_soc.values() for d in tensor.dtypes))

    @property
    def first(self) -> Tensor:
        return next(iter(self.by_soc.values()))


def declared_tensors(op: Op, kind: Kind) -> list[Declared]:
    tensors: dict[str, dict[str, Tensor]] = {}
    for soc, target in op.targets.items():
        for tensor in target.inputs if kind == "input" else target.outputs:
            tensors.setdefault(tensor.name, {})[soc] = tensor
    return [Declared(*item) for item in tensors.items()]
