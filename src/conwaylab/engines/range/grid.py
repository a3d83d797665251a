"""The range engine's grid: a bitmap, and one more plane for each cell's verdict.

A generation covers only the live cells' bounds and the rule's radius round them. First each cell
is judged, by sums that `plan` makes short. That changes no cell, so threads share it in bands and a
long one can pause. Then one quick pass changes the cells in place and finds their new bounds.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.core import bitmap
from conwaylab.core.bitmap import Bitmap, Rect, States
from conwaylab.core.board import Board
from conwaylab.engines.optional_methods import Cell
from conwaylab.engines.pausing import PausingGrid
from conwaylab.engines.protocol import EngineSetup
from conwaylab.engines.range.layout import CHUNK, STRIDE, LiveBounds, RangeJob, layout_for
from conwaylab.system.buffers import aligned_zeros, array_address
from conwaylab.system.threads import core_count, run_range_in_parallel

JUDGING_KERNEL = "conwaylab.engines.range.sum_kernel"
AGEING_KERNEL = "conwaylab.engines.range.update_kernel"

# In bytes of sums, counted once for each pair that is added to them.
_WORK_PER_CALL, _WORK_PER_THREAD = 1 << 28, 1 << 24
_SPARE_BYTES = 256 << 20
_OTHER_WORK = 6  # in pairs


class RangeGrid(PausingGrid):
    def __init__(self, setup: EngineSetup, board: Board, wraps: tuple[bool, bool]) -> None:
        super().__init__(setup, board, wraps)
        rule, self._layout = setup.rule, layout_for(setup.rule)
        assert rule.tally
        self._radius, self._phases = rule.radius, rule.phases
        self._fills_space = any(a <= 0 <= b for spans in rule.tally.births for a, b in spans)
        chunks = -(-(board.width + STRIDE) // CHUNK)
        shape = rule.planes + 1, board.height + 1, chunks * CHUNK // 8  # the last row stays empty
        scratch, kept = self._layout.scratch_bytes(board.width), math.prod(shape)
        self._require_room(kept + scratch)
        spare = setup.memory - kept if setup.memory else max(kept, _SPARE_BYTES)  # for threads
        self._most_bands = max(min(setup.threads or core_count(), spare // scratch), 1)
        self._judge, self._age = (
            load_kernel(each, rule) for each in (JUDGING_KERNEL, AGEING_KERNEL)
        )
        self._planes = aligned_zeros(shape)
        self._cells = self._planes[:-1, :-1, : -(-board.width // 8)]
        self._scratch = [aligned_zeros((scratch,))]
        self._planes_address = array_address(self._planes)
        plane_pitch, pitch, _ = self._planes.strides
        self._job = RangeJob.new(
            pitch=pitch,
            plane_pitch=plane_pitch,
            empty_row=self._planes_address + board.height * pitch,
            pairs=array_address(self._layout.pairs),
        )
        self._bounds = LiveBounds.array_of(1)
        self._live_columns = aligned_zeros((chunks,), np.int64)
        self._ageing_arguments = (
            self._job.address,
            array_address(self._bounds),
            array_address(self._live_columns),
        )
        self._scratch_addresses = [array_address(self._scratch[0])]
        self._occupied: Rect | None = None  # no cell outside it is alive
        self._is_tight = True
        self._area, self._bands_now, self._turn = Rect(0, 0, 0, 0), 1, 0
        self._begun: tuple[int, ...] = ()  # what the job was last made from

    def write(self, cells: Bitmap) -> None:
        self._cells[...] = cells[:, : self._board.height, : self._cells.shape[2]]
        self._turn, self._is_tight, self._occupied = 0, True, self._measured()

    def read(self, area: Rect) -> Bitmap:
        return bitmap.crop(self._cells, area)

    def write_states(self, states: States) -> None:
        self.write(bitmap.pack(states, len(self._cells)))

    def read_states(self) -> States:
        return bitmap.unpack(self._cells)[:, : self._board.width]

    def states_at(self, cells: Iterable[Cell]) -> list[int]:
        return [bitmap.state_of(self._cells[:, y, x >> 3].tolist(), x & 7) for x, y in cells]

    def set_states(self, cells: Iterable[Cell], states: Iterable[int]) -> None:
        self._turn, self._is_tight, grid = 0, False, self._planes.data
        for (x, y), state in zip(cells, states, strict=True):
            self._occupied = Rect(x, y, 1, 1).union(self._occupied or Rect(x, y, 1, 1))
            for plane in range(len(self._cells)):
                bitmap.set_bit(grid, (plane, y, x >> 3), x & 7, bitmap.plane_bits(state) >> plane)

    def live(self) -> NDArray[np.uint8]:
        return bitmap.occupied(self._cells).copy()

    def population(self) -> int:
        _, top, _, height = self._occupied or Rect(0, 0, 0, 0)
        return bitmap.count_bits(
            bitmap.occupied(self._planes[:-1, top : top + height].view(np.uint64))
        )

    def bounds(self) -> Rect | None:
        return self._occupied if self._is_tight else self._measured()

    def _measured(self) -> Rect | None:
        live = bitmap.occupied(self._planes[:-1].view(np.uint64))
        if not len(rows := np.flatnonzero(live.any(axis=1)).tolist()):
            return None
        columns = int.from_bytes(np.bitwise_or.reduce(live).tobytes(), "little")
        left = (columns & -columns).bit_length() - 1
        return Rect(left, rows[0], columns.bit_length() - left, rows[-1] + 1 - rows[0])

    def work(self, generations: int, phase: int) -> int:
        if not self._occupied and not self._fills_space:
            return generations
        if not self._turn:
            self._begin(phase)
        _, _, width, height = self._area
        start, lead = self._turn, 2 * self._radius
        stop = start + _WORK_PER_CALL // self._row_work(width) + 1

        def judge(band: int, top: int, end: int) -> None:
            if start < (last := min(stop, end - top + lead)):
                self._judge(self._job.address, self._scratch_addresses[band], top, start, last)

        if self._bands_now > 1:
            run_range_in_parallel(judge, height, self._bands_now)
        else:
            judge(0, 0, height)
        if stop < -(-height // self._bands_now) + lead:
            self._turn = stop
            return 0
        self._age(*self._ageing_arguments)
        left, top, right, bottom = self._bounds.item()
        x, y = self._area.x + left, self._area.y + top
        self._occupied = Rect(x, y, right - left, bottom - top) if right else None
        self._turn, self._is_tight = 0, True
        return 1

    def _row_work(self, width: int) -> int:
        return (width + CHUNK) * self._layout.lane_bytes * (len(self._layout.pairs) + _OTHER_WORK)

    def _begin(self, phase: int) -> None:
        (x, width, wraps_x), (y, height, wraps_y) = self._reach(0), self._reach(1)
        if self._begun == (begun := (x, y, width, height, wraps_x, wraps_y, phase % self._phases)):
            return
        self._area = Rect(x, y, width, height)
        # Each band starts by reading twice the radius in rows.
        worth = min(height * self._row_work(width) // _WORK_PER_THREAD, height // self._radius // 2)
        self._bands_now = max(min(worth, self._most_bands), 1)
        while len(self._scratch) < self._bands_now:
            self._scratch.append(aligned_zeros(self._scratch[0].shape))
            self._scratch_addresses.append(array_address(self._scratch[-1]))
        plane_pitch, pitch, _ = self._planes.strides
        corner = self._planes_address + y * pitch + x // 8
        self._job.update(
            cells=corner,
            width=width,
            height=height,
            wraps_x=wraps_x,
            wraps_y=wraps_y,
            verdicts=corner + len(self._cells) * plane_pitch,
            line=self._layout.line_bytes(width),
            phase=phase,
            parity=y & 1,
        )
        self._begun = begun

    def _reach(self, axis: int) -> tuple[int, int, bool]:
        """The start and length of what may change along an axis, and whether that is a loop."""
        side, wraps = (self._board.width, self._board.height)[axis], self._wraps[axis]
        if self._fills_space or not self._occupied:
            return 0, side, wraps
        start = self._occupied[axis] - self._radius
        stop = start + self._occupied[2 + axis] + 2 * self._radius
        if wraps and (start < 0 or stop > side):
            return 0, side, True
        start = max(start, 0) & (-1 if axis else -CHUNK)
        return start, min(stop, side) - start, False
