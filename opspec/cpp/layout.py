"""Where the parts of a definition lie in its file, for edits in place."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Direction = Literal["input", "output"]
ListRole = Literal["dtypes", "formats", "unknown_formats", "bin_dtypes", "bin_formats"]
"""Named as the fields of `model.Tensor`."""


class Range(NamedTuple):
    """Byte offsets into the file as stored, BOM and CRs included. `end` is exclusive."""

    start: int
    end: int


class ListKey(NamedTuple):
    soc: str
    direction: Direction
    tensor: str
    role: ListRole


class ListSource(NamedTuple):
    """Where one list came from. Tensors and SoCs that share a list get the same ranges."""

    # literal: `{a, b}`, inline or through constants, parameters or a macro's body.
    # repeated: `vector(n, value)`. computed: anything else, which has no ranges.
    kind: Literal["literal", "repeated", "computed"]
    values: tuple[str, ...]  # as the builder got them, before rows are expanded
    axis: bool  # from DataTypeList or FormatList (or parallel to one), and not a column
    followed: bool = False  # the tensor does not state it, but takes it through Follow
    other_file: str | None = None  # the header that holds the ranges, if not the file itself
    braces: Range | None = None  # literal: from `{` to just after `}`
    elements: tuple[Range, ...] = ()  # literal: one per value. repeated: the one value
    count: Range | None = None  # repeated: the number that n comes from; None for `x.size()`


class ConfigCall(NamedTuple):
    """One `AddConfig` that ran. A range is None where a header or a macro holds that part."""

    soc: str
    statement: Range | None  # the whole statement with its `;`, shared by chained calls
    call: Range | None  # from the word `AddConfig` to just after its `)`
    soc_literal: Range | None  # with its quotes; None unless the argument itself is a literal
    config: str | None  # the text of the second argument, if there is one
    conditional: bool  # under #if
    direct: bool  # the statement stands in the constructor itself: in no loop, branch or helper


class Layout(NamedTuple):
    """A range is None where that part is in a header or comes from a macro."""

    class_range: Range | None  # from `class` to just after the `;`
    constructor_body: Range | None  # from `{` to just after `}`; outside the class if out of line
    comments: tuple[Range, ...]  # in the class or the constructor; `//` ones lack the line end
    conditionals: tuple[Range, ...]  # the #if, #elif, #else and #endif lines in the same places
    # Absent: lists that are not stated, and formats forced to ND or dtypes set by `To`.
    lists: Mapping[ListKey, ListSource]
    configs: tuple[ConfigCall, ...]  # in the order in which they ran
