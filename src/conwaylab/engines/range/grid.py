"""The range engine's grid, which steps a finite board under a rule with a large neighbourhood.

The cells are kept as a bitmap (see `core.bitmap`). It has one extra plane, for the cells that will
be in state 1 in the next generation, and one extra row, which stays empty.

A generation covers only the live cells' bounding box and the rule's radius round it, in two steps:

1. `sum_kernel` sums each cell's neighbourhood, as `plan` explains, and fills the extra plane. This
   changes no cell. So threads can share the work in *bands* of rows, and it can pause at any row.
2. `update_kernel` changes the cells in place in one quick pass, and finds their new bounding box.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.records import NativeView
from conwaylab.core import bitmap
from conwaylab.core.bitmap import Bitmap, Rect, States
from conwaylab.core.board import Board
from conwaylab.engines.optional_methods import Cell
from conwaylab.engines.pausing import PausingGrid
from conwaylab.engines.protocol import EngineSetup
from conwaylab.engines.range.layout import CHUNK, UPDATE_CELLS, LiveBounds, RangeJob, layout_for
from conwaylab.system.buffers import aligned_zeros, array_address
from conwaylab.system.threads import core_count, run_range_in_parallel

SUM_KERNEL = "conwaylab.engines.range.sum_kernel"
UPDATE_KERNEL = "conwaylab.engines.range.update_kernel"

# A unit of work is adding one pair of taps to one byte of a line of sums.
_WORK_PER_CALL = 1 << 28
_WORK_PER_THREAD = 1 << 24
_OVERHEAD_IN_PAIRS = 6  # All the other work on a row costs as much as this many pairs.
_DEFAULT_SCRATCH_BYTES = 256 << 20  # With no memory limit, the threads may use at least this much.
_NO_AREA = Rect(0, 0, 0, 0)


def _planes_shape(setup: EngineSetup, board: Board) -> tuple[int, int, int]:
    """Return the shape of a grid's bitmap, with the extra plane and row."""
    row_words = -(-(board.width + UPDATE_CELLS) // 64)
    return setup.rule.planes + 1, board.height + 1, 8 * row_words


class RangeGrid(PausingGrid):
    """A RangeGrid holds a finite board whose edges are dead, or are joined with no twist."""

    def __init__(self, setup: EngineSetup, board: Board, wraps: tuple[bool, bool]) -> None:
        super().__init__(setup, board, wraps)
        rule = setup.rule
        assert rule.weighted_sum
        self._layout = layout_for(rule)
        self._radius, self._phases = rule.radius, rule.phases
        births = rule.weighted_sum.births
        self._has_b0 = any(low <= 0 <= high for spans in births for low, high in spans)
        shape = _planes_shape(setup, board)
        row_words = shape[2] // 8
        size = math.prod(shape)
        self._scratch_bytes = self._layout.scratch_bytes(board.width)
        spare = setup.memory - size if setup.memory else max(size, _DEFAULT_SCRATCH_BYTES)
        self._max_bands = min(setup.threads or core_count(), spare // self._scratch_bytes)
        self._sum_kernel = load_kernel(SUM_KERNEL, rule)
        self._update_kernel = load_kernel(UPDATE_KERNEL, rule)
        self._planes = aligned_zeros(shape)
        self._cells = self._planes[:-1, :-1, : -(-board.width // 8)]  # without the extras
        self._planes_address = array_address(self._planes)
        plane_pitch, pitch, _ = self._planes.strides
        self._job = RangeJob.new(
            pitch=pitch,
            plane_pitch=plane_pitch,
            empty_row=self._planes_address + board.height * pitch,
            pairs=array_address(self._layout.pairs),
        )
        # The update kernel's memory is a LiveBounds, followed by a row of bits for its own use.
        self._update_memory = aligned_zeros((len(LiveBounds.FIELDS) + row_words,), np.int64)
        self._update_address = array_address(self._update_memory)
        self._scratch: list[NativeView] = []  # for each band
        self._occupied: Rect | None = None  # No cell outside this is alive.
        self._is_tight = True  # whether `_occupied` is exactly the bounding box
        self._job_key: tuple[int, ...] = ()  # the values that the job was last prepared from
        self._area = _NO_AREA  # the cells that the job covers
        self._bands = 1
        self._rows_read = 0  # by each band, in a generation that has paused

    @staticmethod
    def bytes_needed(setup: EngineSetup, board: Board, wraps: tuple[bool, bool]) -> int:
        scratch_bytes = layout_for(setup.rule).scratch_bytes(board.width)
        return math.prod(_planes_shape(setup, board)) + scratch_bytes

    def write(self, cells: Bitmap) -> None:
        self._cells[...] = cells[:, : self._board.height, : self._cells.shape[2]]
        self._rows_read = 0
        self._occupied, self._is_tight = self._measure_bounds(), True

    def read(self, area: Rect) -> Bitmap:
        return bitmap.crop(self._cells, area)

    def write_states(self, states: States) -> None:
        self.write(bitmap.pack(states, len(self._cells)))

    def read_states(self) -> States:
        return bitmap.unpack(self._cells)[:, : self._board.width]

    def states_at(self, cells: Iterable[Cell]) -> list[int]:
        return [bitmap.state_of(self._cells[:, y, x >> 3].tolist(), x & 7) for x, y in cells]

    def set_states(self, cells: Iterable[Cell], states: Iterable[int]) -> None:
        self._rows_read, self._is_tight = 0, False
        grid = self._planes.data
        for (x, y), state in zip(cells, states, strict=True):
            cell = Rect(x, y, 1, 1)
            self._occupied = cell.union(self._occupied or cell)
            for plane in range(len(self._cells)):
                bitmap.set_bit(grid, (plane, y, x >> 3), x & 7, bitmap.plane_bits(state) >> plane)

    def live_bits(self) -> NDArray[np.uint8]:
        return bitmap.occupied(self._cells).copy()

    def population(self) -> int:
        _, top, _, height = self._occupied or _NO_AREA
        words = self._planes[:-1, top : top + height].view(np.uint64)
        return bitmap.count_bits(bitmap.occupied(words))

    def bounds(self) -> Rect | None:
        return self._occupied if self._is_tight else self._measure_bounds()

    def _measure_bounds(self) -> Rect | None:
        live = bitmap.occupied(self._planes[:-1].view(np.uint64))
        rows = np.nonzero(live.any(axis=1))[0].tolist()
        if not rows:
            return None
        columns = int.from_bytes(np.bitwise_or.reduce(live).tobytes(), "little")
        left = (columns & -columns).bit_length() - 1  # the lowest set bit
        return Rect(left, rows[0], columns.bit_length() - left, rows[-1] + 1 - rows[0])

    def step_burst(self, generations: int, phase: int) -> int:
        if not self._occupied and not self._has_b0:
            return generations
        if not self._rows_read:
            self._prepare_job(phase)
        x, y, width, height = self._area
        extra_rows = 2 * self._radius  # Each band also reads the rows above it and below it.
        start = self._rows_read
        stop = start + _WORK_PER_CALL // self._row_work(width) + 1

        def sum_band(band: int, top: int, bottom: int) -> None:
            end = min(stop, bottom - top + extra_rows)
            if start < end:
                self._sum_kernel(self._job.address, self._scratch[band].address, top, start, end)

        if self._bands > 1:
            run_range_in_parallel(sum_band, height, self._bands)
        else:
            sum_band(0, 0, height)
        if stop < -(-height // self._bands) + extra_rows:
            self._rows_read = stop
            return 0
        self._update_kernel(self._job.address, self._update_address)
        left, top, right, bottom = self._update_memory[:4].tolist()  # the LiveBounds
        self._occupied = Rect(x + left, y + top, right - left, bottom - top) if right else None
        self._rows_read, self._is_tight = 0, True
        return 1

    def _row_work(self, width: int) -> int:
        """Return the units of work that it takes to sum one row of this width."""
        pairs = self._layout.pair_count + _OVERHEAD_IN_PAIRS
        return (width + CHUNK) * self._layout.plan.lane_bytes * pairs

    def _prepare_job(self, phase: int) -> None:
        """Point the job at the cells that can change next, and choose the number of bands."""
        x, width, wraps_x = self._changing_extent(0)
        y, height, wraps_y = self._changing_extent(1)
        key = x, y, width, height, wraps_x, wraps_y, phase % self._phases
        if key == self._job_key:
            return
        self._area = Rect(x, y, width, height)
        worthwhile = height * self._row_work(width) // _WORK_PER_THREAD
        # A band should have at least as many rows of its own as it has extra rows to read.
        self._bands = max(min(worthwhile, height // (2 * self._radius), self._max_bands), 1)
        for _ in range(len(self._scratch), self._bands):
            memory = aligned_zeros((self._scratch_bytes,))
            self._scratch.append(NativeView(memory.data, array_address(memory)))
        plane_pitch, pitch, _ = self._planes.strides
        corner = self._planes_address + y * pitch + x // 8
        self._job.update(
            cells=corner,
            width=width,
            height=height,
            wraps_x=wraps_x,
            wraps_y=wraps_y,
            next_alive=corner + len(self._cells) * plane_pitch,
            line_pitch=self._layout.line_bytes(width),
            phase=phase,
            row_parity=y & 1,
        )
        self._job_key = key

    def _changing_extent(self, axis: int) -> tuple[int, int, bool]:
        """Return the start and length of what can change along x (0) or y (1), and if it wraps."""
        side = self._board.height if axis else self._board.width
        if self._has_b0 or not self._occupied:
            return 0, side, self._wraps[axis]
        start = self._occupied[axis] - self._radius
        stop = start + self._occupied[2 + axis] + 2 * self._radius
        if self._wraps[axis] and (start < 0 or stop > side):
            return 0, side, True
        start = max(start, 0)
        if axis == 0:
            start -= start % 64  # Rows must start on a word boundary.
        return start, min(stop, side) - start, False
