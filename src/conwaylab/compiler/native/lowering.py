"""The LLVM IR for the types, memory accesses, operators and intrinsics that compiled loops use.

Every integer is an i64, and a bool is 0 or 1. A record or a pointer is a bare address. The type of
a value, as the translator sees it, is called its *kind*, to tell it from its LLVM type. A kind is
`int`, a Record class, `Pointer[item]`, KERNEL, or None for a call that returns nothing.
"""

import ast
import inspect
import operator
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, get_args

from llvmlite import ir

from conwaylab.compiler import records
from conwaylab.compiler.cpu.builder import emit_prefetch
from conwaylab.compiler.flow import INT64, splat
from conwaylab.compiler.native import intrinsics
from conwaylab.compiler.records import FieldType, Pointer, Record, dtype_of, number_format

ADDRESS = ir.PointerType()
# This is the kind of a field that is not a number, a record or a pointer. Such a field holds the
# address of some machine code, and a loop can do nothing with it but call it.
KERNEL = object()

_BYTE = ir.IntType(8)
_INT32 = ir.IntType(32)
_EIGHT_ZEROS = ir.Constant(ir.VectorType(_INT32, 8), None)


# Kinds


class Value(NamedTuple):
    """A Value is the result of an expression: an LLVM value, and its kind."""

    code: Any
    kind: FieldType = int

    @property
    def constant(self) -> int | None:
        """The integer, if it is known at compile time."""
        return self.code.constant if isinstance(self.code, ir.Constant) else None


class Signature(NamedTuple):
    """A Signature holds the kinds that a function takes and returns."""

    parameters: list[FieldType]
    result: FieldType


def is_record(kind: FieldType) -> bool:
    return isinstance(kind, type) and issubclass(kind, Record)


def is_pointer(kind: FieldType) -> bool:
    """Return whether a kind is a Pointer to numbers or to records."""
    if getattr(kind, "__origin__", None) is not Pointer:
        return False
    (item,) = get_args(kind)
    return bool(number_format(item)) or is_record(item)


def kind_of(annotation: Any) -> FieldType:
    """Return the kind of the values that an annotation describes."""
    if annotation is None or is_record(annotation) or is_pointer(annotation):
        return annotation
    return int if annotation is bool or number_format(annotation) else KERNEL


def llvm_type(kind: FieldType) -> Any:
    return ADDRESS if is_record(kind) or is_pointer(kind) else INT64


@cache
def signature_of(loop: Callable[..., Any]) -> Signature:
    *parameters, result = map(kind_of, inspect.get_annotations(loop, eval_str=True).values())
    return Signature(parameters, result)


def call_signature(callee: Any, given: list[FieldType]) -> Signature:
    """Return a loop's or intrinsic's signature. Where it allows a choice, follow `given`."""
    if callee in intrinsics.IS_INLINED:
        return signature_of(callee)
    if callee in (int, abs):
        return Signature([int], int)
    if callee in (min, max):
        return Signature([int] * max(len(given), 2), int)
    if callee is intrinsics.call_kernel:
        return Signature([KERNEL, *(kind or int for kind in given[1:])], int)
    *parameters, result = inspect.get_annotations(callee).values()
    if given and is_pointer(given[0]) and parameters[0] is not int:
        # Only the size of the items matters, and not whether threads share them.
        (wanted,), (item,) = get_args(parameters[0]), get_args(given[0])
        if wanted is Any or dtype_of(wanted) == dtype_of(item):
            parameters[0] = given[0]
    return Signature(parameters, kind_of(result))


# Memory


class Place(NamedTuple):
    """A Place is the address of a record's field or of a pointer's item, with its annotation.

    `is_inline` means that a record or an array lies at the address itself, so nothing is loaded.
    """

    builder: Any
    address: Any
    kind: FieldType
    is_inline: bool = False

    def load(self) -> Value:
        builder = self.builder
        kind = kind_of(self.kind)
        if self.is_inline:
            return Value(self.address, kind)
        if kind is not int:
            target = builder.load(self.address, typ=llvm_type(kind))
            # Only Python sets an address, so a store in a loop is no reason to load one again.
            target.set_metadata("invariant.load", builder.module.add_metadata([]))
            return Value(target, kind)
        dtype = dtype_of(self.kind)
        stored_type = ir.IntType(8 * dtype.itemsize)
        if records.is_shared(self.kind):
            number = builder.load_atomic(self.address, "acquire", dtype.itemsize, typ=stored_type)
        else:
            number = builder.load(self.address, align=1, typ=stored_type)
        extend = builder.sext if dtype.kind == "i" else builder.zext
        return Value(extend(number, INT64))

    def store(self, number: Any) -> None:
        builder = self.builder
        size = dtype_of(self.kind).itemsize
        number = builder.trunc(number, ir.IntType(8 * size))
        if records.is_shared(self.kind):
            # The builder's own `store_atomic` fails on a pointer that has no type.
            store = ir.StoreAtomicInstr(builder.block, number, self.address, "release", size)
            builder._insert(store)
        else:
            builder.store(number, self.address, align=1)


def field_place(builder: Any, record: Value, name: str) -> Place:
    field = record.kind.FIELDS[name]
    address = builder.gep(record.code, [INT64(field.offset)], source_etype=_BYTE)
    return Place(builder, address, field.kind, is_inline=bool(field.length))


def item_place(builder: Any, pointer: Value, index: Any) -> Place:
    (item,) = get_args(pointer.kind)
    offset = builder.mul(index, INT64(dtype_of(item).itemsize))
    address = builder.gep(pointer.code, [offset], source_etype=_BYTE)
    return Place(builder, address, item, is_inline=is_record(item))


# Operators


def _floor_correction(builder: Any, remainder: Any, divisor: Any) -> Any:
    """Return -1 where Python's quotient is one less than the machine's, and otherwise 0.

    The machine rounds towards zero and Python rounds down. They differ if there is a remainder
    and its sign is not the divisor's.
    """
    signs_differ = builder.icmp_signed("<", builder.xor(remainder, divisor), INT64(0))
    is_inexact = builder.icmp_signed("!=", remainder, INT64(0))
    return builder.sext(builder.and_(is_inexact, signs_differ), INT64)


def _floor_divide(builder: Any, dividend: Any, divisor: Any) -> Any:
    correction = _floor_correction(builder, builder.srem(dividend, divisor), divisor)
    return builder.add(builder.sdiv(dividend, divisor), correction)


def _modulo(builder: Any, dividend: Any, divisor: Any) -> Any:
    remainder = builder.srem(dividend, divisor)
    correction = _floor_correction(builder, remainder, divisor)
    return builder.add(remainder, builder.and_(divisor, correction))


def _shift_right(builder: Any, number: Any, count: Any) -> Any:
    """Shift by at most 63, which already leaves only the sign.

    LLVM removes the limit wherever it can prove that the count is below it, as in `x >> (n & 63)`.
    """
    is_small = builder.icmp_unsigned("<", count, INT64(63))
    return builder.ashr(number, builder.select(is_small, count, INT64(63)))


# Each operator has a function that applies it to two constants, and one that emits it for two LLVM
# values. The flag "nsw", or "no signed wrap", promises LLVM that the result fits.
OPERATORS: dict[type[ast.operator], tuple[Callable[[int, int], int], Callable[..., Any]]] = {
    ast.Add: (operator.add, partial(ir.IRBuilder.add, flags=["nsw"])),
    ast.Sub: (operator.sub, partial(ir.IRBuilder.sub, flags=["nsw"])),
    ast.Mult: (operator.mul, partial(ir.IRBuilder.mul, flags=["nsw"])),
    ast.FloorDiv: (operator.floordiv, _floor_divide),
    ast.Mod: (operator.mod, _modulo),
    ast.BitAnd: (operator.and_, ir.IRBuilder.and_),
    ast.BitOr: (operator.or_, ir.IRBuilder.or_),
    ast.BitXor: (operator.xor, ir.IRBuilder.xor),
    ast.LShift: (operator.lshift, ir.IRBuilder.shl),
    ast.RShift: (operator.rshift, _shift_right),
}


# Intrinsics


def _call_kernel(builder: Any, kernel: Any, *arguments: Any) -> Any:
    words = [each if each.type == INT64 else builder.ptrtoint(each, INT64) for each in arguments]
    function_type = ir.FunctionType(INT64, [INT64] * len(words))
    return builder.call(builder.inttoptr(kernel, function_type.as_pointer()), words)


def _take_nonzero_mask(builder: Any, address: Any) -> Any:
    zeros = ir.Constant(ir.VectorType(_BYTE, 64), None)
    flags = builder.load(address, align=1, typ=zeros.type)
    builder.store(zeros, address, align=1)
    return builder.bitcast(builder.icmp_unsigned("!=", flags, zeros), INT64)


def _match_eight(builder: Any, address: Any, tag: Any, limit: Any) -> Any:
    def bit_mask(comparisons: Any) -> Any:
        return builder.zext(builder.bitcast(comparisons, _BYTE), INT64)

    items = builder.load(address, align=1, typ=_EIGHT_ZEROS.type)
    untagged = builder.xor(items, splat(builder, builder.trunc(tag, _INT32), items.type))
    limits = splat(builder, builder.trunc(limit, _INT32), items.type)
    matches = bit_mask(builder.icmp_unsigned("<", untagged, limits))
    empties = bit_mask(builder.icmp_unsigned("==", items, _EIGHT_ZEROS))
    return builder.or_(matches, builder.shl(empties, INT64(8)))


def _compare_and_swap(builder: Any, address: Any, old: Any, new: Any) -> Any:
    old, new = builder.trunc(old, _INT32), builder.trunc(new, _INT32)
    outcome = builder.cmpxchg(address, old, new, "acq_rel", "acquire")
    return builder.zext(builder.extract_value(outcome, 1), INT64)


def _fetch_and_add(builder: Any, address: Any, amount: Any) -> Any:
    return builder.atomic_rmw("add", address, amount, "acq_rel")


def _extreme(relation: str, builder: Any, best: Any, *others: Any) -> Any:
    """Return the least of the values if the relation is "<", or the greatest if it is ">"."""
    for other in others:
        best = builder.select(builder.icmp_signed(relation, other, best), other, best)
    return best


# Each function here takes the builder and then the LLVM values of the intrinsic's arguments.
INTRINSICS: dict[Any, Callable[..., Any]] = {
    int: lambda builder, number: number,
    min: partial(_extreme, "<"),
    max: partial(_extreme, ">"),
    abs: lambda builder, number: _extreme(">", builder, number, builder.neg(number)),
    records.address_of: lambda builder, address: builder.ptrtoint(address, INT64),
    records.as_words: lambda builder, address: address,
    intrinsics.call_kernel: _call_kernel,
    intrinsics.prefetch: emit_prefetch,
    intrinsics.take_nonzero_mask: _take_nonzero_mask,
    intrinsics.match_eight: _match_eight,
    intrinsics.compare_and_swap: _compare_and_swap,
    intrinsics.fetch_and_add: _fetch_and_add,
    intrinsics.count_ones: ir.IRBuilder.ctpop,
    # The flag tells LLVM that the word is never zero.
    intrinsics.trailing_zeros: partial(ir.IRBuilder.cttz, flag=ir.IntType(1)(1)),
    intrinsics.logical_shift_right: ir.IRBuilder.lshr,
    intrinsics.wrapping_shift_left: ir.IRBuilder.shl,
    intrinsics.wrapping_multiply: ir.IRBuilder.mul,
    intrinsics.wrapping_add: ir.IRBuilder.add,
}
