"""One op on one SoC with its reference: checks calls, and computes them."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from opspec.errors import OpspecError
from opspec.model import Op, Target
from opspec.phrases import counted, listed
from opspec.runner.arrays import Recipe, make
from opspec.runner.attributes import Attributes
from opspec.runner.call import Call, Tensors
from opspec.runner.choices import Choices
from opspec.runner.example import Draft, draft, example_row
from opspec.runner.given import typed_inputs
from opspec.runner.loading import Function, ReferenceChoice, Source, load, locate
from opspec.runner.names import distinct, dtype_from, members, require_known
from opspec.runner.reference import Reference
from opspec.runner.rows import Rows, Slot, Unsupported, Wanted
from opspec.tensors.dtypes import Array, dtype_name, kind_of
from opspec.tensors.memory import require_memory
from opspec.tensors.shapes import byte_count

NO_CHOICES = Choices()

# A reference that works on whole arrays holds copies of them, and about three float32 temporaries.
_SCRATCH_BYTES_PER_ELEMENT = 12


class Runner:
    def __init__(
        self, op: Op, target: Target, reference: ReferenceChoice | None, lenient: bool
    ) -> None:
        self.op, self.target, self.lenient = op, target, lenient
        self.rows = Rows(op, target)
        self.attributes = Attributes(op)
        self._choice = reference
        self._reference: Reference | None = None
        self._names = list(self.rows.inputs)
        self._has_lists = bool(self.rows.input_lists)
        self._known_rows: dict[tuple[Any, ...], int] = {}

    @cached_property
    def source(self) -> Source | Function:
        return self._choice if callable(self._choice) else locate(self.op, self._choice)

    def reference(self) -> Reference:
        """Imported on first use, which is after a call has passed its checks."""
        if self._reference is None:
            loaded = load(self.source, self.op, self.target)
            self._reference = Reference(loaded, self.op, self.target, self.lenient)
        return self._reference

    def is_stale(self) -> bool:
        """Whether the reference's file has changed since it was found."""
        source = vars(self).get("source")
        if not isinstance(source, Source) or source.is_ours or callable(self._choice):
            return False
        return source != locate(self.op, self._choice)

    def output_dtypes(self, given: Mapping[str, Any] | Sequence[Any]) -> dict[Slot, str]:
        """A caller's choice of output dtypes, by name or in order."""
        if not isinstance(given, Mapping):
            if not isinstance(given, list | tuple) or len(given) != len(self.rows.outputs):
                raise OpspecError(
                    f"{self.op.name} has {counted(len(self.rows.outputs), 'output')}",
                    "give `output_dtypes` by name, or as a list with one for each output",
                )
            given = dict(zip(self.rows.outputs, given, strict=True))
        require_known(given, self.rows.outputs, self.op.name, "output")
        return {Slot("output", name): dtype_from(dtype) for name, dtype in given.items()}

    def given_call(
        self,
        inputs: Mapping[str, Any],
        attrs: Mapping[str, Any],
        outputs: Wanted,
        choices: Choices = NO_CHOICES,
    ) -> Call:
        if choices is NO_CHOICES and not self._has_lists:
            if call := self._familiar_call(inputs, attrs, outputs):
                return call
        else:
            chosen = choices.wanted(self.rows).items()
            outputs = {slot: dtype for slot, dtype in chosen if slot.role == "output"} | {**outputs}
        arrays = typed_inputs(self.rows, inputs, choices)
        dtypes = {Slot("input", name): _dtype(name, value) for name, value in arrays.items()}
        wanted = {slot: dtype for slot, dtype in dtypes.items() if dtype} | {**outputs}
        row = self.rows.the_one(wanted)
        call = Call(row, _protected(arrays), self.attributes.complete(attrs), attrs)
        if not self._has_lists:
            key = [getattr(call.inputs.get(name), "dtype", "absent") for name in self._names]
            self._known_rows[(*key, *outputs.items())] = call.row
        return call

    def _familiar_call(
        self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], outputs: Wanted
    ) -> Call | None:
        """The quick way, for plain arrays of dtypes that have been matched before."""
        views: Tensors = {}
        key: list[Any] = []
        for name in self._names:
            array = inputs.get(name)
            if type(array) is np.ndarray and array.flags.aligned:
                views[name] = view = array.view()
                view.setflags(False)  # type: ignore[call-arg]  # the keyword triples its cost
                key.append(array.dtype)
            elif array is None:
                key.append("absent")
            else:
                return None
        row = self._known_rows.get((*key, *outputs.items()))
        if row is None or (len(views) < len(inputs) and inputs.keys() - self._names):
            return None
        return Call(row, views, self.attributes.complete(attrs), attrs)

    def example_call(self, attrs: Mapping[str, Any], outputs: Wanted, choices: Choices) -> Call:
        example = draft(self.rows, choices, attrs, {})
        row = example_row(self.rows, choices, example.inputs, outputs)
        return self.made_call(example, row, choices.seed)

    def made_call(self, call: Draft, row: int, seed: int, stream: str = "") -> Call:
        """Make the inputs, unless they would not fit in memory."""
        attrs = self.attributes.complete(call.attrs)
        require_memory(self.memory_needed(call, row), f"this call of {self.op.name}")

        def made(name: str, own_name: str, recipe: Recipe) -> Array:
            column = self.rows.inputs[name].dtypes
            if recipe.range is None and kind_of(column[row]) == "int":
                # An input that does not go with the main one mostly holds indices: keep them small.
                is_data = column == self.rows.tensors[self.rows.main(call.inputs)].dtypes
                recipe = recipe._replace(range=(-100, 100) if is_data else (0, 3))
            return make(recipe, column[row], own_name, seed, stream)

        inputs: Tensors = {
            name: [made(name, f"{name}[{index}]", each) for index, each in enumerate(recipes)]
            if isinstance(recipes, list)
            else made(name, name, recipes)
            for name, recipes in call.inputs.items()
        }
        return Call(row, _protected(inputs), attrs, call.attrs)

    def memory_needed(self, call: Draft, row: int) -> int:
        """An estimate: an output of no stated shape counts as long as the longest input."""
        longest = max((math.prod(each.shape) for _, _, each in members(call.inputs)), default=0)
        lengths = {name: call.output_elements.get(name, longest) for name in self.rows.outputs}
        needed = self.stated_bytes(call._replace(output_elements=lengths), row)
        if isinstance(self.source, Source) and self.source.is_ours:
            return needed
        return 2 * needed + max(longest, *lengths.values(), 0) * _SCRATCH_BYTES_PER_ELEMENT

    def stated_bytes(self, call: Draft, row: int) -> int:
        """The size of the inputs, and of those outputs whose shapes are known."""
        inputs = [(self.rows.inputs[name], each.shape) for name, _, each in members(call.inputs)]
        outputs = [(self.rows.outputs[name], (n,)) for name, n in call.output_elements.items()]
        return sum(byte_count(tensor.dtypes[row], shape) for tensor, shape in inputs + outputs)

    def compute(self, call: Call) -> Tensors:
        return self.reference().outputs(call)


def _dtype(name: str, value: Array | list[Array]) -> str | None:
    dtypes = distinct(dtype_name(array.dtype) for _, _, array in members({name: value}))
    if len(dtypes) > 1:
        raise Unsupported(
            f"the list `{name}` mixes {listed(dtypes)}", "the tensors of a list share one dtype"
        )
    return dtypes[0] if dtypes else None


def _protected(tensors: Tensors) -> Tensors:
    return {
        name: list(map(_read_only, value)) if isinstance(value, list) else _read_only(value)
        for name, value in tensors.items()
    }


def _read_only(array: Array) -> Array:
    if not (array.dtype.isnative and array.flags.aligned):
        array = array.astype(array.dtype.newbyteorder("="))
    view = array.view()
    view.setflags(write=False)
    return view
