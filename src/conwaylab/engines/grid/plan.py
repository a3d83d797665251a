"""All that a grid needs besides its cells, worked out once for each shape of board."""

from functools import lru_cache

from conwaylab.core.board import Board
from conwaylab.core.caching import cached_property
from conwaylab.engines.grid.layout import WALL_BYTES, Layout, as_vectors, plan_layout
from conwaylab.engines.grid.moves import Masks, Moves, plan_moves
from conwaylab.system.buffers import aligned_copy

_LONGEST_KEPT_SIDE = 1 << 16  # the tables grow with the sides


class Plan:
    """The tables are made on demand, so that a board can be refused by its layout alone."""

    def __init__(
        self,
        board: Board,
        wraps: tuple[bool, bool],
        planes: int,
        seen_planes: int,
        vector_bytes: int,
        is_batch: bool,
    ) -> None:
        self.layout: Layout = plan_layout(board, wraps, planes, vector_bytes, is_batch)
        self._board, self._seen_planes = board, seen_planes

    @cached_property
    def moves(self) -> Moves:
        return plan_moves(self.layout, self._board, self._seen_planes)

    @cached_property
    def walls(self) -> tuple[Masks, int]:
        """The columns' and then the rows', and how many are the columns'."""
        layout = self.layout
        columns, rows = (
            [
                axis.bits_inside(place) << 64 | place % 2**64
                for place in axis.wall_places(layout.ghosts - 1)
            ]
            for axis in (layout.x, layout.y)
        )
        return aligned_copy(as_vectors([*columns, *rows], WALL_BYTES)), len(columns)

    @cached_property
    def is_exact(self) -> bool:
        """Whether only the board's own cells can be set, as long as empty space stays empty."""
        axes = self.layout.x, self.layout.y
        fits = all(not axis.wraps or axis.length == axis.lanes * axis.span for axis in axes)
        return self._board.is_plain and fits

    @cached_property
    def on_board(self) -> tuple[Masks, Masks]:
        """The bits of the board's cells in each column and row."""
        x, y = self.layout.x, self.layout.y
        columns, rows = x.masks(self.layout.vector_bytes), y.masks(self.layout.row_mask_bytes)
        return aligned_copy(columns), aligned_copy(rows)


_kept_plan = lru_cache(maxsize=32)(Plan)


def plan_for(
    board: Board,
    wraps: tuple[bool, bool],
    planes: int,
    seen_planes: int,
    vector_bytes: int,
    is_batch: bool,
) -> Plan:
    make = _kept_plan if max(board.width, board.height) <= _LONGEST_KEPT_SIDE else Plan
    return make(board, wraps, planes, seen_planes, vector_bytes, is_batch)
