"""A rectangle of cells as `layout` keeps them, with the means to step, fill and read it."""

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.cpu.target import current_target
from conwaylab.core.bitmap import Bitmap, Rect, count_bits, occupied
from conwaylab.core.board import Board
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import DoesNotFit
from conwaylab.core.memory import require_memory
from conwaylab.core.numbers import format_bytes
from conwaylab.core.rule import Rule
from conwaylab.engines.grid import transfer
from conwaylab.engines.grid.layout import (
    RING_SLOTS,
    SLACK,
    WORD_BYTES,
    Axis,
    Job,
    as_vectors,
    plan_layout,
)
from conwaylab.engines.grid.moves import plan_moves
from conwaylab.system.buffers import address, aligned_copy, aligned_zeros
from conwaylab.system.threads import core_count, share

KERNEL = "conwaylab.engines.grid.kernel"

_BLOCK_BYTES = 8 << 10
_BYTES_PER_THREAD = 4 << 20  # less work than this in a pass is not worth waking a thread for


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
        target = current_target()
        self.layout = layout = plan_layout(board, wraps, rule.planes, target.vector_bytes, is_batch)
        self.nbytes = layout.nbytes
        mask_sizes = layout.vector_bytes, layout.row_mask_bytes
        # Two buffers, and two masks for each column and for each row.
        kept = 2 * (self.nbytes + layout.shape[0] * mask_sizes[0] + layout.shape[1] * mask_sizes[1])
        name = f"a {board.width}x{board.height} grid"
        _require_budget(kept, budget, name)
        require_memory(kept + 2 * self.nbytes, name)  # and room to move cells in or out
        assert rule.logic
        moves, masks = plan_moves(layout, board, rule.logic.seen_planes)
        _require_budget(kept + moves.nbytes + masks.nbytes, budget, name)
        is_walled = not all(wraps)
        is_tall = is_walled and layout.row_mask_bytes > WORD_BYTES
        self._kernel = load_kernel(KERNEL, rule, is_walled, layout.ghosts > 1, is_tall)
        self._buffers: list[NDArray[np.uint8]] = list(
            aligned_zeros((2, *layout.shape), slack=SLACK)
        )
        self._moves, self._move_masks = aligned_copy(moves), aligned_copy(masks)
        self._column_walls, self._row_walls = (
            _walls(axis, layout.ghosts, size)
            for axis, size in zip((layout.x, layout.y), mask_sizes, strict=True)
        )
        blocks = -(-layout.y.span * layout.row_bytes // _BLOCK_BYTES) if layout.ghosts > 1 else 1
        self._block_rows = -(-layout.y.span // (2 * blocks)) * 2
        self._is_clear_outside = board.is_plain and not any(wraps)
        self._rings: list[NDArray[np.uint8]] = []  # these and the jobs are one for each thread
        self._jobs: list[NDArray[np.int64]] = []

    @property
    def cells(self) -> NDArray[np.uint8]:
        """A view of [column, row, plane, byte]. Bits past the board's end hold anything."""
        layout, ghosts = self.layout, self.layout.ghosts
        return self._buffers[0][ghosts:-ghosts, ghosts : ghosts + layout.y.span]

    def step(self, generations: int, phase: int, threads: int | None) -> None:
        passes, rest = divmod(generations, self.layout.ghosts)
        for count, each in ((passes, self.layout.ghosts), (1, rest)):
            if count and each:
                self._run(count, each, phase, threads)
                phase += count * each

    def _run(self, passes: int, generations: int, phase: int, threads: int | None) -> None:
        columns = self.layout.x.span
        parts = min(
            threads or core_count(), self.nbytes * generations // _BYTES_PER_THREAD, columns
        )
        while len(self._rings) < max(parts, 1):
            ring_rows = self._block_rows + 2 * self.layout.ghosts + 3
            slots = RING_SLOTS * (self.layout.ghosts - 1)
            self._rings.append(aligned_zeros((slots, ring_rows * self.layout.row_bytes)))
            self._jobs.append(aligned_zeros((len(Job._fields),), np.int64))
        job = self._job(passes, generations, phase & 1)
        if parts <= 1:
            self._call(job)
        else:
            for _ in range(passes):
                self._run_shared(job._replace(passes=1), parts)
                job = job._replace(
                    source=job.result, result=job.source, phase=job.phase + generations
                )
        if passes % 2:
            self._buffers.reverse()

    def _run_shared(self, job: Job[int], parts: int) -> None:
        def work(part: int, start: int, stop: int) -> None:
            rings = address(self._rings[part])
            own = job._replace(first_column=start, end_column=stop, rings=rings, move_count=0)
            self._call(own, part)

        self._call(job._replace(rows=0))  # the moves alone
        share(work, job.end_column, parts)

    def _job(self, passes: int, generations: int, phase: int) -> Job[int]:
        layout, ghosts = self.layout, self.layout.ghosts
        source, result = (address(grid) + layout.offset(ghosts, ghosts) for grid in self._buffers)
        return Job(
            source=source,
            result=result,
            pitch=layout.pitch,
            rows=layout.y.span,
            first_column=0,
            end_column=layout.x.span,
            passes=passes,
            generations=generations,
            phase=phase,
            block_rows=self._block_rows,
            rings=address(self._rings[0]),
            ring_pitch=self._rings[0].shape[1],
            moves=address(self._moves),
            move_masks=address(self._move_masks),
            move_count=len(self._moves),
            column_masks=address(self._column_walls) + ghosts * layout.vector_bytes,
            row_masks=address(self._row_walls) + ghosts * layout.row_mask_bytes,
        )

    def _call(self, job: Job[int], part: int = 0) -> None:
        self._jobs[part][:] = job
        self._kernel(address(self._jobs[part]))

    def write(self, bitmap: Bitmap) -> None:
        """Fill the board from a bitmap that is at least as large."""
        transfer.write(self.layout, self.cells, bitmap)

    def read(self, area: Rect) -> Bitmap:
        """A bitmap of a rectangle that lies on the board."""
        return transfer.read(self.layout, self.cells, area)

    @cached_property
    def _on_board(self) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
        """Masks for the columns, as bytes, and for the rows, as words."""
        layout = self.layout
        rows = layout.y.masks(0, layout.row_mask_bytes).view(np.uint64)
        return layout.x.masks(0, layout.vector_bytes)[:, None], rows

    def live(self) -> NDArray[np.uint8]:
        """[column, row, byte] with a bit for each cell of the board not in state 0."""
        if self._is_clear_outside:
            return occupied(self.cells, 2)
        columns, rows = self._on_board
        live: NDArray[np.uint8] = occupied(self.cells, 2) & columns
        words = live.view(np.uint64)
        words &= rows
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


def _walls(axis: Axis, ghosts: int, size: int) -> NDArray[np.uint8]:
    """The masks that keep the cells past a dead edge dead."""
    walls = aligned_copy(axis.masks(ghosts, size))
    if axis.wraps:
        walls[...] = 255
    return walls


def _require_budget(needed: int, budget: int | None, name: str) -> None:
    if budget and needed > budget:
        raise DoesNotFit(f"{name} needs {format_bytes(needed)}, past the memory allowed")
