"""What AddLora refuses."""

from opspec.errors import OpspecError
from opspec.executor.job import Array
from opspec.kernels.shapes import wrong_shape

LAYOUTS = {
    "y": ("B", "H3"),
    "x": ("B", "H1"),
    "weightB": ("W", "L", "H2", "R"),
    "indices": ("B",),
    "weightA": ("W", "L", "R", "H1"),
}
MEANINGS = {
    "B": "the number of rows",
    "W": "the number of adapters",
    "L": "the number of layers",
    "R": "the adapters' rank",
    "H1": "the width of `x`",
    "H2": "the width of the update",
    "H3": "the width of `y`",
}
MOST = {"W": 32, "L": 32, "H1": 131072, "H2": 131072, "H3": 131072}
MULTIPLES_OF_16 = ("H1", "H2", "H3", "R")
MOST_RANK_WITH_WEIGHT_A = 128


def check_shapes(y: Array, x: Array, weightB: Array, indices: Array, weightA: Array | None) -> None:
    sizes: dict[str, int] = {}
    for name, tensor in zip(LAYOUTS, (y, x, weightB, indices, weightA), strict=True):
        if tensor is None:
            continue
        if tensor.ndim != len(LAYOUTS[name]):
            raise wrong_shape(name, tensor, f"have rank {len(LAYOUTS[name])}", _layout(name))
        for symbol, size in zip(LAYOUTS[name], tensor.shape, strict=True):
            if rule := _broken_rule(symbol, size, sizes.setdefault(symbol, size)):
                raise OpspecError(
                    f"`{name}` has shape {list(tensor.shape)}, but {symbol} must be {rule}",
                    f"{_layout(name)}, where {symbol} is {MEANINGS[symbol]}",
                )
    if weightA is None and sizes["H1"] != sizes["R"]:
        raise OpspecError(
            f"`x` has {sizes['H1']} columns, but without `weightA` it must have {sizes['R']}, "
            "the last dimension of `weightB`",
            "pass `weightA`, or an `x` that is already multiplied by it",
        )
    if weightA is not None and sizes["R"] > MOST_RANK_WITH_WEIGHT_A:
        raise OpspecError(
            f"`weightA` has shape {list(weightA.shape)}, "
            f"but R must be at most {MOST_RANK_WITH_WEIGHT_A}",
            f"{_layout('weightA')}; a larger R is accepted only without `weightA`",
        )


def _layout(name: str) -> str:
    return f"`{name}` is [{', '.join(LAYOUTS[name])}]"


def _broken_rule(symbol: str, size: int, first_size: int) -> str | None:
    if size != first_size:
        first = next(name for name, layout in LAYOUTS.items() if symbol in layout)
        return f"{first_size}, as in `{first}`"
    if size == 0:
        return "above 0"
    if size > MOST.get(symbol, size):
        return f"at most {MOST[symbol]}"
    if symbol in MULTIPLES_OF_16 and size % 16:
        return "a multiple of 16"
    return None


def check_attributes(y: Array, weightB: Array, layer: int, offset: int, slice_size: int) -> None:
    _, layers, width, _ = weightB.shape
    if not 0 <= layer < layers:
        raise OpspecError(
            f"`layer_idx` is {layer}, but must be from 0 to {layers - 1}",
            f"{_layout('weightB')}, and L, {MEANINGS['L']}, is {layers}",
        )
    if width > y.shape[1]:
        raise OpspecError(
            f"`weightB` updates {width} columns, but `y` has only {y.shape[1]}",
            f"{_layout('weightB')} and {_layout('y')}, where H2 is at most H3",
        )
    if not 0 <= offset <= y.shape[1] - width:
        raise OpspecError(
            f"`y_offset` is {offset}, but must be from 0 to {y.shape[1] - width}",
            f"the {width} columns that `weightB` updates must lie within the {y.shape[1]} of `y`",
        )
    if slice_size not in (-1, width):
        raise OpspecError(
            f"`y_slice_size` is {slice_size}, but must be -1 or {width}",
            f"the device always updates {width} columns, the H2 of `weightB`; "
            "to update fewer, pass a smaller `weightB`",
        )


def check_indices(indices: Array, adapters: int) -> None:
    row = indices.argmax()
    if indices[row] > adapters:
        raise OpspecError(
            f"`indices` holds {indices[row]} at row {row}, but W, {MEANINGS['W']}, is {adapters}",
            f"use 0 to {adapters - 1} for an adapter, and -1 or {adapters} to leave a row as it is",
        )
