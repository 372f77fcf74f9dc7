"""The call to make when no input is given: the spec's example, varied by the caller's choices."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from opspec.errors import UsageError
from opspec.model import ElementsOf, Example, ExampleTensor, NamedSize, Tensor
from opspec.runner.arrays import Recipe
from opspec.runner.choices import Choices, checked_shape
from opspec.runner.names import grouped, members, require_known, split_member
from opspec.runner.rows import Rows, Slot
from opspec.tensors.shapes import Shape

Recipes = dict[str, Recipe | list[Recipe]]
Template = tuple[int | str, ...]

_DEFAULT_SHAPE = (4, 8)
_DEFAULT_LIST_LENGTH = 2


class Draft(NamedTuple):
    """A call whose dtypes are still open."""

    inputs: Recipes
    attrs: Mapping[str, Any]
    output_elements: Mapping[str, int] = {}  # where a case file states an output's shape


def full_example(rows: Rows, choices: Choices, values: Mapping[str, Any]) -> Example:
    """The example with an entry for each input of the call. Naming an optional input adds it."""
    example = rows.op.example or Example({}, {}, {})
    shaped = [split_member(name)[0] for name in choices.shapes]
    require_known([*shaped, *values], rows.inputs, rows.op.name, "input")
    require_known(choices.sizes, example.sizes, f"the example of {rows.op.name}", "size")
    inputs = {
        name: example.inputs.get(name) or _default_input(tensor, name in shaped)
        for name, tensor in rows.inputs.items()
        if not tensor.optional or name in (*example.inputs, *shaped, *choices.dtypes, *values)
    }
    for name, given in values.items():
        inputs[name] = ExampleTensor(np.array(given, object, ndmin=1).shape, values=given)
    return example._replace(inputs=inputs)


def _default_input(tensor: Tensor, is_shaped: bool) -> ExampleTensor:
    if tensor.value_depend and not is_shaped and all("int" in dtype for dtype in tensor.dtypes):
        # The host reads it, so it is an axis, a size or a count. 1 can be any of those.
        return ExampleTensor((1,), values=(1,))
    return ExampleTensor((1,) if tensor.scalar else _DEFAULT_SHAPE)


def main_template(example: Example) -> Template:
    """The shape that a `--shape` with no name replaces: the first that is more than one number."""
    return next(iter(free_templates(example)), (1,))


def free_templates(example: Example) -> list[Template]:
    """The shapes of the inputs that are neither a single number nor a fixed list of them."""
    return [
        tensor.shape
        for tensor in example.inputs.values()
        if not is_single(tensor.shape)
        and (tensor.values is None or any(isinstance(size, str) for size in tensor.shape))
    ]


def is_single(template: Template) -> bool:
    return all(size == 1 for size in template)


def draft(
    rows: Rows, choices: Choices, attrs: Mapping[str, Any], values: Mapping[str, Any]
) -> Draft:
    """`attrs` override the example's, and `values` fix some inputs."""
    example = full_example(rows, choices, values)
    main = main_template(example)
    sizes = _sizes(example, main, choices)
    shapes = grouped(choices.shapes, rows.input_lists)
    require_known(shapes, rows.inputs, rows.op.name, "input")
    inputs: Recipes = {}
    for name, entry in example.inputs.items():
        shape: Shape | list[Shape] | None = shapes.get(name)
        if shape is None and entry.shape == main and name not in values:
            shape = choices.shape
        if shape is None:
            shape = checked_shape([sizes[d] if isinstance(d, str) else d for d in entry.shape])
        inputs[name] = _recipes(rows.inputs[name], entry, shape)
    stated = {name: _attribute(value, sizes, inputs) for name, value in example.attrs.items()}
    return Draft(inputs, stated | dict(attrs))


def wanted_dtypes(rows: Rows, choices: Choices, inputs: Recipes) -> dict[Slot, str]:
    wanted = choices.wanted(rows)
    if choices.dtype:
        wanted.setdefault(rows.main(inputs), choices.dtype)
    return wanted


def example_row(rows: Rows, choices: Choices, inputs: Recipes, outputs: Mapping[Slot, str]) -> int:
    """The first row that suits the choices. A choice of outputs is left to the caller."""
    wanted = wanted_dtypes(rows, choices, inputs) | dict(outputs)
    row = rows.preferring(rows.held(rows.matching(wanted), inputs), choices.dtype, inputs)
    return rows.the_one(wanted | {Slot("input", n): rows.inputs[n].dtypes[row] for n in inputs})


def _sizes(example: Example, main: Template, choices: Choices) -> dict[str, int]:
    """A new main shape sets the sizes that it names, so that the other inputs follow it."""
    pairs = zip(main, choices.shape or (), strict=False)
    implied = {name: size for name, size in pairs if isinstance(name, str)}
    for name, size in choices.sizes.items():
        if implied.get(name, size) != size:
            raise UsageError(
                f"the size `{name}` is given as {size}, and by the shape as {implied[name]}",
                "give only one of the two",
            )
    return {**example.sizes, **implied, **choices.sizes}


def _recipes(
    tensor: Tensor, entry: ExampleTensor, shape: Shape | list[Shape]
) -> Recipe | list[Recipe]:
    if not isinstance(shape, list):
        if tensor.presence != "dynamic":
            return Recipe(shape, entry.range, entry.values)
        shape = [shape] * (_DEFAULT_LIST_LENGTH if entry.list_length is None else entry.list_length)
    return [Recipe(each, entry.range, entry.values) for each in shape]


def _attribute(value: Any, sizes: Mapping[str, int], inputs: Recipes) -> Any:
    if isinstance(value, NamedSize):
        return sizes[value.name]
    if isinstance(value, ElementsOf):
        recipes = members(inputs)
        return sum(math.prod(recipe.shape) for name, _, recipe in recipes if name == value.input)
    if isinstance(value, tuple):
        return [_attribute(item, sizes, inputs) for item in value]
    return value
