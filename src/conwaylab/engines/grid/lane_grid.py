"""A rectangle of cells in the grid engine's layout, with methods to step, fill and read it.

`layout` defines the terms used here, such as patch, halo and padding.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.cpu.target import current_target
from conwaylab.core.bitmap import Bitmap, Rect, count_bits, occupied, plane_bits, set_bit, state_of
from conwaylab.core.board import Board
from conwaylab.engines.grid import transfer
from conwaylab.engines.grid.layout import (
    WORD_BYTES,
    Axis,
    GridJob,
    GridLayout,
    Masks,
    as_vectors,
    plan_layout,
)
from conwaylab.engines.grid.plan import GridPlan, cached_plan
from conwaylab.engines.protocol import EngineSetup
from conwaylab.engines.windowed import Wraps, require_room
from conwaylab.system.buffers import aligned_zeros, array_address
from conwaylab.system.threads import usable_threads

if TYPE_CHECKING:
    from conwaylab.engines.grid.parallel import ParallelStepper

KERNEL = "conwaylab.engines.grid.kernel"
COUNTING_KERNEL = "conwaylab.engines.grid.counting_kernel"

# A thread is worth using only if it gets at least this much to step in each pass, and in all.
_BYTES_PER_PART = 1 << 20
_BYTES_PER_THREAD = 4 << 20
_SLACK = 64  # A move may read this far past either end of the grid, but never uses those bytes.
_MAX_CACHED_SIDE = 1 << 16  # A plan's tables grow with the sides of the board.


def _checked_layout(
    setup: EngineSetup, board: Board, wraps: Wraps, batch: bool
) -> tuple[GridLayout, int]:
    """Return a grid's layout and the bytes that it needs, or raise DoesNotFit."""
    size = current_target().vector_bytes
    layout = plan_layout(board, wraps, setup.rule.planes, size, batch)
    # The grid needs two buffers, and a mask for each column and for each row.
    columns, rows, _, _ = layout.shape
    needed = 2 * layout.nbytes + columns * size + rows * layout.row_mask_bytes
    require_room(setup, board, needed, temporary=2 * layout.nbytes)
    return layout, needed


class LaneGrid:
    """A LaneGrid holds a finite board in two buffers, with one patch in each bit of a vector.

    In a `batch`, each bit holds a whole board instead. The setup's limit on memory covers the
    padding and the tables too.
    """

    def __init__(self, setup: EngineSetup, board: Board, wraps: Wraps, batch: bool = False) -> None:
        self._rule = rule = setup.rule
        assert rule.logic
        # Memory is checked first, since a plan for too large a board would be large itself.
        layout, needed = _checked_layout(setup, board, wraps, batch)
        self.layout = layout
        make_plan = cached_plan if max(board.width, board.height) <= _MAX_CACHED_SIDE else GridPlan
        self._plan = make_plan(layout, board, rule.logic.visible_planes)
        moves, move_masks, _ = self._plan.move_table
        require_room(setup, board, needed + moves.nbytes + move_masks.nbytes, temporary=0)
        self._kernel = load_kernel(KERNEL, rule, layout.halo > 1)
        # The first buffer holds the current generation.
        buffers = aligned_zeros((2, *layout.shape), slack=_SLACK)
        self._buffers: list[NDArray[np.uint8]] = list(buffers)
        self._origin = layout.offset(layout.halo, layout.halo)  # the offset of column 0, row 0
        self._rings = aligned_zeros(layout.rings_shape)
        self._job = GridJob.new()
        self._job.copy_from(self._plan.job)
        self._job.rings = array_address(self._rings)
        self._parallel: ParallelStepper | None = None

    @classmethod
    def require_room(cls, setup: EngineSetup, board: Board, wraps: Wraps) -> None:
        _checked_layout(setup, board, wraps, batch=False)

    @property
    def cells(self) -> NDArray[np.uint8]:
        """Return a view of [column, row, plane, byte] with the padding but without the halo."""
        halo = self.layout.halo
        return self._buffers[0][halo:-halo, halo : halo + self.layout.y.span]

    @property
    def _board_masks(self) -> tuple[Masks, Masks] | None:
        """Return the masks that leave the padding out of a count, or None if it is surely empty."""
        if self._plan.has_empty_padding and not self._rule.fills_space:
            return None
        return self._plan.board_masks

    def step(self, generations: int, phase: int, threads: int | None) -> None:
        """Step the board. `phase` is the parity of the current generation."""
        depth = self.layout.halo
        passes, remainder = divmod(generations, depth)
        if passes:
            self._run_passes(passes, depth, phase, threads)
        if remainder:
            self._run_passes(1, remainder, phase + passes * depth, threads)

    def _run_passes(self, passes: int, generations: int, phase: int, threads: int | None) -> None:
        """Run passes of `generations` each, on as many threads as the work is worth."""
        self._prepare_job(passes, generations, phase & 1)
        work = self.layout.nbytes * generations
        max_parts = min(work // _BYTES_PER_PART, passes * work // _BYTES_PER_THREAD)
        if max_parts > 1 and (parts := min(max_parts, usable_threads(threads))) > 1:
            from conwaylab.engines.grid.parallel import ParallelStepper

            if not self._parallel or self._parallel.parts != parts:
                self._parallel = ParallelStepper(self._kernel, self._plan, parts)
            self._parallel.run(self._job)
        else:
            self._kernel(self._job.address)
        if passes % 2:
            self._buffers.reverse()

    def step_counting(self, generations: int, phase: int) -> NDArray[np.int64]:
        """Step the board, and return a row for each generation with its population and births."""
        masks = self._board_masks
        has_wide_masks = bool(masks) and self.layout.row_mask_bytes > WORD_BYTES
        counter = load_kernel(COUNTING_KERNEL, self._rule, bool(masks), has_wide_masks)
        self._prepare_job(1, 1, phase)
        counts = aligned_zeros((generations, 2), np.int64)
        addresses = map(array_address, (counts, *masks)) if masks else (array_address(counts), 0, 0)
        counter(self._kernel.address, self._job.address, generations, *addresses)
        if generations % 2:
            self._buffers.reverse()
        return counts

    def _prepare_job(self, passes: int, generations: int, phase: int) -> None:
        source = array_address(self._buffers[0]) + self._origin
        result = array_address(self._buffers[1]) + self._origin
        self._job.update(
            source=source, result=result, passes=passes, generations=generations, phase=phase
        )

    def write(self, bitmap: Bitmap) -> None:
        """Fill the board from a bitmap that is at least as large."""
        copy = transfer.write_rows if self.layout.is_usual else transfer.write_patches
        copy(self.layout, self.cells, bitmap)

    def read(self, area: Rect) -> Bitmap:
        """Return a bitmap of a rectangle that lies on the board."""
        copy = transfer.read_rows if self.layout.is_usual else transfer.read_patches
        return copy(self.layout, self.cells, area)

    def states_at(self, cells: Iterable[tuple[int, int]]) -> list[int]:
        """Return the states of these cells, which must lie on the board."""
        grid = self._buffers[0]
        locations = self.layout.locate(cells)
        if self.layout.planes == 1:
            return [grid.item(x, y, 0, bit >> 3) >> (bit & 7) & 1 for x, y, bit in locations]
        return [state_of(grid[x, y, :, bit >> 3].tolist(), bit & 7) for x, y, bit in locations]

    def set_states(self, cells: Iterable[tuple[int, int]], states: Iterable[int]) -> None:
        grid = self._buffers[0].data
        planes = range(self.layout.planes)
        for (column, row, bit), state in zip(self.layout.locate(cells), states, strict=True):
            bits = plane_bits(state)
            for plane in planes:
                set_bit(grid, (column, row, plane, bit >> 3), bit & 7, bits >> plane)

    def _live_words(self) -> NDArray[np.uint64]:
        """Return [column, row, word], with a bit set for each cell of the board not in state 0."""
        live = occupied(self.cells, 2)
        if not (masks := self._board_masks):
            return live.view(np.uint64)
        columns, rows = masks
        words: NDArray[np.uint64] = (live & columns[:, None]).view(np.uint64)
        words &= rows.view(np.uint64)
        return words

    def population(self) -> int:
        return count_bits(self._live_words())

    def bounds(self) -> Rect | None:
        live = self._live_words()
        rows = np.bitwise_or.reduce(live, axis=0)
        # Folding the rows in half keeps NumPy's inner loop long, which a reduction would not.
        while live.shape[1] > 1:
            half = (live.shape[1] + 1) // 2
            live = live[:, :half] | live[:, -half:]
        columns = live[:, 0]
        shorter = min(rows, columns, key=len)
        live_patches = int.from_bytes(np.bitwise_or.reduce(shorter).tobytes(), "little")
        if not live_patches:
            return None
        left, right = _live_extent(self.layout.x, columns, live_patches)
        top, bottom = _live_extent(self.layout.y, rows, live_patches)
        return Rect(left, top, right - left + 1, bottom - top + 1)


def _live_extent(axis: Axis, vectors: NDArray[np.uint64], live_patches: int) -> list[int]:
    """Return the coordinates of the first and the last live cell along an axis.

    `vectors` has the OR of all the vectors at each position, and `live_patches` is the OR of those.
    """
    extent = []
    for end, patches in ((0, range(axis.patches)), (-1, reversed(range(axis.patches)))):
        patch = next(patch for patch in patches if axis.bits_of(patch) & live_patches)
        mask = as_vectors([axis.bits_of(patch)], vectors[0].nbytes).view(np.uint64)
        position = int((vectors & mask).nonzero()[0][end])
        extent.append(patch * axis.span + position - axis.border)
    return extent
