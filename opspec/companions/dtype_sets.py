"""The dtype sets of a prototype: `TensorType({DT_FLOAT, DT_INT8})`, `TensorType::BasicType()`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from opspec.companions.source import Extent
from opspec.facts.dtypes import BY_CPP, dtype_named
from opspec.limits import MAX_NESTING

_SIGNED = frozenset({"int8", "int16", "int32", "int64"})
_UNSIGNED = frozenset({"uint8", "uint16", "uint32", "uint64"})
_COMPLEX = frozenset({"complex32", "complex64", "complex128"})
_QUANTIZED = frozenset({"qint8", "qint16", "qint32", "quint8", "quint16"})
_FLOAT = frozenset({"float16", "float32", "bfloat16"})
_REAL = _SIGNED | _UNSIGNED | _FLOAT | {"double"}

NAMED_SETS: Mapping[str, frozenset[str]] = {
    "ALL": _REAL | _COMPLEX | _QUANTIZED | {"bool", "resource", "string"},
    "BasicType": _REAL | _COMPLEX | _QUANTIZED,
    "ComplexDataType": _COMPLEX,
    "FLOAT": _FLOAT,
    "FloatingDataType": frozenset({"float16", "float32", "double"}),
    "IndexNumberType": frozenset({"int32", "int64"}),
    "IntegerDataType": _SIGNED | _UNSIGNED,
    "NumberType": _REAL | _COMPLEX | {"qint8", "qint32", "quint8"},
    "OrdinaryType": _REAL | _COMPLEX | {"bool"},
    "QuantifiedType": _QUANTIZED,
    "RealNumberType": _REAL,
    "SignedDataType": _SIGNED,
    "UnaryDataType": _FLOAT | _COMPLEX | {"double"},
    "UnsignedDataType": _UNSIGNED,
}
"""The static members of ge::TensorType."""

_WORD = re.compile(r"\w+")
_WRAPPERS = frozenset({"ge", "TensorType", "ListTensorType", "DataType"})
# The macros discard a set unread, so these undefined names compile, and are in common use.
_USUAL_ALIAS = re.compile(r"DT_(?:FLOAT32|BFLOAT16|FP8_[A-Z0-9]+|FP4X2_[A-Z0-9]+)")
_MEANT_AS_DTYPE = re.compile(r"(?i)DT_\w*|\w{0,2}_?(?:U?INT|B?FLOAT|B?FP?|COMPLEX)\d+|D._\w+")


class DtypeSet(NamedTuple):
    extent: Extent  # the whole expression
    dtypes: frozenset[str]
    misspelt: Mapping[str, Extent]  # names that were meant as dtypes
    unresolved: str | None  # a name that may stand for any dtypes, as a macro from elsewhere does


class DtypeSets:
    """Reads the sets of one header. Only their words count: real ones have odd brackets."""

    def __init__(self, code: str, macros: Mapping[str, Extent]) -> None:
        self._code = code
        self._macros = macros
        self._expanded: dict[str, DtypeSet | None] = {}

    def read(self, extent: Extent, depth: int = 0) -> DtypeSet:
        dtypes: set[str] = set()
        misspelt: dict[str, Extent] = {}
        unresolved = None
        for word, place in self._words(extent).items():
            if word in BY_CPP:
                dtypes.add(BY_CPP[word].name)
            elif word in NAMED_SETS:
                dtypes |= NAMED_SETS[word]
            elif macro := self._expand(word, depth):
                dtypes |= macro.dtypes
                misspelt = misspelt or dict(macro.misspelt)
                unresolved = unresolved or macro.unresolved
            elif _USUAL_ALIAS.fullmatch(word) and (dtype := dtype_named(word)):
                dtypes.add(dtype)
            elif _MEANT_AS_DTYPE.fullmatch(word):
                misspelt[word] = Extent(*place.span())
            else:
                unresolved = unresolved or word
        return DtypeSet(extent, frozenset(dtypes), misspelt, unresolved)

    def _words(self, extent: Extent) -> dict[str, re.Match[str]]:
        words: dict[str, re.Match[str]] = {}
        for word in _WORD.finditer(self._code, *extent):
            if word[0] not in _WRAPPERS:
                words.setdefault(word[0], word)
        return words

    def _expand(self, name: str, depth: int) -> DtypeSet | None:
        if name in self._macros and name not in self._expanded and depth < MAX_NESTING:
            self._expanded[name] = None  # a macro that names itself stays unresolved
            self._expanded[name] = self.read(self._macros[name], depth + 1)
        return self._expanded.get(name)
