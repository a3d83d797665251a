"""The grid engine's cells under a rule table or a rule tree, with a byte for each cell.

Each generation is stepped from one buffer into the other. Both have a ring of *ghost cells* round
the board, which are 0 beyond a dead edge and are copied from across a joined one.

The board is divided into blocks of 8×8 cells, and only the *active* blocks are stepped. A block is
active if a cell changed in the last generation, in it or in one of its eight neighbours. A ghost
cell counts as any other does. The other blocks are asleep: they are the same in both buffers, so
they cost nothing. Each block has a byte as its flag in two arrays, one for this generation and one
for the next.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.core.bitmap import Bitmap, Rect, States, pack, unpack
from conwaylab.core.board import Board, cells_outside
from conwaylab.core.rule_forms import Transitions
from conwaylab.engines.lookup.layout import BLOCK_LEVEL, GhostCell, LookupJob, new_memo, program_for
from conwaylab.engines.optional_methods import Cell
from conwaylab.engines.pausing import PausingGrid
from conwaylab.engines.protocol import EngineSetup
from conwaylab.system.buffers import aligned_zeros, array_address

KERNEL = "conwaylab.engines.lookup.board_kernel"

_BLOCKS_PER_CALL = 1 << 15
_MAX_GENERATIONS_PER_CALL = 1 << 30
_BAND_CELLS = 1 << 18
_FLAG_MARGIN = 2  # in blocks: that of a ghost cell, and the one beyond it that it activates
_ORIGIN = Rect(0, 0, 0, 0)


def _flags_shape(board: Board) -> tuple[int, int]:
    """Return the rows and the columns of one array of the blocks' flags."""
    blocks = Rect(0, 0, board.width, board.height).zoom_out(BLOCK_LEVEL).grow(_FLAG_MARGIN)
    return blocks.height, blocks.width + 8  # The kernel reads eight flags at a time.


def _ghost_count(board: Board, wraps: tuple[bool, bool]) -> int:
    """Return how many ghost cells are copied in each generation."""
    return 2 * (board.width + board.height + 2) if any(wraps) or not board.is_plain else 0


class LookupGrid(PausingGrid):
    """A LookupGrid holds a finite board, and steps it by looking up each cell's next state."""

    def __init__(self, setup: EngineSetup, board: Board, wraps: tuple[bool, bool]) -> None:
        super().__init__(setup, board, wraps)
        rule, width, height = setup.rule, board.width, board.height
        pitch = width + 2
        flag_rows, flag_pitch = _flags_shape(board)
        ghost_count = _ghost_count(board, wraps)
        self._kernel = load_kernel(KERNEL, rule)
        # A long table is slow on every neighbourhood that its memo lacks.
        mask_bytes = rule.lookup.masks.shape[2] if isinstance(rule.lookup, Transitions) else 0
        self._blocks_per_call = _BLOCKS_PER_CALL // (1 + mask_bytes // 1024)
        self._program, self._memo = program_for(rule), new_memo(rule)
        self._flags = aligned_zeros((2, flag_rows, flag_pitch))
        self._ghosts = self._ghost_cells(pitch, flag_pitch) if ghost_count else aligned_zeros((0,))
        # The job says by its address which buffer is current. These views omit the ghost cells.
        first, second = aligned_zeros((2, height + 2, pitch))[:, 1:-1, 1:-1]
        source, result = array_address(first), array_address(second)
        self._buffers: dict[int, States] = {source: first, result: second}
        self._job = LookupJob.new(
            source=source,
            result=result,
            active=array_address(self._flags[0, _FLAG_MARGIN:, _FLAG_MARGIN:]),
            next_active=array_address(self._flags[1, _FLAG_MARGIN:, _FLAG_MARGIN:]),
            pitch=pitch,
            width=width,
            height=height,
            flag_pitch=flag_pitch,
            ghosts=array_address(self._ghosts),
            ghost_count=ghost_count,
            program=array_address(self._program),
            memo=array_address(self._memo),
        )

    @staticmethod
    def bytes_needed(setup: EngineSetup, board: Board, wraps: tuple[bool, bool]) -> int:
        buffer_bytes = (board.height + 2) * (board.width + 2) + math.prod(_flags_shape(board))
        return 2 * buffer_bytes + _ghost_count(board, wraps) * GhostCell.SIZE

    def _ghost_cells(self, pitch: int, flag_pitch: int) -> NDArray[np.uint8]:
        """Return the bytes of an array with a GhostCell for each cell just outside the board."""
        board = self._board
        parts = []
        for x, y in cells_outside(board):
            if board.is_plain:
                origin_x = x % board.width if self._wraps[0] else x
                origin_y = y % board.height if self._wraps[1] else y
            else:
                origin_x, origin_y = board.wrap_across_edges(x, y)
            flag = (y >> BLOCK_LEVEL) * flag_pitch + (x >> BLOCK_LEVEL)
            parts.append([y * pitch + x, origin_y * pitch + origin_x, flag])
        destination, origin, flag = np.concatenate(parts, axis=1)
        ghosts = GhostCell.array_of(len(flag), destination=destination, origin=origin, flag=flag)
        return ghosts.view(np.uint8)

    def read_states(self) -> States:
        return self._buffers[self._job.source]

    def _activate(self, edited: Rect | None = None) -> None:
        """Activate the blocks that an edit of this area can affect, or all of them by default.

        A generation that is half made is abandoned, and then every block must be stepped afresh.
        """
        if edited and not self._job.row:
            blocks = edited.zoom_out(BLOCK_LEVEL).grow(1).shift(_FLAG_MARGIN, _FLAG_MARGIN)
            self._flags[:, *blocks.slices_in(_ORIGIN)] = 1
        else:
            self._flags[...] = 1
            self._job.row = 0

    def step_burst(self, generations: int, phase: int) -> int:
        generations = min(generations, _MAX_GENERATIONS_PER_CALL)
        return self._kernel(self._job.address, generations, self._blocks_per_call)

    def write_states(self, states: States) -> None:
        self.read_states()[...] = states
        self._activate()

    def live_bits(self) -> NDArray[np.uint8]:
        return np.packbits(self.read_states(), axis=-1)

    def write(self, bitmap: Bitmap) -> None:
        for rows, band in _bands(self.read_states()):
            band[...] = unpack(bitmap[:, rows])[:, : band.shape[1]]
        self._activate()

    def read(self, area: Rect) -> Bitmap:
        planes = self._setup.rule.planes
        bitmap = np.empty((planes, area.height, -(-area.width // 8)), np.uint8)
        for rows, band in _bands(self.read_states()[area.slices_in(_ORIGIN)]):
            bitmap[:, rows] = pack(band, planes)
        return bitmap

    def states_at(self, cells: Iterable[Cell]) -> list[int]:
        grid = self.read_states()
        return [grid.item(y, x) for x, y in cells]

    def set_states(self, cells: Iterable[Cell], states: Iterable[int]) -> None:
        for (x, y), state in zip(cells, states, strict=True):
            self._activate(Rect(x, y, 1, 1))
            self.read_states()[y, x] = state

    def population(self) -> int:
        return int(np.count_nonzero(self.read_states()))

    def bounds(self) -> Rect | None:
        grid = self.read_states()
        (rows,) = grid.max(axis=1).nonzero()
        if not len(rows):
            return None
        top, bottom = int(rows[0]), int(rows[-1])
        (columns,) = grid[top : bottom + 1].max(axis=0).nonzero()
        return Rect(int(columns[0]), top, int(columns[-1] - columns[0]) + 1, bottom - top + 1)


def _bands(cells: States) -> Iterator[tuple[slice, States]]:
    """Yield each band of an array's rows, as a slice and as a view.

    Converting to or from a bitmap takes several bytes for each cell, so it is done band by band.
    """
    height, width = cells.shape
    band_rows = _BAND_CELLS // width + 1
    for top in range(0, height, band_rows):
        rows = slice(top, min(top + band_rows, height))
        yield rows, cells[rows]
