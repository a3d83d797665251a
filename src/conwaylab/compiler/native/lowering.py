"""What the views of `records` and the instructions of `tools` are in LLVM IR.

Every number is an i64, and a truth is 0 or 1.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args, get_origin

from llvmlite import ir

from conwaylab.compiler.cpu.emitter import emit_prefetch
from conwaylab.compiler.flow import INT64
from conwaylab.compiler.native import tools
from conwaylab.compiler.native.records import (
    Kind,
    Pointer,
    Record,
    address_of,
    as_words,
    dtype_of,
    is_shared,
    number_format,
)

ADDRESS = ir.PointerType()
_BYTE = ir.IntType(8)
_EIGHT = ir.VectorType(ir.IntType(32), 8)
_ZEROS = ir.Constant(_EIGHT, None)


class Value(NamedTuple):
    """`kind` is `int`, the class of a record, or a Pointer to some kind."""

    code: Any
    kind: Kind = int


def plain_kind(annotation: Kind) -> Kind:
    """All that is not a view is a number, and so a kernel is just its address."""
    kind = get_origin(annotation) or annotation
    return annotation if isinstance(kind, type) and issubclass(kind, Record | Pointer) else int


def type_of(kind: Kind) -> Any:
    return INT64 if plain_kind(kind) is int else ADDRESS


class Place(NamedTuple):
    """Where a field or an item lies. A record or an inline array is its own address."""

    builder: Any
    address: Any
    kind: Kind
    is_inline: bool = False

    def get(self) -> Value:
        builder, kind = self.builder, plain_kind(self.kind)
        if self.is_inline:
            return Value(self.address, kind)
        if is_shared(self.kind):
            number = builder.load_atomic(self.address, "acquire", self.size, typ=self.width)
            return Value(builder.zext(number, INT64))
        if number_format(self.kind):
            return Value(builder.zext(builder.load(self.address, align=1, typ=self.width), INT64))
        target = builder.load(self.address, typ=type_of(kind))
        # Only Python sets an address, so a store in a loop is no reason to load one again.
        target.set_metadata("invariant.load", builder.module.add_metadata([]))
        return Value(target, kind)

    def set(self, value: Value) -> None:
        if not number_format(self.kind) or value.kind is not int:
            raise TypeError("a loop can only store numbers")
        builder, number = self.builder, self.builder.trunc(value.code, self.width)
        if is_shared(self.kind):
            # The builder's own `store_atomic` fails on a pointer that has no type.
            store = ir.StoreAtomicInstr(builder.block, number, self.address, "release", self.size)
            builder._insert(store)
        else:
            builder.store(number, self.address, align=1)

    @property
    def size(self) -> int:
        return dtype_of(self.kind).itemsize

    @property
    def width(self) -> Any:
        return ir.IntType(8 * self.size)


def field_place(builder: Any, record: Value, name: str) -> Place:
    field = record.kind.FIELDS[name]
    address = builder.gep(record.code, [INT64(field.offset)], source_etype=_BYTE)
    return Place(builder, address, field.kind, bool(field.length))


def item_place(builder: Any, pointer: Value, index: Any) -> Place:
    (item,) = get_args(pointer.kind)
    offset = builder.mul(index, INT64(dtype_of(item).itemsize))
    address = builder.gep(pointer.code, [offset], source_etype=_BYTE)
    return Place(builder, address, item, not number_format(item))


def _call(builder: Any, kernel: Any, *arguments: Any) -> Any:
    words = [each if each.type == INT64 else builder.ptrtoint(each, INT64) for each in arguments]
    kind = ir.FunctionType(INT64, [INT64] * len(words))
    return builder.call(builder.inttoptr(kernel, kind.as_pointer()), words)


def _take_marks(builder: Any, address: Any) -> Any:
    zeros = ir.Constant(ir.VectorType(_BYTE, 64), None)
    marks = builder.load(address, align=1, typ=zeros.type)
    builder.store(zeros, address, align=1)
    return builder.bitcast(builder.icmp_unsigned("!=", marks, zeros), INT64)


def _eight_times(builder: Any, number: Any) -> Any:
    lone = builder.insert_element(_ZEROS, builder.trunc(number, _EIGHT.element), INT64(0))
    return builder.shuffle_vector(lone, lone, _ZEROS)


def _as_bits(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, _BYTE), INT64)


def _match_eight(builder: Any, address: Any, flip: Any, limit: Any) -> Any:
    items = builder.load(address, align=1, typ=_EIGHT)
    flipped = builder.xor(items, _eight_times(builder, flip))
    below = _as_bits(builder, builder.icmp_unsigned("<", flipped, _eight_times(builder, limit)))
    empty = _as_bits(builder, builder.icmp_unsigned("==", items, _ZEROS))
    return builder.or_(below, builder.shl(empty, INT64(8)))


def _exchange(builder: Any, address: Any, *numbers: Any) -> Any:
    old, new = (builder.trunc(number, _EIGHT.element) for number in numbers)
    outcome = builder.cmpxchg(address, old, new, "acq_rel", "acquire")
    return builder.zext(builder.extract_value(outcome, 1), INT64)


def _extreme(relation: str) -> Callable[..., Any]:
    def choose(builder: Any, best: Any, *others: Any) -> Any:
        for other in others:
            best = builder.select(builder.icmp_signed(relation, other, best), other, best)
        return best

    return choose


def _on_numbers(emit: Callable[..., Any]) -> Callable[..., Value]:
    """For an instruction that needs no kinds, and gives a number or nothing."""
    return lambda builder, *values: Value(emit(builder, *(value.code for value in values)))


_ON_NUMBERS: dict[Any, Callable[..., Any]] = {
    int: lambda b, number: number,
    min: _extreme("<"),
    max: _extreme(">"),
    abs: lambda b, number: _extreme(">")(b, number, b.neg(number)),
    address_of: lambda b, address: b.ptrtoint(address, INT64),
    tools.call: _call,
    tools.prefetch: emit_prefetch,
    tools.take_marks: _take_marks,
    tools.match_eight: _match_eight,
    tools.exchange: _exchange,
    tools.take_tickets: lambda b, counter, count: b.atomic_rmw("add", counter, count, "acq_rel"),
    tools.count_ones: lambda b, word: b.ctpop(word),
    tools.lowest_one: lambda b, word: b.cttz(word, ir.IntType(1)(1)),
    tools.without_lowest_one: lambda b, word: b.and_(word, b.sub(word, INT64(1))),
    tools.shift_down: lambda b, word, bits: b.lshr(word, bits),
    tools.shift_up: lambda b, word, bits: b.shl(word, bits),
    tools.wrapping_product: lambda b, first, second: b.mul(first, second),
    tools.wrapping_sum: lambda b, first, second: b.add(first, second),
}
# Each takes the builder and then its arguments as Values.
INSTRUCTIONS: dict[Any, Callable[..., Value]] = {
    **{function: _on_numbers(emit) for function, emit in _ON_NUMBERS.items()},
    as_words: lambda b, pointer: Value(pointer.code, Pointer[int]),
}
