"""The range engine's grid: a byte for each cell, and a bit for its verdict.

A generation covers only the live cells' bounds and the rule's radius round them. First every cell is
judged, by sums that `plan` makes short. That changes no cell, so threads share it in bands and a
long one can pause. Then one quick pass changes the cells in place and finds their new bounds.
"""

import numpy as np

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board
from conwaylab.engines.byte_grid import ByteGrid
from conwaylab.engines.protocol import Setup
from conwaylab.engines.range.layout import CHUNK, Job, layout_for
from conwaylab.system.buffers import address, aligned_zeros
from conwaylab.system.threads import core_count, share

JUDGING_KERNEL = "conwaylab.engines.range.judging_kernel"
AGEING_KERNEL = "conwaylab.engines.range.ageing_kernel"

# In bytes of sums, counted once for each pair that is added to them.
_WORK_PER_CALL, _WORK_PER_THREAD = 1 << 28, 1 << 24
_OTHER_WORK = 6  # in pairs


class RangeGrid(ByteGrid):
    def __init__(self, setup: Setup, board: Board, wraps: tuple[bool, bool]) -> None:
        super().__init__(setup, board, wraps)
        rule, self._layout = setup.rule, layout_for(setup.rule)
        assert rule.tally
        self._radius = rule.radius
        self._fills_space = any(a <= 0 <= b for spans in rule.tally.births for a, b in spans)
        chunks = -(-board.width // CHUNK) + 1
        self._pitch, self._verdict_pitch = chunks * CHUNK, chunks * CHUNK // 8
        scratch, rows = self._layout.scratch_bytes(board.width), board.height + 1
        kept = rows * (self._pitch + self._verdict_pitch)
        self._require_room(kept + scratch)
        # Threads may have as much scratch as the cells take, or what the budget leaves.
        spare = setup.memory - kept if setup.memory else kept
        self._most_bands = max(min(setup.threads or core_count(), spare // scratch), 1)
        self._judge, self._age = (
            load_kernel(each, rule) for each in (JUDGING_KERNEL, AGEING_KERNEL)
        )
        self._rows = aligned_zeros((rows, self._pitch))  # the last stays empty
        self._cells = self._rows[:-1, : board.width]
        self._verdicts = aligned_zeros((rows, self._verdict_pitch))
        self._scratch = [aligned_zeros((scratch,))]
        self._job = aligned_zeros((len(Job._fields),), np.int64)
        self._found = aligned_zeros((4 + chunks,), np.int64)
        self._addresses = [
            address(each)
            for each in (self._rows, self._verdicts, self._layout.pairs, self._job, self._found)
        ]
        self._scratch_addresses = [address(self._scratch[0])]
        self._occupied: Rect | None = None  # no cell outside it is alive
        self._is_tight = True
        self._area, self._bands_now, self._turn = Rect(0, 0, 0, 0), 1, 0

    @property
    def cells(self) -> States:
        return self._cells

    def note_edit(self, area: Rect | None = None) -> None:
        if area:
            self._occupied = area.union(self._occupied or area)
        else:
            self._occupied = super().bounds()
        self._turn, self._is_tight = 0, not area

    def bounds(self) -> Rect | None:
        return self._occupied if self._is_tight else super().bounds()

    def population(self) -> int:
        area = self._occupied
        return int(np.count_nonzero(self._cells[area.within(Rect(0, 0, 0, 0))])) if area else 0

    def work(self, generations: int, phase: int) -> int:
        if not self._occupied and not self._fills_space:
            return generations
        if not self._turn:
            self._begin(phase)
        _, _, width, height = self._area
        job, found = self._addresses[3:]
        start, lead = self._turn, 2 * self._radius
        stop = start + _WORK_PER_CALL // self._row_work(width) + 1

        def judge(band: int, top: int, end: int) -> None:
            if start < (last := min(stop, end - top + lead)):
                self._judge(job, self._scratch_addresses[band], top, start, last)

        if self._bands_now > 1:
            share(judge, height, self._bands_now)
        else:
            judge(0, 0, height)
        if stop < -(-height // self._bands_now) + lead:
            self._turn = stop
            return 0
        self._age(job, found)
        left, top, right, bottom = self._found[:4].tolist()
        x, y = self._area.x + left, self._area.y + top
        self._occupied = Rect(x, y, right - left, bottom - top) if right else None
        self._turn, self._is_tight = 0, True
        return 1

    def _row_work(self, width: int) -> int:
        return (width + CHUNK) * self._layout.lane_bytes * (len(self._layout.pairs) + _OTHER_WORK)

    def _begin(self, phase: int) -> None:
        (x, width, wraps_x), (y, height, wraps_y) = self._reach(0), self._reach(1)
        self._area = Rect(x, y, width, height)
        # Each band starts by reading twice the radius in rows.
        worth = min(height * self._row_work(width) // _WORK_PER_THREAD, height // self._radius // 2)
        self._bands_now = max(min(worth, self._most_bands), 1)
        while len(self._scratch) < self._bands_now:
            self._scratch.append(aligned_zeros(self._scratch[0].shape))
            self._scratch_addresses.append(address(self._scratch[-1]))
        rows, verdicts, pairs, _, _ = self._addresses
        self._job[:] = Job(
            cells=rows + y * self._pitch + x,
            pitch=self._pitch,
            width=width,
            height=height,
            wraps_x=int(wraps_x),
            wraps_y=int(wraps_y),
            empty_row=rows + self._board.height * self._pitch,
            verdicts=verdicts,
            verdict_pitch=self._verdict_pitch,
            line=self._layout.line_bytes(width),
            pairs=pairs,
            phase=phase,
            parity=x + y & 1,
        )

    def _reach(self, axis: int) -> tuple[int, int, bool]:
        """The start and length of what may change along an axis, and whether that is a loop."""
        side, wraps = self._cells.shape[1 - axis], self._wraps[axis]
        if self._fills_space or not self._occupied:
            return 0, side, wraps
        start = self._occupied[axis] - self._radius
        stop = start + self._occupied[2 + axis] + 2 * self._radius
        if wraps and (start < 0 or stop > side):
            return 0, side, True
        return max(start, 0), min(stop, side) - max(start, 0), False
