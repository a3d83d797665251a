"""The grid engine's cells under a table or a tree.

Two buffers take turns, each with a ghost cell all round. A block that sleeps is the same in both,
so it costs nothing. A ghost that changes wakes the blocks beside it, as any other cell does.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.core.bitmap import Bitmap, Rect, States, pack, unpack
from conwaylab.core.board import Board, border_cells
from conwaylab.core.rule_forms import Transitions
from conwaylab.engines.lookup.layout import BLOCK_LEVEL, LookupJob, Stitch, new_memo, program_for
from conwaylab.engines.optional_methods import Cell
from conwaylab.engines.pausing import PausingGrid
from conwaylab.engines.protocol import EngineSetup
from conwaylab.system.buffers import aligned_zeros, array_address

KERNEL = "conwaylab.engines.lookup.board_kernel"

_BLOCKS_PER_CALL = 1 << 15
_MOST_GENERATIONS = 1 << 30
_CELLS_AT_ONCE = 1 << 18  # to or from a bitmap, which takes several times as many bytes
_FLAG_MARGIN = 2  # a ghost's block, and the one beyond that it wakes


class LookupGrid(PausingGrid):
    def __init__(self, setup: EngineSetup, board: Board, wraps: tuple[bool, bool]) -> None:
        super().__init__(setup, board, wraps)
        rule, (width, height) = setup.rule, (board.width, board.height)
        _, _, across, down = Rect(0, 0, width, height).coarse(BLOCK_LEVEL).grow(_FLAG_MARGIN)
        self._pitch, self._block_pitch = width + 2, across + 8
        stitch_bytes = 2 * Stitch.SIZE * (width + height + 2) * (any(wraps) or not board.is_plain)
        self._require_room(
            2 * ((height + 2) * self._pitch + down * self._block_pitch) + stitch_bytes
        )
        self._kernel = load_kernel(KERNEL, rule)
        # A long table is slow on every neighbourhood that its memo lacks.
        scan = rule.lookup.masks.shape[2] if isinstance(rule.lookup, Transitions) else 0
        self._blocks_per_call = _BLOCKS_PER_CALL // (1 + scan // 1024)
        self._program, self._memo = program_for(rule), new_memo(rule)
        self._buffers = aligned_zeros((2, height + 2, self._pitch))
        self._flags = aligned_zeros((2, down, self._block_pitch))
        self._stitches = self._make_stitches() if stitch_bytes else Stitch.array_of(0)
        self._views: dict[int, States] = {
            array_address(each[1:-1, 1:-1]): each[1:-1, 1:-1] for each in self._buffers
        }
        source, result = self._views
        awake, woken = (array_address(each[_FLAG_MARGIN:, _FLAG_MARGIN:]) for each in self._flags)
        self._job = LookupJob.new(
            source=source,
            result=result,
            awake=awake,
            woken=woken,
            pitch=self._pitch,
            width=width,
            height=height,
            block_pitch=self._block_pitch,
            stitches=array_address(self._stitches),
            stitch_count=len(self._stitches),
            program=array_address(self._program),
            memo=array_address(self._memo),
        )

    def _make_stitches(self) -> NDArray[np.void]:
        """Return a Stitch for each ghost cell round the board."""
        board, edges = self._board, []
        for x, y in border_cells(board):
            if board.is_plain:
                from_x = x % board.width if self._wraps[0] else x
                from_y = y % board.height if self._wraps[1] else y
            else:
                from_x, from_y = board.across(x, y)
            block = (y >> BLOCK_LEVEL) * self._block_pitch + (x >> BLOCK_LEVEL)
            edges.append([y * self._pitch + x, from_y * self._pitch + from_x, block])
        place, origin, block = np.concatenate(edges, axis=1)
        return Stitch.array_of(len(place), place=place, origin=origin, block=block)

    @property
    def _cells(self) -> States:
        return self._views[self._job.source]

    def _wake(self, area: Rect | None = None) -> None:
        """Those blocks that an edit can affect, or all."""
        if area and not self._job.row:
            blocks = area.coarse(BLOCK_LEVEL).grow(1).shift(_FLAG_MARGIN, _FLAG_MARGIN)
            self._flags[:, *blocks.within(Rect(0, 0, 0, 0))] = 1
        else:
            self._flags[...] = 1
            self._job.row = 0

    def work(self, generations: int, phase: int) -> int:
        most = min(generations, _MOST_GENERATIONS)
        return self._kernel(self._job.address, most, self._blocks_per_call)

    def write_states(self, states: States) -> None:
        self._cells[...] = states
        self._wake()

    def read_states(self) -> States:
        return self._cells

    def live(self) -> NDArray[np.uint8]:
        return np.packbits(self._cells, axis=-1)

    def _bands(self, area: Rect) -> Iterator[tuple[slice, States]]:
        cells, rows = self._cells[area.within(Rect(0, 0, 0, 0))], _CELLS_AT_ONCE // area.width + 1
        for top in range(0, area.height, rows):
            yield slice(top, min(top + rows, area.height)), cells[top : top + rows]

    def write(self, bitmap: Bitmap) -> None:
        for rows, band in self._bands(Rect(0, 0, self._board.width, self._board.height)):
            band[...] = unpack(bitmap[:, rows])[:, : band.shape[1]]
        self._wake()

    def read(self, area: Rect) -> Bitmap:
        planes = self._setup.rule.planes
        bitmap = np.empty((planes, area.height, -(-area.width // 8)), np.uint8)
        for rows, band in self._bands(area):
            bitmap[:, rows] = pack(band, planes)
        return bitmap

    def states_at(self, cells: Iterable[Cell]) -> list[int]:
        grid = self._cells
        return [grid.item(y, x) for x, y in cells]

    def set_states(self, cells: Iterable[Cell], states: Iterable[int]) -> None:
        for (x, y), state in zip(cells, states, strict=True):
            self._wake(Rect(x, y, 1, 1))
            self._cells[y, x] = state

    def population(self) -> int:
        return int(np.count_nonzero(self._cells))

    def bounds(self) -> Rect | None:
        if not len(rows := self._cells.max(axis=1).nonzero()[0]):
            return None
        top, bottom = int(rows[0]), int(rows[-1])
        columns = self._cells[top : bottom + 1].max(axis=0).nonzero()[0]
        return Rect(int(columns[0]), top, int(columns[-1] - columns[0]) + 1, bottom - top + 1)
