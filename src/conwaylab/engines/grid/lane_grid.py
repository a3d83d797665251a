"""A rectangle of cells as `layout` keeps them, with the means to step, fill and read it."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.cpu.target import current_target
from conwaylab.core.bitmap import Bitmap, Rect, count_bits, occupied
from conwaylab.core.board import Board
from conwaylab.core.memory import require_memory
from conwaylab.core.rule import Rule
from conwaylab.engines.grid.layout import BYTE_LANES, RING_SLOTS, SLACK, Job, plan_layout
from conwaylab.system.buffers import address, aligned_copy, aligned_zeros
from conwaylab.system.threads import core_count, share

KERNEL = "conwaylab.engines.grid.kernel"

_BLOCK_BYTES = 8 << 10
_BYTES_PER_THREAD = 4 << 20  # less work than this in a pass is not worth waking a thread for
_CHUNK_CELLS = 1 << 21


class LaneGrid:
    """`wraps` tells, for x and y, whether a plain board is a loop along that axis."""

    def __init__(
        self, rule: Rule, board: Board, wraps: tuple[bool, bool], is_batch: bool = False
    ) -> None:
        target = current_target()
        self.layout = layout = plan_layout(board, wraps, rule.planes, target.vector_bytes, is_batch)
        self.nbytes = math.prod(layout.shape)
        # Two buffers, about as much again to move cells in or out, and tables along each side.
        tables = 1024 * (board.width + board.height) // (1 if not board.is_plain else 32)
        require_memory(4 * self.nbytes + tables, f"a {board.width}x{board.height} grid")
        self._kernel = load_kernel(KERNEL, rule, not all(wraps), layout.ghosts > 1)
        self._buffers: list[NDArray[np.uint8]] = list(
            aligned_zeros((2, *layout.shape), slack=SLACK)
        )
        assert rule.logic
        moves, masks = layout.moves(board, rule.logic.seen_planes)
        self._moves, self._move_masks = aligned_copy(moves), aligned_copy(masks)
        columns = layout.column_masks(layout.ghosts) | np.uint8(255 * wraps[0])
        rows = layout.row_masks(layout.ghosts) | np.uint8(255 * wraps[1])
        self._column_walls, self._row_walls = aligned_copy(columns), aligned_copy(rows.repeat(8))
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
            row_masks=address(self._row_walls) + ghosts * 8,
        )

    def _call(self, job: Job[int], part: int = 0) -> None:
        self._jobs[part][:] = job
        self._kernel(address(self._jobs[part]))

    def write(self, bitmap: Bitmap) -> None:
        """Fill the board from a bitmap that is at least as large."""
        x, y, planes = self.layout.x, self.layout.y, self.layout.planes
        chunk = max(_CHUNK_CELLS // (x.span * x.lanes), 1)
        for top in range(0, y.span, chunk):
            count = min(chunk, y.span - top)
            lines = np.zeros((planes, count, x.lanes * x.span), np.uint8)
            for lane in range(BYTE_LANES):
                first = lane * y.span + top - y.border
                start, stop = max(first, 0), min(first + count, y.length)
                if start < stop:
                    bits = np.unpackbits(bitmap[:, start:stop], -1, x.length, bitorder="little")
                    bits *= np.uint8(1 << lane)
                    lines[:, start - first : stop - first, x.border : x.border + x.length] |= bits
            patches = lines.reshape(planes, count, x.lanes, x.span)
            self.cells[:, top : top + count] = patches.transpose(3, 1, 0, 2)

    def read(self, area: Rect) -> Bitmap:
        """A bitmap of a rectangle that lies on the board."""
        x, y, planes = self.layout.x, self.layout.y, self.layout.planes
        left, first = area.x + x.border, area.y + y.border
        lanes = slice(left // x.span, (left + area.width - 1) // x.span + 1)
        bitmap = np.empty((planes, area.height, -(-area.width // 8)), np.uint8)
        chunk = max(_CHUNK_CELLS // (x.span * (lanes.stop - lanes.start)), 1)
        # Rows that lie a whole span apart share their bytes, so they are read together.
        for start in range(0, min(area.height, y.span), chunk):
            rows = first + np.arange(start, min(start + chunk, area.height, y.span))
            patches = self.cells[:, rows % y.span, :, lanes].transpose(2, 1, 3, 0)
            lines = patches.reshape(planes, len(rows), -1)[..., left % x.span :][..., : area.width]
            for top in range(start, area.height, y.span):
                count = min(len(rows), area.height - top)
                bit = (1 << (rows[:count] + top - start) // y.span).astype(np.uint8)[:, None]
                packed = np.packbits(lines[:, :count] & bit, axis=-1, bitorder="little")
                bitmap[:, top : top + count] = packed
        return bitmap

    @cached_property
    def _on_board(self) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
        """Masks for the columns, as bytes, and for the rows, as words."""
        rows = np.repeat(self.layout.row_masks(0), 8).view(np.uint64)
        return self.layout.column_masks(0)[:, None], rows[:, None]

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
        live = self.live()
        rows = np.bitwise_or.reduce(np.bitwise_or.reduce(live, axis=0), axis=1)
        ys = self.layout.y.cells(0)[np.unpackbits(rows[:, None], axis=1, bitorder="little") != 0]
        if not len(ys):
            return None
        # Folding the rows in half keeps NumPy's inner loop long, which a reduction would not.
        while live.shape[1] > 1:
            half = (live.shape[1] + 1) // 2
            live = live[:, :half] | live[:, -half:]
        xs = self.layout.x.cells(0)[live[:, 0] != 0]
        left, top = int(xs.min()), int(ys.min())
        return Rect(left, top, int(xs.max()) - left + 1, int(ys.max()) - top + 1)
