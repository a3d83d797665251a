"""A thin layer over llvmlite's builder for the CPU: memory, vectors and gates.

Every kernel is one function named `kernel` whose arguments and result are 64-bit integers.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import INT64, Flow, Int, Vector, intrinsic, raw
from conwaylab.compiler.logic.circuit import AND, AND_NOT, NOR, OR, XOR, ternary_table


def emit_prefetch(builder: ir.IRBuilder, pointer: Any) -> None:
    flags = map(ir.IntType(32), (0, 3, 1))  # to read, into every cache, as data
    intrinsic(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, *flags)


class Emitter(Flow):
    def __init__(self, target: Target, arguments: int, lane_bits: int, lanes: int) -> None:
        super().__init__(target.triple, arguments)
        self.target = target
        self.lane_bits, self.lanes = lane_bits, lanes
        self.vector = ir.VectorType(ir.IntType(lane_bits), lanes)

    def finish(self, result: Int | int = 0) -> ir.Module:
        self.builder.ret(raw(result))
        return self.module

    def _pointer(self, address: Int, offset: Int | int, kind: Any) -> Any:
        base = self.builder.inttoptr(address.value, ir.IntType(8).as_pointer())
        return self.builder.bitcast(self.builder.gep(base, [raw(offset)]), kind.as_pointer())

    def load(self, address: Int, offset: Int | int = 0, kind: Any = None) -> Vector:
        pointer = self._pointer(address, offset, kind or self.vector)
        return self.builder.load(pointer, align=1, typ=kind or self.vector)

    def load_int(self, address: Int, offset: Int | int = 0, bits: int = 64) -> Int:
        value = self.load(address, offset, ir.IntType(bits))
        return Int(self.builder, self.builder.zext(value, INT64))

    def store(self, value: Vector, address: Int, offset: Int | int = 0) -> None:
        self.builder.store(value, self._pointer(address, offset, value.type), align=1)

    def load_ints(self, address: Int, count: int) -> list[Int]:
        return [self.load_int(address, 8 * n) for n in range(count)]

    def store_int(
        self, number: Int | int, address: Int, offset: Int | int = 0, bits: int = 64
    ) -> None:
        self.store(self.builder.trunc(raw(number), ir.IntType(bits)), address, offset)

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
        if table == NOR:
            return self.builder.not_(self.builder.or_(a, b))
        return {AND: self.builder.and_, OR: self.builder.or_, XOR: self.builder.xor}[table](a, b)

    def _ternary_gate(self, table: int, operands: Sequence[Vector]) -> Vector:
        table = ternary_table(table, len(operands))
        unit = "q" if self.lane_bits == 64 else "d"
        name = f"llvm.x86.avx512.pternlog.{unit}.{self.lane_bits * self.lanes}"
        three = [*operands, operands[0]][:3]
        return intrinsic(self.builder, name, self.vector, *three, ir.IntType(32)(table))
