"""A rectangle of cells as `layout` keeps them, with the means to step, fill and read it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.cpu.target import current_target
from conwaylab.core.bitmap import Bitmap, Rect, count_bits, occupied, plane_bits, set_bit, state_of
from conwaylab.core.board import Board
from conwaylab.core.memory import require_memory
from conwaylab.core.rule import Rule
from conwaylab.engines.grid import transfer
from conwaylab.engines.grid.layout import (
    SLACK,
    WALL_BYTES,
    WORD_BYTES,
    Axis,
    Job,
    as_vectors,
)
from conwaylab.engines.grid.moves import Masks
from conwaylab.engines.grid.plan import plan_for
from conwaylab.engines.windowed import require_budget
from conwaylab.system.buffers import address, aligned_zeros
from conwaylab.system.threads import usable_threads

if TYPE_CHECKING:
    from conwaylab.engines.grid.shares import Shares

KERNEL = "conwaylab.engines.grid.kernel"
COUNTING_KERNEL = "conwaylab.engines.grid.counting_kernel"

# Less work than these is not worth a thread's share of a pass, or waking it.
_BYTES_PER_PART, _BYTES_PER_THREAD = 1 << 20, 4 << 20


class LaneGrid:
    """`wraps` tells, for x and y, whether a plain board is a loop along that axis.

    `budget` is the bytes that it may keep, padding and tables included.
    """

    def __init__(
        self,
        rule: Rule,
        board: Board,
        wraps: tuple[bool, bool],
        is_batch: bool = False,
        budget: int | None = None,
    ) -> None:
        assert rule.logic
        planes, vector_bytes = (rule.planes, rule.logic.seen_planes), current_target().vector_bytes
        self._rule, self._plan = rule, plan_for(board, wraps, *planes, vector_bytes, is_batch)
        self.layout = layout = self._plan.layout
        self.nbytes = layout.nbytes
        mask_sizes = layout.vector_bytes, layout.row_mask_bytes
        # Two buffers, and a mask for each column and for each row.
        kept = 2 * self.nbytes + layout.shape[0] * mask_sizes[0] + layout.shape[1] * mask_sizes[1]
        name = f"a {board.width}x{board.height} grid"
        require_budget(kept, budget, name)
        require_memory(kept + 2 * self.nbytes, name)  # and room to move cells in or out
        self._moves = moves = self._plan.moves
        require_budget(kept + moves.table.nbytes + moves.masks.nbytes, budget, name)
        self._kernel = load_kernel(KERNEL, rule, layout.ghosts > 1)
        self._buffers: list[NDArray[np.uint8]] = list(
            aligned_zeros((2, *layout.shape), slack=SLACK)
        )
        self._block_rows = layout.block_rows(layout.y.span)
        self._rings = aligned_zeros(layout.rings_shape)
        self._record = aligned_zeros((len(Job._fields),), np.int64)
        self._shares: Shares | None = None

    @property
    def cells(self) -> NDArray[np.uint8]:
        """A view of [column, row, plane, byte]. Bits past the board's end hold anything."""
        layout, ghosts = self.layout, self.layout.ghosts
        return self._buffers[0][ghosts:-ghosts, ghosts : ghosts + layout.y.span]

    @property
    def _on_board(self) -> tuple[Masks, Masks] | None:
        """The masks for counting, or None if the padding is sure to be empty. B0 can fill it."""
        return None if self._plan.is_exact and not self._rule.fills_space else self._plan.on_board

    def step(self, generations: int, phase: int, threads: int | None) -> None:
        passes, rest = divmod(generations, self.layout.ghosts)
        for count, each in ((passes, self.layout.ghosts), (1, rest)):
            if count and each:
                self._run(count, each, phase, threads)
                phase += count * each

    def _run(self, passes: int, generations: int, phase: int, threads: int | None) -> None:
        job, work = self._job(passes, generations, phase & 1), self.nbytes * generations
        most = min(work // _BYTES_PER_PART, passes * work // _BYTES_PER_THREAD)
        if most > 1 and (parts := min(most, usable_threads(threads))) > 1:
            self._shares_for(parts).run(job)
        else:
            self._record[:] = job
            self._kernel(address(self._record))
        if passes % 2:
            self._buffers.reverse()

    def _shares_for(self, parts: int) -> "Shares":
        from conwaylab.engines.grid.shares import Shares

        if not self._shares or self._shares.parts != parts:
            self._shares = Shares(self._kernel, self.layout, self._moves, parts)
        return self._shares

    def step_counting(self, generations: int, phase: int) -> NDArray[np.int64]:
        """A row for each generation, with its population and its births."""
        masks, counts = self._on_board, aligned_zeros((generations, 2), np.int64)
        is_tall = bool(masks) and self.layout.row_mask_bytes > WORD_BYTES
        counter = load_kernel(COUNTING_KERNEL, self._rule, bool(masks), is_tall)
        self._record[:] = self._job(1, 1, phase)
        columns, rows = map(address, masks) if masks else (0, 0)
        job = address(self._record)
        counter(self._kernel.address, job, generations, address(counts), columns, rows)
        if generations % 2:
            self._buffers.reverse()
        return counts

    def _job(self, passes: int, generations: int, phase: int) -> Job[int]:
        layout, ghosts = self.layout, self.layout.ghosts
        source, result = (address(grid) + layout.offset(ghosts, ghosts) for grid in self._buffers)
        walls, column_walls = self._plan.walls
        return Job(
            source=source,
            result=result,
            pitch=layout.pitch,
            first_row=0,
            end_row=layout.y.span,
            first_column=0,
            end_column=layout.x.span,
            passes=passes,
            generations=generations,
            phase=phase,
            block_rows=self._block_rows,
            rings=address(self._rings),
            ring_pitch=self._rings.shape[1],
            moves=address(self._moves.table),
            move_masks=address(self._moves.masks),
            move_count=len(self._moves.table),
            column_walls=address(walls),
            row_walls=address(walls) + column_walls * WALL_BYTES,
            end_of_walls=address(walls) + walls.nbytes,
        )

    def write(self, bitmap: Bitmap) -> None:
        """Fill the board from a bitmap that is at least as large."""
        transfer.write(self.layout, self.cells, bitmap)

    def read(self, area: Rect) -> Bitmap:
        """A bitmap of a rectangle that lies on the board."""
        return transfer.read(self.layout, self.cells, area)

    def states_at(self, cells: Iterable[tuple[int, int]]) -> list[int]:
        """The cells must lie on the board."""
        grid, places = self._buffers[0], self.layout.places(cells)
        if self.layout.planes == 1:
            return [
                grid.item(column, row, 0, bit >> 3) >> (bit & 7) & 1 for column, row, bit in places
            ]
        return [
            state_of(grid[column, row, :, bit >> 3].tolist(), bit & 7)
            for column, row, bit in places
        ]

    def set_states(self, cells: Iterable[tuple[int, int]], states: Iterable[int]) -> None:
        grid, planes = self._buffers[0].data, range(self.layout.planes)
        for (column, row, bit), state in zip(self.layout.places(cells), states, strict=True):
            bits = plane_bits(state)
            for plane in planes:
                set_bit(grid, (column, row, plane, bit >> 3), bit & 7, bits >> plane)

    def live(self) -> NDArray[np.uint8]:
        """[column, row, byte] with a bit for each cell of the board not in state 0."""
        if not (masks := self._on_board):
            return occupied(self.cells, 2)
        columns, rows = masks
        live: NDArray[np.uint8] = occupied(self.cells, 2) & columns[:, None]
        words = live.view(np.uint64)
        words &= rows.view(np.uint64)
        return live

    def population(self) -> int:
        return count_bits(self.live().view(np.uint64))

    def bounds(self) -> Rect | None:
        live = self.live().view(np.uint64)
        rows = np.bitwise_or.reduce(live, axis=0)
        # Folding the rows in half keeps NumPy's inner loop long, which a reduction would not.
        while live.shape[1] > 1:
            half = (live.shape[1] + 1) // 2
            live = live[:, :half] | live[:, -half:]
        columns = live[:, 0]
        bits = int.from_bytes(np.bitwise_or.reduce(min(rows, columns, key=len)).tobytes(), "little")
        if not bits:
            return None
        left, right = _ends(self.layout.x, columns, bits)
        top, bottom = _ends(self.layout.y, rows, bits)
        return Rect(left, top, right - left + 1, bottom - top + 1)


def _ends(axis: Axis, vectors: NDArray[np.uint64], live_bits: int) -> list[int]:
    """The first and last live cell along an axis, from what is alive at each of its places."""
    ends = []
    for end, lanes in ((0, range(axis.lanes)), (-1, reversed(range(axis.lanes)))):
        lane = next(lane for lane in lanes if axis.bits_of(lane) & live_bits)
        mask = as_vectors([axis.bits_of(lane)], vectors[0].nbytes).view(np.uint64)
        place = int((vectors & mask).nonzero()[0][end])
        ends.append(lane * axis.span + place - axis.border)
    return ends
