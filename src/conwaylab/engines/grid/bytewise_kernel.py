"""The inner loops of `bytewise`. A lane of a vector is one cell, and a plane is its lowest bit.

Rows move a whole vector at a time, which runs on past a row's end into rows that are yet to be
written. Only at the very end of an array do they move byte by byte.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import Int, Vector, call_intrinsic
from conwaylab.compiler.logic.stencil import Stencil, stencils_for
from conwaylab.core.rule import Rule
from conwaylab.engines.grid.bytewise import BoardShape, GhostCopy, vector_bytes

_BYTE = ir.IntType(8)
_LOWEST_BITS = 0x0101010101010101


def write(rule: Rule, target: Target) -> Any:
    """kernel(shape, scratch, source, result, boards, generations, phase, frame pitch).

    Each generation after the first goes a frame pitch further on. That may be 0 only if the board
    is one band.
    """
    return _BytewiseWriter(rule, target).write()


class _BytewiseWriter:
    def __init__(self, rule: Rule, target: Target) -> None:
        self.size, self.planes = vector_bytes(target), rule.planes
        self.code = code = KernelBuilder(target, 8, 64, self.size // 8)
        self.stencils, self.bytes = (
            stencils_for(rule, target.ternary),
            ir.VectorType(_BYTE, self.size),
        )
        record, self.scratch = code.arguments[:2]
        self.shape = code.load_fields(BoardShape, record)
        self.wraps = self.shape.wraps.differs_from(0)

    def write(self) -> Any:
        code, shape = self.code, self.shape
        source, result, boards, generations, phase, frame_pitch = code.arguments[2:]
        area = shape.width * shape.height
        size = area * boards
        with code.loop(0, size, area) as board, code.loop(0, generations) as generation:
            after = result + generation.index * frame_pitch
            before = source.where(generation.index.equals(0), after - frame_pitch)
            with code.loop(0, shape.height, shape.band_rows) as band:
                rest = shape.height - band.index
                rows = rest.signed_min(shape.band_rows)
                self._gather(before + board.index, before + size, band.index, rows)
                first = after + board.index + band.index * shape.width
                is_even = ((phase + generation.index) & 1).equals(0)
                code.branch_on_phase(is_even, self.stencils, self._step, first, after + size, rows)
        return code.finish()

    def _gather(self, board: Int, end: Int, top: Int, rows: Int) -> None:
        """Fill the scratch with a band and the cells all round it."""
        code, shape = self.code, self.shape
        lines = self.scratch + self.size
        is_first, is_last = top.equals(0), (top + rows).equals(shape.height)
        for is_outside, inner, outer, line in (
            (is_first, top - 1, shape.height - 1, lines),
            (is_last, top + rows, 0, lines + (rows + 1) * shape.pitch),
        ):
            row = board + code.convert(outer).where(is_outside, inner) * shape.width
            is_dead = is_outside & ~self.wraps
            with code.builder.if_else(is_dead.value) as (dead, live):
                with dead, code.loop(0, shape.pitch, self.size) as each:
                    code.store(code.constant(0), line, each.index)
                with live:
                    self._copy_rows(row, end, line, 1)
        self._copy_rows(board + top * shape.width, end, lines + shape.pitch, rows)
        with code.loop(0, shape.stitch_count * GhostCopy.SIZE, GhostCopy.SIZE) as each:
            copy = code.load_fields(GhostCopy, shape.stitches + each.index)
            code.store(code.load(self.scratch, copy.origin, _BYTE), self.scratch, copy.destination)

    def _copy_rows(self, first: Int, end: Int, lines: Int, count: Int | int) -> None:
        code, builder, shape = self.code, self.code.builder, self.shape
        kept = builder.sext(self.wraps.value, _BYTE)
        with code.loop(first, first + shape.width * count, shape.width, [lines]) as row:
            (line,) = row.carried
            has_room = (row.index + shape.pitch).compare_signed("<=", end + self.size)
            with builder.if_else(has_room.value, likely=True) as (in_vectors, in_bytes):
                with in_vectors:
                    code.store(code.load(row.index), line)
                    with code.loop(self.size, shape.width, self.size) as each:
                        code.store(code.load(row.index, each.index), line, each.index)
                with in_bytes:
                    self._copy_bytes(row.index, line, shape.width)
            for ghost, cell in ((-1, shape.width - 1), (shape.width, 0)):
                code.store(builder.and_(code.load(row.index, cell, _BYTE), kept), line, ghost)
            row.carried = [line + shape.pitch]

    def _copy_bytes(self, source: Int, result: Int, count: Int) -> None:
        with self.code.loop(0, count) as each:
            self.code.store(self.code.load(source, each.index, _BYTE), result, each.index)

    def _step(self, stencil: Stencil, first: Int, end: Int, rows: Int) -> list[Vector]:
        """Walk down each column of vectors, the last first, since it runs on into the first."""
        code, shape = self.code, self.shape

        def across(place: Int) -> list[Vector]:
            sides = [self._planes(code.load(place, side)) for side in (-1, 0, 1)]
            seen = [side[n] for n in range(stencil.seen_planes) for side in sides]
            return stencil.across.run(seen, code.gate)

        with code.loop(self.size, shape.pitch, self.size) as column:
            x = shape.pitch - self.size - column.index
            top = self.scratch + self.size + x
            carried = [*across(top), *across(top + shape.pitch), top + shape.pitch]
            stop = first + x + rows * shape.width
            with code.loop(first + x, stop, shape.width * 2, carried) as pair:
                *above, upper = pair.carried
                lower, next_upper = upper + shape.pitch, upper + shape.pitch * 2
                below = [*across(lower), *across(next_upper)]
                own = [
                    self._planes(code.load(row))[stencil.seen_planes :] for row in (upper, lower)
                ]
                planes = stencil.down.run([*above, *below, *own[0], *own[1]], code.gate)
                states = self._states(planes[: self.planes]), self._states(planes[self.planes :])
                self._store_pair(states, pair.index, stop, end, shape.width - x)
                pair.carried = [*below, next_upper]
        return []

    def _store_pair(
        self, states: Sequence[Vector], first: Int, stop: Int, end: Int, rest: Int
    ) -> None:
        """Two rows, or one if the second is past `stop`. Their last `rest` cells are from here."""
        code, builder, shape = self.code, self.code.builder, self.shape
        places, last_whole = (first, first + shape.width), end - self.size + 1
        has_room = places[1].compare_signed("<", stop.signed_min(last_whole))
        with builder.if_else(has_room.value, likely=True) as (whole, in_bytes):
            with whole:
                for vector, place in zip(states, places, strict=True):
                    code.store(vector, place)
            with in_bytes:
                count = rest.signed_min(self.size)
                spare = self.scratch + (shape.band_rows + 3) * shape.pitch + self.size
                for vector, place in zip(states, places, strict=True):
                    code.store(vector, spare)
                    self._copy_bytes(spare, place, count.where(place.compare_signed("<", stop)))

    def _planes(self, states: Vector) -> list[Vector]:
        """As `bitmap.split_planes`."""
        if self.planes == 1:
            return [states]
        code, builder = self.code, self.code.builder
        cells, one = builder.bitcast(states, self.bytes), self.bytes([1] * self.size)
        is_one = builder.sext(builder.icmp_unsigned("==", cells, one), self.bytes)
        higher = call_intrinsic(builder, f"llvm.usub.sat.v{self.size}i8", self.bytes, cells, one)
        first, rest = (builder.bitcast(each, code.vector) for each in (is_one, higher))
        return [first, *(code.shift(rest, -bit) for bit in range(self.planes - 1))]

    def _states(self, planes: list[Vector]) -> Vector:
        """As `bitmap.join_planes`. No sum carries from one byte into the next."""
        code, builder = self.code, self.code.builder
        first, *rest = (builder.and_(plane, code.constant(_LOWEST_BITS)) for plane in planes)
        parts = [code.shift(plane, bit) for bit, plane in enumerate(rest)]
        return reduce(builder.add, parts, reduce(builder.or_, rest, first))
