"""The grid engine's inner loops. `layout` explains what they work on.

One pass refreshes the ghost cells and then advances a range of columns by several generations.
Those run as a wavefront: as soon as three columns of one generation exist, the middle one of the
next is made. Generations in between live in small rings that stay in cache, so main memory is read
and written once a pass. It is fetched a little at a time meanwhile, so that no step waits for it.
"""

from types import SimpleNamespace
from typing import Any, NamedTuple

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import Int, Vector
from conwaylab.compiler.logic.stencil import Stencil, stencils_for
from conwaylab.core.rule import Rule
from conwaylab.engines.grid.layout import RING_SLOTS, GridJob, Move, Wall

_SHORT_CIRCUIT = 40  # gates for two rows, beside which a loop's own cost shows


def write(rule: Rule, target: Target, deep: bool) -> Any:
    """Without `deep` each pass is one generation, which suits a grid that fits the cache."""
    return _GridWriter(rule, deep, target).write()


class _Fetch(NamedTuple):
    """One generation's share of a column that the next front will read or write in memory."""

    start: Int
    stride: Int  # bytes for each turn of the walk


class _GridWriter:
    def __init__(self, rule: Rule, deep: bool, target: Target) -> None:
        self.code = code = KernelBuilder(target, 1, 64, target.vector_bytes // 8)
        self.stencils = stencils_for(rule, target.ternary)
        self.planes, self.deep = rule.planes, deep
        self.vector_bytes = target.vector_bytes
        self.row_bytes = rule.planes * target.vector_bytes
        self.job = code.load_fields(GridJob, code.arguments[0])

    def write(self) -> Any:
        code, job = self.code, self.job
        with code.loop(0, job.passes) as turn:
            is_odd = (turn.index & 1).differs_from(0)
            source = job.result.where(is_odd, job.source)
            result = job.source.where(is_odd, job.result)
            self._refresh(source)
            with code.loop(job.first_row, job.end_row, job.block_rows) as block:
                rows = (job.end_row - block.index).signed_min(job.block_rows)
                phase = job.phase + turn.index * job.generations
                advance = self._wavefront if self.deep else self._sweep
                advance(source, result, block.index, rows, phase)
        return code.finish()

    def _refresh(self, grid: Int) -> None:
        code, job = self.code, self.job
        with code.loop(0, job.move_count) as each:
            move = code.load_fields(Move, job.moves + each.index * Move.SIZE)
            mask = code.load(job.move_masks, each.index * self.vector_bytes)
            code.branch(
                move.shift.equals(0),
                lambda: self._move(grid, move, mask, shifts=False),
                lambda: self._move(grid, move, mask, shifts=True),
            )

    def _move(self, grid: Int, move: SimpleNamespace, mask: Vector, shifts: bool) -> list[Vector]:
        code, builder = self.code, self.code.builder
        destination, origin = grid + move.destination, grid + move.origin
        is_upward = move.shift.compare_signed(">", 0)
        up = code.broadcast(move.shift.where(is_upward))
        down = code.broadcast(code.convert(0).where(is_upward, move.shift * -1))
        with code.loop(0, move.vectors, carried=[destination, origin]) as each:
            to, source = each.carried
            old, new = code.load(to, move.rest), code.load(source)
            if shifts:
                new = builder.lshr(builder.shl(new, up), down)
            change = builder.and_(builder.xor(old, new), mask)
            code.store(builder.xor(old, change), to)
            each.carried = [to + move.destination_stride, source + move.origin_stride]
        return []

    def _sweep(self, source: Int, result: Int, top: Int, rows: Int, phase: Int) -> None:
        """A pass of one generation."""
        job = self.job
        with self.code.loop(job.first_column, job.end_column) as column:
            offset = column.index * job.pitch + top * self.row_bytes
            own, output = source + offset, result + offset
            self._step_column([own - job.pitch, own, own + job.pitch], output, rows, phase, None)
            self._clear_walls(output, column.index, top, rows)

    def _wavefront(self, source: Int, result: Int, top: Int, rows: Int, phase: Int) -> None:
        code, job = self.code, self.job
        last = job.generations - 1
        stride = code.convert(2 * self.row_bytes) // ((last >> 1) + 1)
        with code.loop(job.first_column - last, job.end_column + last) as front:
            # The front must be two columns further on before each later generation can start.
            ready = (front.index - job.first_column + last >> 1) + 1
            depth = ready.signed_min(job.generations)
            with code.loop(0, depth) as each:
                done, column = each.index, front.index - each.index
                margin = last - done
                first_row = top - margin

                def place(grid: Int, in_grid: Int, ring: Int, column: Int) -> Int:
                    slot = ring * RING_SLOTS + (column & RING_SLOTS - 1)
                    in_ring = job.rings + slot * job.ring_pitch + (done + 1) * self.row_bytes
                    own: Int = grid + column * job.pitch + first_row * self.row_bytes
                    return own.where(in_grid, in_ring)

                is_first = done.equals(0)
                inputs = [place(source, is_first, done - 1, column + side) for side in (-1, 0, 1)]
                output = place(result, margin.equals(0), done, column)
                coming = (source + (front.index + 2) * job.pitch).where(
                    (done & 1).equals(0), result + (front.index + 1 - last) * job.pitch
                )
                share = (done >> 1) * stride * ((rows >> 1) + last)
                fetch = _Fetch(coming + (top - last) * self.row_bytes + share, stride)

                height = rows + margin * 2
                self._step_column(inputs, output, height, phase + done, fetch)
                self._clear_walls(output, column, first_row, height)

    def _step_column(
        self, inputs: list[Int], output: Int, rows: Int, phase: Int, fetch: _Fetch | None
    ) -> None:
        is_even = (phase & 1).equals(0)
        self.code.branch_on_phase(is_even, self.stencils, self._walk, inputs, output, rows, fetch)

    def _walk(
        self, stencil: Stencil, inputs: list[Int], output: Int, rows: Int, fetch: _Fetch | None
    ) -> list[Vector]:
        """Walk down one column two rows at a time, keeping each row's sums for the next turn."""
        code, row_bytes = self.code, self.row_bytes
        is_seen = [n % self.planes < stencil.seen_planes for n in range(2 * self.planes)]

        def across(row: Int | int) -> list[Vector]:
            planes = [row, *(row + n * self.vector_bytes for n in range(1, stencil.seen_planes))]
            cells = [code.load(side, offset) for offset in planes for side in inputs]
            return stencil.across.run(cells, code.gate)

        def two_rows(row: Int, carried: list[Vector]) -> list[Vector]:
            *above, fetched = carried
            if fetch:
                code.prefetch(fetched)
                fetched += fetch.stride
            below = [*across(row + row_bytes), *across(row + 2 * row_bytes)]
            offsets = [row + n * self.vector_bytes for n in range(2 * self.planes)]
            own = [code.load(inputs[1], at) for n, at in enumerate(offsets) if not is_seen[n]]
            cells = stencil.down.run([*above, *below, *own], code.gate)
            for value, offset in zip(cells, offsets, strict=True):
                code.store(value, output, offset)
            return [*below, fetched]

        carried = [*across(-row_bytes), *across(0), fetch.start if fetch else code.convert(0)]
        start: Int | int = 0
        for height in (4, 2) if len(stencil.down.gates) <= _SHORT_CIRCUIT else (2,):
            end = (rows & -height) * row_bytes
            with code.loop(start, end, height * row_bytes, carried) as walk:
                for row in range(0, height, 2):
                    walk.carried = two_rows(walk.index + row * row_bytes, walk.carried)
            start, carried = end, walk.carried
        return []

    def _clear_walls(self, output: Int, column: Int, top: Int, rows: Int) -> None:
        """Few places have any, so this costs less than masking each result."""
        code, job = self.code, self.job

        def clear(start: Int, count: Int | int, wall: Int) -> None:
            bits = code.load(code.load_fields(Wall, wall).mask)
            with code.loop(0, count * self.row_bytes, self.vector_bytes) as each:
                code.store(code.builder.and_(code.load(start, each.index), bits), start, each.index)

        with code.loop(job.column_walls, job.row_walls, Wall.SIZE) as wall:
            is_here = code.load_fields(Wall, wall.index).place.equals(column)
            with code.if_then(is_here):
                clear(output, rows, wall.index)
        with code.loop(job.row_walls, job.end_of_walls, Wall.SIZE) as wall:
            row = code.load_fields(Wall, wall.index).place - top
            with code.if_then(row < rows):
                clear(output + row * self.row_bytes, 1, wall.index)
