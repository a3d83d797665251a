"""A rectangle of cells as `layout` keeps them, with the means to step, fill and read it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.cpu.target import current_target
from conwaylab.core.bitmap import Bitmap, Rect, count_bits, occupied, plane_bits, set_bit, state_of
from conwaylab.core.board import Board
from conwaylab.core.rule import Rule
from conwaylab.core.validation.memory import require_memory
from conwaylab.engines.grid import transfer
from conwaylab.engines.grid.ghost_cells import Masks
from conwaylab.engines.grid.layout import SLACK, WORD_BYTES, Axis, GridJob, as_vectors
from conwaylab.engines.grid.plan import plan_for
from conwaylab.engines.windowed import require_budget
from conwaylab.system.buffers import aligned_zeros, array_address
from conwaylab.system.threads import usable_threads

if TYPE_CHECKING:
    from conwaylab.engines.grid.parallel import Shares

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
        self._origin = layout.offset(layout.ghosts, layout.ghosts)  # of column 0, row 0
        self._rings = aligned_zeros(layout.rings_shape)
        self._job = GridJob.new()
        self._job.copy_from(self._plan.job)
        self._job.rings = array_address(self._rings)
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
        self._prepare_job(passes, generations, phase & 1)
        work = self.nbytes * generations
        most = min(work // _BYTES_PER_PART, passes * work // _BYTES_PER_THREAD)
        if most > 1 and (parts := min(most, usable_threads(threads))) > 1:
            self._shares_for(parts).run(self._job)
        else:
            self._kernel(self._job.address)
        if passes % 2:
            self._buffers.reverse()

    def _shares_for(self, parts: int) -> "Shares":
        from conwaylab.engines.grid.parallel import Shares

        if not self._shares or self._shares.parts != parts:
            self._shares = Shares(self._kernel, self.layout, self._moves, parts)
        return self._shares

    def step_counting(self, generations: int, phase: int) -> NDArray[np.int64]:
        """A row for each generation, with its population and its births."""
        masks, counts = self._on_board, aligned_zeros((generations, 2), np.int64)
        is_tall = bool(masks) and self.layout.row_mask_bytes > WORD_BYTES
        counter = load_kernel(COUNTING_KERNEL, self._rule, bool(masks), is_tall)
        self._prepare_job(1, 1, phase)
        columns, rows = map(array_address, masks) if masks else (0, 0)
        counter(
            self._kernel.address,
            self._job.address,
            generations,
            array_address(counts),
            columns,
            rows,
        )
        if generations % 2:
            self._buffers.reverse()
        return counts

    def _prepare_job(self, passes: int, generations: int, phase: int) -> None:
        source, result = (array_address(grid) + self._origin for grid in self._buffers)
        self._job.update(
            source=source, result=result, passes=passes, generations=generations, phase=phase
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
