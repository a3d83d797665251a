"""A thin layer over llvmlite's builder: integer arithmetic, loops, vectors and gates.

Every kernel is one function named `kernel` whose arguments and result are 64-bit integers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.logic.circuit import AND, AND_NOT, OR, XOR, bitwise_gate, variables

Vector = Any  # an llvmlite value
INT64 = ir.IntType(64)
_TERNARY_OPERANDS = variables(3)


def _arithmetic(operation: str) -> Callable[[Int, Int | int], Int]:
    def apply(self: Int, other: Int | int) -> Int:
        return Int(self.builder, getattr(self.builder, operation)(self.value, _raw(other)))

    return apply


@dataclass(frozen=True, eq=False)
class Int:
    """A 64-bit integer or address at run time."""

    builder: ir.IRBuilder
    value: Any

    __add__ = _arithmetic("add")
    __sub__ = _arithmetic("sub")
    __mul__ = _arithmetic("mul")
    __floordiv__ = _arithmetic("udiv")
    __and__ = _arithmetic("and_")
    __or__ = _arithmetic("or_")
    __rshift__ = _arithmetic("lshr")

    def compare(self, relation: str, other: Int | int) -> Any:
        return self.builder.icmp_signed(relation, self.value, _raw(other))


def _raw(number: Int | int) -> Any:
    return number.value if isinstance(number, Int) else INT64(number)


def _intrinsic(builder: ir.IRBuilder, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    function = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
    return builder.call(function, operands)


def emit_prefetch(builder: ir.IRBuilder, pointer: Any) -> None:
    flags = map(ir.IntType(32), (0, 3, 1))  # to read, into every cache, as data
    _intrinsic(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, *flags)


@dataclass
class Loop:
    """Inside a loop, set `carried` to the values for the next turn. After it, read the last."""

    index: Int
    carried: list[Vector]


class Emitter:
    def __init__(self, target: Target, arguments: int, lane_bits: int, lanes: int) -> None:
        self.target = target
        self.lane_bits, self.lanes = lane_bits, lanes
        self.vector = ir.VectorType(ir.IntType(lane_bits), lanes)
        self.module = ir.Module()
        self.module.triple = target.triple
        function = ir.Function(self.module, ir.FunctionType(INT64, [INT64] * arguments), "kernel")
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.arguments = [Int(self.builder, argument) for argument in function.args]

    def finish(self, result: Int | int = 0) -> ir.Module:
        self.builder.ret(_raw(result))
        return self.module

    @contextmanager
    def loop(
        self, start: Int | int, stop: Int | int, step: Int | int = 1, carried: Sequence[Vector] = ()
    ) -> Iterator[Loop]:
        """`for index in range(start, stop, step)`, with values carried from turn to turn."""
        builder = self.builder
        before, body, after = builder.block, *(builder.append_basic_block() for _ in range(2))
        first = [_raw(start), *carried]
        builder.cbranch(builder.icmp_signed("<", _raw(start), _raw(stop)), body, after)
        builder.position_at_end(body)
        current = [builder.phi(value.type) for value in first]
        loop = Loop(Int(builder, current[0]), current[1:])
        yield loop
        following, end = [(loop.index + step).value, *loop.carried], builder.block
        builder.cbranch(builder.icmp_signed("<", following[0], _raw(stop)), body, after)
        builder.position_at_end(after)
        final = [builder.phi(value.type) for value in first]
        for phis in (current, final):
            for phi, initial, latest in zip(phis, first, following, strict=True):
                phi.add_incoming(initial, before)
                phi.add_incoming(latest, end)
        loop.carried = final[1:]

    def choose(self, condition: Any, yes: Int | int, no: Int | int) -> Int:
        return Int(self.builder, self.builder.select(condition, _raw(yes), _raw(no)))

    def either(
        self, condition: Any, yes: Callable[[], list[Vector]], no: Callable[[], list[Vector]]
    ) -> list[Vector]:
        """The values of whichever branch runs."""
        outcomes = []
        with self.builder.if_else(condition) as branches:
            for branch, emit in zip(branches, (yes, no), strict=True):
                with branch:
                    outcomes.append((emit(), self.builder.block))
        merged = [self.builder.phi(value.type) for value in outcomes[0][0]]
        for values, block in outcomes:
            for phi, value in zip(merged, values, strict=True):
                phi.add_incoming(value, block)
        return merged

    def _pointer(self, address: Int, offset: Int | int, kind: Any) -> Any:
        base = self.builder.inttoptr(address.value, ir.IntType(8).as_pointer())
        return self.builder.bitcast(self.builder.gep(base, [_raw(offset)]), kind.as_pointer())

    def load(self, address: Int, offset: Int | int = 0, kind: Any = None) -> Vector:
        pointer = self._pointer(address, offset, kind or self.vector)
        return self.builder.load(pointer, align=1, typ=kind or self.vector)

    def load_int(self, address: Int, offset: Int | int = 0, bits: int = 64) -> Int:
        value = self.load(address, offset, ir.IntType(bits))
        return Int(self.builder, self.builder.zext(value, INT64))

    def store(self, value: Vector, address: Int, offset: Int | int = 0) -> None:
        self.builder.store(value, self._pointer(address, offset, value.type), align=1)

    def prefetch(self, address: Int) -> None:
        emit_prefetch(self.builder, self._pointer(address, 0, ir.IntType(8)))

    def constant(self, lanes: int | Sequence[int]) -> Vector:
        return ir.Constant(self.vector, [lanes] * self.lanes if isinstance(lanes, int) else lanes)

    def broadcast(self, scalar: Any, lanes: int = 0) -> Vector:
        zeros = ir.Constant(ir.VectorType(scalar.type, lanes or self.lanes), None)
        lone = self.builder.insert_element(zeros, scalar, INT64(0))
        return self.shuffle(lone, lone, [0] * zeros.type.count)

    def nonzero_lanes(self, vector: Vector) -> Any:
        """An integer with a bit for each lane."""
        is_set = self.builder.icmp_unsigned("!=", vector, ir.Constant(vector.type, None))
        return self.builder.bitcast(is_set, ir.IntType(vector.type.count))

    def shuffle(self, first: Vector, second: Vector, picks: Sequence[int]) -> Vector:
        mask = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), list(picks))
        return self.builder.shuffle_vector(first, second, mask)

    def shift(self, value: Vector, bits: int) -> Vector:
        """Each lane moved up by `bits`, or down if that is negative."""
        move = self.builder.shl if bits > 0 else self.builder.lshr
        return move(value, self.constant(abs(bits)))

    def gate(self, table: int, *operands: Vector) -> Vector:
        if self.target.ternary:
            return self._ternary_gate(table, operands)
        a, b = operands
        if table == AND_NOT:
            return self.builder.and_(a, self.builder.not_(b))
        return {AND: self.builder.and_, OR: self.builder.or_, XOR: self.builder.xor}[table](a, b)

    def _ternary_gate(self, table: int, operands: Sequence[Vector]) -> Vector:
        table = bitwise_gate(table, *_TERNARY_OPERANDS[: len(operands)]) & 0xFF
        unit = "q" if self.lane_bits == 64 else "d"
        name = f"llvm.x86.avx512.pternlog.{unit}.{self.lane_bits * self.lanes}"
        three = [*operands, operands[0]][:3]
        return _intrinsic(self.builder, name, self.vector, *three, ir.IntType(32)(table))
