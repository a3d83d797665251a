"""Generating the kernel for `bytewise`, which steps arrays that have a byte for each cell.

Each byte of a vector is one cell. The rule's circuit works on bit planes, and here a plane is a
vector of which only the lowest bit of each byte matters. A row of the scratch memory is a *line*.

Rows are read and written a whole vector at a time, which overruns the end of a row into rows that
are yet to be written. A user's array has no padding, so its very end is copied byte by byte.
"""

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
_ONE_IN_EACH_BYTE = 0x0101010101010101


def write(rule: Rule, target: Target) -> Any:
    """Return the IR of kernel(shape, scratch, source, result, boards, generations, phase, pitch).

    `shape` is the address of a BoardShape. The first new generation goes into `result`, and each
    later one goes `pitch` bytes further on. With several generations, the pitch may be 0 only if
    the board is one band.
    """
    return _BytewiseWriter(rule, target).write()


class _BytewiseWriter:
    """This class emits the bytewise kernel. A method's `end` is the address just past an array."""

    def __init__(self, rule: Rule, target: Target) -> None:
        self.size = vector_bytes(target)
        self.planes = rule.planes
        self.code = code = KernelBuilder(target, 8, 64, self.size // 8)
        self.stencils = stencils_for(rule, target.ternary)
        self.byte_vector = ir.VectorType(_BYTE, self.size)
        shape_address, self.scratch = code.arguments[:2]
        self.shape = code.load_fields(BoardShape, shape_address)
        self.wraps = self.shape.wraps.differs_from(0)

    def write(self) -> Any:
        """Emit the loops over boards, generations and bands of rows, and return the module."""
        code, shape = self.code, self.shape
        source, result, boards, generations, phase, frame_pitch = code.arguments[2:]
        area = shape.width * shape.height
        total = area * boards
        with code.loop(0, total, area) as board, code.loop(0, generations) as generation:
            after = result + generation.index * frame_pitch
            before = source.where(generation.index.equals(0), after - frame_pitch)
            with code.loop(0, shape.height, shape.band_rows) as band:
                rows = (shape.height - band.index).signed_min(shape.band_rows)
                self._load_band(before + board.index, before + total, band.index, rows)
                first = after + board.index + band.index * shape.width
                is_even = ((phase + generation.index) & 1).equals(0)
                end = after + total
                code.branch_on_phase(is_even, self.stencils, self._step_band, first, end, rows)
        return code.finish()

    def _load_band(self, board: Int, end: Int, top: Int, rows: Int) -> None:
        """Emit code that fills the scratch with a band of rows and the ghost cells all round it."""
        code, shape = self.code, self.shape
        lines = self.scratch + self.size
        is_first, is_last = top.equals(0), (top + rows).equals(shape.height)
        # The rows above and below the band are inside the board, or wrap round, or are dead.
        for is_outside, inner, wrapped, line in (
            (is_first, top - 1, shape.height - 1, lines),
            (is_last, top + rows, 0, lines + (rows + 1) * shape.pitch),
        ):
            row = board + code.convert(wrapped).where(is_outside, inner) * shape.width
            is_dead = is_outside & ~self.wraps
            with code.builder.if_else(is_dead.value) as (dead, live):
                with dead, code.loop(0, shape.pitch, self.size) as each:
                    code.store(code.constant(0), line, each.index)
                with live:
                    self._copy_rows(row, end, line, 1)
        self._copy_rows(board + top * shape.width, end, lines + shape.pitch, rows)
        with code.loop(0, shape.copy_count * GhostCopy.SIZE, GhostCopy.SIZE) as each:
            copy = code.load_fields(GhostCopy, shape.copies + each.index)
            code.store(code.load(self.scratch, copy.origin, _BYTE), self.scratch, copy.destination)

    def _copy_rows(self, first: Int, end: Int, lines: Int, count: Int | int) -> None:
        """Emit code that copies rows into lines, and sets the ghost cell at each end of a line."""
        code, builder, shape = self.code, self.code.builder, self.shape
        ghost_mask = builder.sext(self.wraps.value, _BYTE)
        with code.loop(first, first + shape.width * count, shape.width, [lines]) as row:
            (line,) = row.carried
            fits = (row.index + shape.pitch).compare_signed("<=", end + self.size)
            with builder.if_else(fits.value, likely=True) as (in_vectors, in_bytes):
                with in_vectors:
                    code.store(code.load(row.index), line)
                    with code.loop(self.size, shape.width, self.size) as each:
                        code.store(code.load(row.index, each.index), line, each.index)
                with in_bytes:
                    self._copy_bytes(row.index, line, shape.width)
            for ghost, cell in ((-1, shape.width - 1), (shape.width, 0)):
                code.store(builder.and_(code.load(row.index, cell, _BYTE), ghost_mask), line, ghost)
            row.carried = [line + shape.pitch]

    def _copy_bytes(self, source: Int, result: Int, count: Int) -> None:
        with self.code.loop(0, count) as each:
            self.code.store(self.code.load(source, each.index, _BYTE), result, each.index)

    def _step_band(self, stencil: Stencil, first: Int, end: Int, rows: Int) -> list[Vector]:
        """Emit code that steps the band in the scratch, and stores it from the address `first` on.

        It walks down each column of vectors two rows at a time, as the grid's own kernel does.
        """
        code, shape = self.code, self.shape

        def summarise(address: Int) -> list[Vector]:
            sides = [self._split_planes(code.load(address, side)) for side in (-1, 0, 1)]
            seen = [side[n] for n in range(stencil.visible_planes) for side in sides]
            return stencil.across.run(seen, code.gate)

        with code.loop(self.size, shape.pitch, self.size) as column:
            # Go from right to left. The last column overruns into the start of the next row, and
            # so must be stored before the first.
            x = shape.pitch - self.size - column.index
            top = self.scratch + self.size + x
            carried = [*summarise(top), *summarise(top + shape.pitch), top + shape.pitch]
            stop = first + x + rows * shape.width
            with code.loop(first + x, stop, shape.width * 2, carried) as pair:
                *above, upper = pair.carried
                lower, next_upper = upper + shape.pitch, upper + shape.pitch * 2
                below = [*summarise(lower), *summarise(next_upper)]
                own = [self._split_planes(code.load(row)) for row in (upper, lower)]
                unseen = [plane for cell in own for plane in cell[stencil.visible_planes :]]
                planes = stencil.down.run([*above, *below, *unseen], code.gate)
                states = [self._join_planes(planes[n : n + self.planes]) for n in (0, self.planes)]
                self._store_pair(states, pair.index, stop, end, shape.width - x)
                pair.carried = [*below, next_upper]
        return []

    def _store_pair(
        self, states: list[Vector], first: Int, stop: Int, end: Int, remaining: Int
    ) -> None:
        """Emit code that stores a vector in each of two rows, or one if the second is past `stop`.

        `remaining` is the number of cells from `first` to the end of its row.
        """
        code, builder, shape = self.code, self.code.builder, self.shape
        addresses = first, first + shape.width
        vector_limit = end - self.size + 1
        fits = addresses[1].compare_signed("<", stop.signed_min(vector_limit))
        with builder.if_else(fits.value, likely=True) as (whole, in_bytes):
            with whole:
                for vector, address in zip(states, addresses, strict=True):
                    code.store(vector, address)
            with in_bytes:
                count = remaining.signed_min(self.size)
                buffer = self.scratch + (shape.band_rows + 3) * shape.pitch + self.size
                for vector, address in zip(states, addresses, strict=True):
                    code.store(vector, buffer)
                    is_in_band = address.compare_signed("<", stop)
                    self._copy_bytes(buffer, address, count.where(is_in_band))

    def _split_planes(self, states: Vector) -> list[Vector]:
        """Return the bit planes of a vector of states, as `bitmap.split_planes` does."""
        if self.planes == 1:
            return [states]
        code, builder = self.code, self.code.builder
        cells = builder.bitcast(states, self.byte_vector)
        one = self.byte_vector([1] * self.size)
        is_one = builder.sext(builder.icmp_unsigned("==", cells, one), self.byte_vector)
        saturating_subtract = f"llvm.usub.sat.v{self.size}i8"
        higher = call_intrinsic(builder, saturating_subtract, self.byte_vector, cells, one)
        first, rest = (builder.bitcast(each, code.vector) for each in (is_one, higher))
        return [first, *(code.shift(rest, -bit) for bit in range(self.planes - 1))]

    def _join_planes(self, planes: list[Vector]) -> Vector:
        """Return the vector of states with these bit planes, as `bitmap.join_planes` does."""
        code, builder = self.code, self.code.builder
        first, *rest = (builder.and_(plane, code.constant(_ONE_IN_EACH_BYTE)) for plane in planes)
        parts = [code.shift(plane, bit) for bit, plane in enumerate(rest)]
        # No sum carries from one byte into the next, so 64-bit additions will do.
        return reduce(builder.add, parts, reduce(builder.or_, rest, first))
