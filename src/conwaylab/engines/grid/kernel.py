"""The grid engine's inner loops. `layout` explains what they work on.

One pass refreshes the ghost cells and then advances a range of columns by several generations.
Those run as a wavefront: as soon as three columns of one generation exist, the middle one of the
next is made. Generations in between live in small rings that stay in cache, so main memory is read
and written once a pass. It is fetched a little at a time meanwhile, so that no step waits for it.
"""

from typing import Any, NamedTuple

from conwaylab.compiler.cpu.emitter import Emitter
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.flow import INT64, Int, Vector
from conwaylab.compiler.logic.stencil import Stencil, stencils
from conwaylab.core.rule import Rule
from conwaylab.engines.grid.layout import RING_SLOTS, WORD_BYTES, Job, Move


def write(rule: Rule, target: Target, walled: bool, deep: bool, tall: bool = False) -> Any:
    """With `walled`, every result is masked, which keeps the cells past a dead edge dead.

    `deep` adds the fetching ahead, which would only slow a grid that fits the cache. With
    `tall`, a row's mask is a whole vector instead of a word.
    """
    return _GridWriter(rule, walled, deep, tall, target).write()


class _Fetch(NamedTuple):
    """One generation's share of a column that the next front will read or write in memory."""

    start: Int
    stride: Int  # bytes for each turn of the walk


class _GridWriter:
    def __init__(self, rule: Rule, walled: bool, deep: bool, tall: bool, target: Target) -> None:
        self.code = code = Emitter(target, 1, 64, target.vector_bytes // 8)
        self.stencils = stencils(rule, target.ternary)
        self.planes, self.walled, self.deep = rule.planes, walled, deep
        self.vector_bytes = target.vector_bytes
        self.row_mask_bytes = target.vector_bytes if tall else WORD_BYTES
        self.row_bytes = rule.planes * target.vector_bytes
        self.job = Job(*code.load_ints(code.arguments[0], len(Job._fields)))

    def write(self) -> Any:
        code, job = self.code, self.job
        with code.loop(0, job.passes) as turn:
            is_odd = (turn.index & 1).compare("!=", 0)
            source = code.choose(is_odd, job.result, job.source)
            result = code.choose(is_odd, job.source, job.result)
            self._refresh(source)
            with code.loop(0, job.rows, job.block_rows) as block:
                rest = job.rows - block.index
                rows = code.least(rest, job.block_rows)
                phase = job.phase + turn.index * job.generations
                self._wavefront(source, result, block.index, rows, phase)
        return code.finish()

    def _refresh(self, grid: Int) -> None:
        code, job = self.code, self.job
        with code.loop(0, job.move_count) as each:
            record = job.moves + each.index * (8 * len(Move._fields))
            move = Move(*code.load_ints(record, len(Move._fields)))
            mask = code.load(job.move_masks, each.index * self.vector_bytes)
            code.either(
                move.shift.compare("==", 0),
                lambda: self._move(grid, move, mask, shifts=False),
                lambda: self._move(grid, move, mask, shifts=True),
            )

    def _move(self, grid: Int, move: Move[Int], mask: Vector, shifts: bool) -> list[Vector]:
        code, builder = self.code, self.code.builder
        destination, origin = grid + move.destination, grid + move.origin
        is_upward = move.shift.compare(">", 0)
        up = code.broadcast(code.choose(is_upward, move.shift, 0).value)
        down = code.broadcast(code.choose(is_upward, 0, move.shift * -1).value)
        with code.loop(0, move.vectors, carried=[destination.value, origin.value]) as each:
            to, source = (Int(builder, address) for address in each.carried)
            old, new = code.load(to), code.load(source)
            if shifts:
                new = builder.lshr(builder.shl(new, up), down)
            change = builder.and_(builder.xor(old, new), mask)
            code.store(builder.xor(old, change), to)
            each.carried = [
                (to + move.destination_stride).value,
                (source + move.origin_stride).value,
            ]
        return []

    def _wavefront(self, source: Int, result: Int, top: Int, rows: Int, phase: Int) -> None:
        code, job = self.code, self.job
        last = job.generations - 1
        stride = Int(code.builder, INT64(2 * self.row_bytes)) // ((last >> 1) + 1)
        with code.loop(job.first_column - last, job.end_column + last) as front:
            # The front must be two columns further on before each later generation can start.
            ready = (front.index - job.first_column + last >> 1) + 1
            depth = code.least(ready, job.generations)
            with code.loop(0, depth) as each:
                done, column = each.index, front.index - each.index
                margin = last - done
                first_row = top - margin

                def place(grid: Int, in_grid: Any, ring: Int, column: Int) -> Int:
                    slot = ring * RING_SLOTS + (column & RING_SLOTS - 1)
                    in_ring = job.rings + slot * job.ring_pitch + (done + 1) * self.row_bytes
                    own = grid + column * job.pitch + first_row * self.row_bytes
                    return code.choose(in_grid, own, in_ring)

                is_first = done.compare("==", 0)
                inputs = [place(source, is_first, done - 1, column + side) for side in (-1, 0, 1)]
                output = place(result, margin.compare("==", 0), done, column)
                coming = code.choose(
                    (done & 1).compare("==", 0),
                    source + (front.index + 2) * job.pitch,
                    result + (front.index + 1 - last) * job.pitch,
                )
                share = (done >> 1) * stride * ((rows >> 1) + last)
                fetch = _Fetch(coming + (top - last) * self.row_bytes + share, stride)

                def walk(stencil: Stencil) -> list[Vector]:
                    height = rows + margin * 2
                    self._column(stencil, inputs, output, column, first_row, height, fetch)
                    return []

                if len(self.stencils) == 1:
                    walk(self.stencils[0])
                else:
                    even, odd = self.stencils
                    is_even = (phase + done & 1).compare("==", 0)
                    code.either(is_even, lambda: walk(even), lambda: walk(odd))

    def _column(
        self,
        stencil: Stencil,
        inputs: list[Int],
        output: Int,
        column: Int,
        top: Int,
        rows: Int,
        fetch: _Fetch,
    ) -> None:
        """Walk down one column two rows at a time, keeping each row's sums for the next turn."""
        code, job, row_bytes = self.code, self.job, self.row_bytes
        is_seen = [n % self.planes < stencil.seen_planes for n in range(2 * self.planes)]

        def across(row: Int | int) -> list[Vector]:
            planes = [row, *(row + n * self.vector_bytes for n in range(1, stencil.seen_planes))]
            cells = [code.load(side, offset) for offset in planes for side in inputs]
            return stencil.across.run(cells, code.gate)

        wall = code.load(job.column_masks, column * self.vector_bytes) if self.walled else None
        carried = [
            *across(-row_bytes),
            *across(0),
            (job.row_masks + top * self.row_mask_bytes).value,
            fetch.start.value,
        ]
        with code.loop(0, rows * row_bytes, 2 * row_bytes, carried) as walk:
            above = walk.carried[:-2]
            masks, fetched = (Int(code.builder, value) for value in walk.carried[-2:])
            if self.deep:
                code.prefetch(fetched)
                fetched += fetch.stride
            below = [*across(walk.index + row_bytes), *across(walk.index + 2 * row_bytes)]
            offsets = [walk.index + n * self.vector_bytes for n in range(2 * self.planes)]
            own = [code.load(inputs[1], at) for n, at in enumerate(offsets) if not is_seen[n]]
            cells = stencil.down.run([*above, *below, *own], code.gate)
            for n, (value, offset) in enumerate(zip(cells, offsets, strict=True)):
                if self.walled and is_seen[n]:
                    row = self._row_mask(masks, n // self.planes)
                    value = code.builder.and_(value, code.builder.and_(wall, row))
                code.store(value, output, offset)
            masks += 2 * self.row_mask_bytes * self.walled
            walk.carried = [*below, masks.value, fetched.value]

    def _row_mask(self, masks: Int, row: int) -> Vector:
        if self.row_mask_bytes == WORD_BYTES:
            return self.code.broadcast(self.code.load_int(masks, row * WORD_BYTES).value)
        return self.code.load(masks, row * self.row_mask_bytes)
