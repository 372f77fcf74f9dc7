"""What a comparison found, as data."""

from typing import NamedTuple

from opspec.comparison.standards import Tolerance, Totals

Number = int | float | complex
LAST_POWER = 32  # a histogram's last bin takes every error above 2^32 ulp


class Element(NamedTuple):
    position: tuple[int, ...]
    offset: int  # in the flattened tensor
    expected: Number
    actual: Number
    error: float  # absolute; inf where an inf or NaN does not match
    ulp: float  # the error, in steps of the output's dtype at the expected value


class Bin(NamedTuple):
    """The bad elements whose error in ulp is above the last bin's `most` and up to this one's."""

    most: float
    elements: int


class BadElements(NamedTuple):
    """The elements that are outside the tolerance or above the largest error allowed."""

    total: int
    first: int  # offsets in the flattened tensor
    last: int
    where: str  # such as "the tail", "one block" or "everywhere"
    strip: tuple[float, ...]  # the share that is bad in each equal part of the tensor
    worst: tuple[Element, ...]
    histogram: tuple[Bin, ...]  # finite pairs only
    estimated: bool  # whether the histogram comes from a sample


class Output(NamedTuple):
    """The verdict on one output tensor. It is false if that failed."""

    case: str | None
    name: str
    faults: tuple[str, ...]
    hints: tuple[str, ...] = ()
    dtype: str | None = None
    shape: tuple[int, ...] | None = None
    expected_file: str | None = None
    actual_file: str | None = None
    # These three are None where the values could not be compared.
    tolerance: Tolerance | None = None
    totals: Totals | None = None
    bad: BadElements | None = None

    @property
    def passed(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.passed
