# mypy: disable-error-code="untyped-decorator"
"""Loads, stores and the primitives of formulas, for single values under numba.

numba has no 16-bit floats, so float16 arrays arrive as uint16 and bfloat16 ones as int16.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.extending import intrinsic, overload

from opspec.executor import formulas

_FLOAT, _HALF, _I16, _I32 = ir.FloatType(), ir.HalfType(), ir.IntType(16), ir.IntType(32)
_NAN_BITS = 0x7FC00000


def machine() -> tuple[str, str, str]:
    """The triple, processor and features that numba compiles for."""
    triple, processor, features = cpu_target.target_context.codegen().magic_tuple()
    return triple, processor, features


def converts_halves() -> bool:
    """Whether the processor does. If not, LLVM calls a function that numba does not link."""
    triple, _, features = machine()
    return triple.startswith(("aarch64", "arm64")) or "+f16c" in features.split(",")


def _widen(builder: Any, value: Any, dtype: Any) -> Any:
    if dtype == types.uint16:
        return builder.fpext(builder.bitcast(value, _HALF), _FLOAT)
    if dtype == types.int16:
        return builder.bitcast(builder.shl(builder.zext(value, _I32), _I32(16)), _FLOAT)
    return value


def _narrow(builder: Any, value: Any, dtype: Any) -> Any:
    is_nan = builder.fcmp_unordered("uno", value, value)
    bits = builder.select(is_nan, _I32(_NAN_BITS), builder.bitcast(value, _I32))
    if dtype == types.int16:
        odd = builder.and_(builder.lshr(bits, _I32(16)), _I32(1))
        rounded = builder.add(builder.add(bits, _I32(0x7FFF)), odd)
        return builder.trunc(builder.lshr(rounded, _I32(16)), _I16)
    value = builder.bitcast(bits, _FLOAT)
    return builder.bitcast(builder.fptrunc(value, _HALF), _I16) if dtype == types.uint16 else value


def _pointers(context: Any, builder: Any, kinds: Any, arrays: Any, index: Any) -> Any:
    for position, kind in enumerate(kinds):
        array = context.make_array(kind)(context, builder, builder.extract_value(arrays, position))
        yield builder.gep(array.data, [index], inbounds=True), kind.dtype


@intrinsic
def load(_: Any, arrays: Any, index: Any) -> Any:
    """The element at `index` of each array, widened."""
    widened = types.Tuple([types.float32 if a.dtype.bitwidth == 16 else a.dtype for a in arrays])

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointers = _pointers(context, builder, arrays, *args)
        values = [_widen(builder, builder.load(pointer), dtype) for pointer, dtype in pointers]
        return context.make_tuple(builder, widened, values)

    return widened(arrays, types.intp), build


@intrinsic
def store(_: Any, arrays: Any, index: Any, values: Any) -> Any:
    """Narrows each value into its array at `index`."""
    if list(values) != [types.float32] * len(arrays):
        return None  # a formula that widened must not compile

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        for position, (pointer, dtype) in enumerate(_pointers(context, builder, arrays, *args[:2])):
            value = builder.extract_value(args[2], position)
            builder.store(_narrow(builder, value, dtype), pointer)
        return context.get_dummy_value()

    return types.none(arrays, types.intp, values), build


@intrinsic
def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.fma(*args)

    return types.float32(a, b, c), build


@intrinsic
def _to_half(_: Any, x: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.fpext(builder.fptrunc(args[0], _HALF), _FLOAT)

    return types.float32(x), build


for _primitive in formulas.fma, formulas.short_fma:
    overload(_primitive, strict=False)(lambda a, b, c: lambda a, b, c: _fma(a, b, c))
overload(formulas.to_half, strict=False)(lambda x: lambda x: _to_half(x))
