"""Finding the row that takes a call, and saying why when none does."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from opspec.errors import OpspecError
from opspec.facts.formats import PLAIN_FORMATS
from opspec.model import Op, Target, Tensor
from opspec.phrases import listed, quoted
from opspec.runner.names import distinct, require_known
from opspec.tensors.dtypes import CannotHold, require_held


class Slot(NamedTuple):
    """A tensor of the op. An output may share its name with an input."""

    role: Literal["input", "output"]
    name: str

    def __str__(self) -> str:
        return f"{self.role} `{self.name}`"


Wanted = Mapping[Slot, str]
"""The dtypes, or the formats, that a call fixes."""


class Unsupported(OpspecError):
    """The definition has no row for the call."""


class Rows:
    """The rows of one op on one SoC, each known by its index."""

    def __init__(self, op: Op, target: Target) -> None:
        self.op, self.target = op, target
        self.inputs = {tensor.name: tensor for tensor in target.inputs}
        self.outputs = {tensor.name: tensor for tensor in target.outputs}
        self.input_lists = [t.name for t in target.inputs if t.presence == "dynamic"]
        self.tensors = {Slot("input", name): tensor for name, tensor in self.inputs.items()}
        self.tensors |= {Slot("output", name): tensor for name, tensor in self.outputs.items()}
        self.all = range(len(target.tensors[0].dtypes) if target.tensors else 1)
        self.title = f"{op.name} on {target.soc}"

    def slot(self, name: str) -> Slot:
        """The input of that name, or else the output."""
        require_known([name], self.inputs | self.outputs, self.op.name, "tensor")
        return Slot("input" if name in self.inputs else "output", name)

    def main(self, inputs: Collection[str]) -> Slot:
        """The tensor that a dtype with no name means: the first with the most dtypes to choose."""
        slots = [Slot("input", name) for name in self.inputs if name in inputs] or self.tensors
        return max(slots, key=lambda slot: len(set(self.tensors[slot].dtypes)))

    def require_inputs(self, given: Collection[str]) -> None:
        require_known(given, self.inputs, self.op.name, "input")
        missing = [t.name for t in self.target.inputs if not t.optional and t.name not in given]
        if missing:
            raise OpspecError(
                f"{self.op.name} needs the input{'s' * (len(missing) > 1)} {quoted(missing)}",
                "give every required input, or none at all to run the example",
            )

    def matching(self, dtypes: Wanted, formats: Wanted | None = None) -> list[int]:
        """The rows with these dtypes and formats. There is one at least."""
        rows = self._with_dtypes(dtypes)
        if not rows:
            raise self._refusal(dtypes)
        for slot, layout in (formats or {}).items():
            column = self.tensors[slot].formats
            # An ND row takes any plain format, since that only labels the axes.
            same = [row for row in rows if column[row] == layout] or [
                row for row in rows if column[row] == "ND" and layout in PLAIN_FORMATS
            ]
            if not same:
                taken = listed(distinct(column[row] for row in rows), "or")
                raise Unsupported(
                    f"{slot} has the format {layout}, but {self.title} takes {taken} there",
                    self._how_to_see_rows(),
                )
            rows = same
        return rows

    def held(self, rows: Sequence[int], inputs: Collection[str]) -> list[int]:
        """Those rows whose tensors we can hold, given which inputs are present; one at least."""
        usable, refusals = [], []
        for row in rows:
            try:
                self._require_held(row, inputs)
                usable.append(row)
            except CannotHold as refusal:
                refusals.append(refusal)
        if not usable:
            raise refusals[0]
        return usable

    def the_one(self, dtypes: Wanted, formats: Wanted | None = None) -> int:
        """The row for a call that fixes the dtype of each input that it has."""
        rows = self.matching(dtypes, formats)
        for name, tensor in self.outputs.items():
            if len(choices := distinct(tensor.dtypes[row] for row in rows)) > 1:
                raise OpspecError(
                    f"with these inputs, output `{name}` of {self.op.name} can be "
                    f"{listed(choices, 'or', most=40)}",
                    f"choose with `--dtype {name}={choices[0]}`, or in Python with "
                    f"`output_dtypes={{'{name}': '{choices[0]}'}}`",
                )
        return self.held(rows, [slot.name for slot in dtypes if slot.role == "input"])[0]

    def preferring(self, rows: Sequence[int], dtype: str | None, inputs: Collection[str]) -> int:
        """The first of the rows in which the most of these inputs have that dtype."""
        return max(rows, key=lambda row: sum(self.inputs[n].dtypes[row] == dtype for n in inputs))

    def _with_dtypes(self, dtypes: Wanted) -> list[int]:
        rows = list(self.all)
        for slot, dtype in dtypes.items():
            column = self.tensors[slot].dtypes
            rows = [row for row in rows if column[row] == dtype]
        return rows

    def _require_held(self, row: int, inputs: Collection[str]) -> None:
        for slot, tensor in self.tensors.items():
            if slot.name in inputs if slot.role == "input" else not tensor.optional:
                require_plain(tensor, row, str(slot))

    def _refusal(self, dtypes: Wanted) -> Unsupported:
        """Blame a dtype that no row has, or else the first that differs from the nearest row."""

        def agreeing(row: int) -> Wanted:
            return {s: dtype for s, dtype in dtypes.items() if self.tensors[s].dtypes[row] == dtype}

        foreign = [slot for slot, dtype in dtypes.items() if dtype not in self.tensors[slot].dtypes]
        others = {} if foreign else max(map(agreeing, self.all), key=len)
        slot = (foreign or [slot for slot in dtypes if slot not in others])[0]
        taken = distinct(self.tensors[slot].dtypes[row] for row in self._with_dtypes(others))
        message = (
            f"{slot} is {dtypes[slot]}, but {self.title} takes {listed(taken, 'or', most=40)} there"
        )
        if others:
            clashing = [
                s for s in others if not self._with_dtypes({s: others[s], slot: dtypes[slot]})
            ]
            message += " when " + listed(
                f"`{s.name}` is {others[s]}" for s in clashing[:1] or others
            )
        elsewhere = [
            soc
            for soc, target in self.op.targets.items()
            if dtypes.keys() <= (rows := Rows(self.op, target)).tensors.keys()
            and rows._with_dtypes(dtypes)
        ]
        advice = f"{listed(elsewhere)} would take these dtypes" if elsewhere else None
        return Unsupported(message, advice or self._how_to_see_rows())

    def _how_to_see_rows(self) -> str:
        return f"`opspec show {self.op.name} --soc {self.target.soc}` lists the rows"


def require_plain(tensor: Tensor, row: int, what: str) -> None:
    """Refuse a tensor that is not an ordinary NumPy array in this row."""
    require_held(tensor.dtypes[row], what)
    if (layout := tensor.formats[row]) not in PLAIN_FORMATS:
        raise CannotHold(
            f"{what} has the format {layout}, which opspec cannot hold",
            f"it holds row-major arrays: {listed(sorted(PLAIN_FORMATS))}",
        )
