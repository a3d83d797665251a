"""What the `*_code` modules are written with: one compilation policy, and raw memory."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Compiled = TypeVar("Compiled", bound=Callable[..., Any])

_POLICY = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_INT64 = ir.IntType(64)


def _integers(function: Callable[..., Any]) -> Any:
    return types.int64(*[types.int64] * len(inspect.signature(function).parameters))


def compiled(function: Compiled) -> Compiled:
    """Compile a function whose arguments and result are all int64. It may call itself,
    but only with int64 arguments: `+ 0` widens a narrower one.
    """
    result: Compiled = numba.njit(_integers(function), **_POLICY)(function)
    return result


def inlined(function: Compiled) -> Compiled:
    """The same, for a function that should become part of each caller."""
    result: Compiled = numba.njit(_integers(function), forceinline=True, **_POLICY)(function)
    return result


def _view(kind: Any) -> Callable[[int], Any]:
    def at(context: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(kind))

        return kind(types.int64), emit

    view: Callable[[int], Any] = intrinsic(at)
    return view


def record_at(layout: np.dtype[Any]) -> Callable[[int], Any]:
    """A function that sees the memory at an address as a record with named fields."""
    return _view(numba.from_dtype(layout))


uint8_at = _view(types.CPointer(types.uint8))
uint32_at = _view(types.CPointer(types.uint32))
int64_at = _view(types.CPointer(types.int64))


def _operation(count: int, emit: Callable[..., Any]) -> Callable[..., int]:
    """A function of `count` int64s, given as LLVM instructions."""

    def operation(context: Any, *arguments: Any) -> Any:
        def cast_and_emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            numbers = numba.core.cgutils.unpack_tuple(builder, values[0], count)
            kinds = zip(numbers, arguments, strict=True)
            return emit(builder, *(context.cast(builder, *each, types.int64) for each in kinds))

        return types.int64(types.StarArgTuple.from_types(arguments)), cast_and_emit

    result: Callable[..., int] = intrinsic(operation)
    return result


def _call(builder: Any, address: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(_INT64, [_INT64] * len(arguments))
    return builder.call(builder.inttoptr(address, kind.as_pointer()), arguments)


def _prefetch(builder: Any, address: Any) -> Any:
    pointer, flag = builder.inttoptr(address, ir.IntType(8).as_pointer()), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
    function = numba.core.cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [pointer, flag(0), flag(3), flag(1)])
    return address


def _take_marks(builder: Any, address: Any) -> Any:
    """Which of 64 bytes are not zero, as bits. They are all left zero."""
    zeros = ir.Constant(ir.VectorType(ir.IntType(8), 64), None)
    pointer = builder.inttoptr(address, zeros.type.as_pointer())
    marks = builder.load(pointer, align=1, typ=zeros.type)
    builder.store(zeros, pointer, align=1)
    return builder.bitcast(builder.icmp_unsigned("!=", marks, zeros), _INT64)


def _copy_chosen(builder: Any, destination: Any, source: Any, bits: Any) -> Any:
    """Copy those of eight uint32 that have a bit, and zero the rest. Returns which were 0."""
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), 8), None)
    to, origin = (builder.inttoptr(each, zeros.type.as_pointer()) for each in (destination, source))
    words = builder.load(origin, align=1, typ=zeros.type)
    is_chosen = builder.bitcast(builder.trunc(bits, ir.IntType(8)), ir.VectorType(ir.IntType(1), 8))
    builder.store(builder.select(is_chosen, words, zeros), to, align=1)
    is_zero = builder.and_(is_chosen, builder.icmp_unsigned("==", words, zeros))
    return builder.zext(builder.bitcast(is_zero, ir.IntType(8)), _INT64)


copy_chosen = _operation(3, _copy_chosen)
take_marks = _operation(1, _take_marks)
call6, call7 = _operation(7, _call), _operation(8, _call)
prefetch = _operation(1, _prefetch)
count_ones = _operation(1, lambda builder, word: builder.ctpop(word))
lowest_one = _operation(1, lambda builder, word: builder.cttz(word, ir.IntType(1)(1)))
shift_down = _operation(2, lambda builder, word, bits: builder.lshr(word, bits))
# Numba's own * and + promise LLVM that nothing overflows, which hashing needs to.
wrapping_product = _operation(2, lambda builder, a, b: builder.mul(a, b))
wrapping_sum = _operation(2, lambda builder, a, b: builder.add(a, b))


@inlined
def mix(first: int, second: int) -> int:
    """A hash of two words. Its high bits are the best."""
    blend = wrapping_product(first, -0x61C8864680B583EB) ^ second
    return wrapping_product(blend ^ shift_down(blend, 32), -0x3D4D51C2D82B14B1)
