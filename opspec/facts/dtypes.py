"""Dtypes, under the names that the tables use."""

from typing import NamedTuple

from opspec.phrases import closest


class Dtype(NamedTuple):
    name: str
    number: int  # its value in ge::DataType
    bits: int | None = None  # None where the width is not fixed
    in_tables: bool = True  # False where the vendor's JSON step refuses it

    @property
    def cpp(self) -> str:
        return {"float32": "DT_FLOAT", "bfloat16": "DT_BF16"}.get(
            self.name, f"DT_{self.name.upper()}"
        )


DTYPES = {
    dtype.name: dtype
    for dtype in (
        Dtype("float32", 0, 32),
        Dtype("float16", 1, 16),
        Dtype("int8", 2, 8),
        Dtype("int32", 3, 32),
        Dtype("uint8", 4, 8),
        Dtype("int16", 6, 16),
        Dtype("uint16", 7, 16),
        Dtype("uint32", 8, 32),
        Dtype("int64", 9, 64),
        Dtype("uint64", 10, 64),
        Dtype("double", 11, 64),
        Dtype("bool", 12, 8),
        Dtype("string", 13),
        Dtype("dual_sub_int8", 14),
        Dtype("dual_sub_uint8", 15),
        Dtype("complex64", 16, 64),
        Dtype("complex128", 17, 128),
        Dtype("qint8", 18, 8),
        Dtype("qint16", 19, 16),
        Dtype("qint32", 20, 32),
        Dtype("quint8", 21, 8),
        Dtype("quint16", 22, 16),
        Dtype("resource", 23),
        Dtype("string_ref", 24),
        Dtype("dual", 25),
        Dtype("variant", 26, in_tables=False),
        Dtype("bfloat16", 27, 16),
        Dtype("undefined", 28, in_tables=False),
        Dtype("int4", 29, 4),
        Dtype("uint1", 30, 1),
        Dtype("int2", 31, 2),
        Dtype("uint2", 32, 2, in_tables=False),
        Dtype("complex32", 33, 32),
        Dtype("hifloat8", 34, 8),
        Dtype("float8_e5m2", 35, 8),
        Dtype("float8_e4m3fn", 36, 8),
        Dtype("float8_e8m0", 37, 8),
        Dtype("float6_e3m2", 38, 6, in_tables=False),
        Dtype("float6_e2m3", 39, 6, in_tables=False),
        Dtype("float4_e2m1", 40, 4),
        Dtype("float4_e1m2", 41, 4),
        Dtype("hifloat4", 42, 4, in_tables=False),
    )
}
BY_NUMBER = {dtype.number: dtype for dtype in DTYPES.values()}
BY_CPP = {dtype.cpp: dtype for dtype in DTYPES.values()}

_OTHER_SPELLINGS = {
    "float": "float32",
    "fp32": "float32",
    "f32": "float32",
    "half": "float16",
    "fp16": "float16",
    "f16": "float16",
    "bf16": "bfloat16",
    "float64": "double",
    "fp64": "double",
    "f64": "double",
    "i8": "int8",
    "i16": "int16",
    "i32": "int32",
    "i64": "int64",
    "u8": "uint8",
    "u16": "uint16",
    "u32": "uint32",
    "u64": "uint64",
    "boolean": "bool",
    "hif8": "hifloat8",
    "fp8_e5m2": "float8_e5m2",
    "fp8_e4m3fn": "float8_e4m3fn",
    "fp8_e8m0": "float8_e8m0",
    "float8_e8m0fnu": "float8_e8m0",
    "fp4x2_e2m1": "float4_e2m1",
    "fp4x2_e1m2": "float4_e1m2",
    "float4_e2m1fn": "float4_e2m1",
}


def dtype_named(spelling: str) -> str | None:
    """The dtype that a spelling certainly means: `fp16`, `Half`, `ge::DT_BF16`, `torch.int8`."""
    word = spelling.strip().lower().rpartition("::")[2].rpartition(".")[2].removeprefix("dt_")
    return word if word in DTYPES else _OTHER_SPELLINGS.get(word)


def suggest_dtype(spelling: str) -> str | None:
    return dtype_named(spelling) or closest(spelling, DTYPES)
