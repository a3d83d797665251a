"""All that a grid needs besides its cells, worked out once for each shape of board."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.board import Board
from conwaylab.core.caching import cached_property
from conwaylab.engines.grid.layout import Axis, Layout, plan_layout
from conwaylab.engines.grid.moves import Tables, plan_moves
from conwaylab.system.buffers import aligned_copy

_LONGEST_KEPT_SIDE = 1 << 16  # the tables grow with the sides

Masks = NDArray[np.uint8]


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
    def moves(self) -> Tables:
        moves, masks = plan_moves(self.layout, self._board, self._seen_planes)
        return aligned_copy(moves), aligned_copy(masks)

    @cached_property
    def walls(self) -> tuple[Masks, Masks]:
        """For the columns and the rows, the masks that keep the cells past a dead edge dead."""
        layout = self.layout
        columns = _walls(layout.x, layout.ghosts, layout.vector_bytes)
        return columns, _walls(layout.y, layout.ghosts, layout.row_mask_bytes)

    @cached_property
    def on_board(self) -> tuple[Masks, Masks] | None:
        """The same for the cells of the board, or None if no other bit is ever set."""
        x, y = self.layout.x, self.layout.y
        is_exact = all(not axis.wraps or axis.length == axis.lanes * axis.span for axis in (x, y))
        if self._board.is_plain and is_exact:
            return None
        columns, rows = x.masks(0, self.layout.vector_bytes), y.masks(0, self.layout.row_mask_bytes)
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


def _walls(axis: Axis, ghosts: int, size: int) -> Masks:
    walls = aligned_copy(axis.masks(ghosts, size))
    if axis.wraps:
        walls[...] = 255
    return walls
