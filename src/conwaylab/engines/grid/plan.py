"""The layout and tables that a grid needs besides its cells, cached for each shape of board."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.board import Board
from conwaylab.core.caching import cached_property
from conwaylab.engines.grid.ghost_cells import MoveTable, plan_moves
from conwaylab.engines.grid.layout import DeadEdge, GridJob, Masks, as_vectors, plan_layout
from conwaylab.system.buffers import aligned_copy, array_address


class GridPlan:
    """A GridPlan holds all that grids of one shape can share.

    Its tables are made on demand, so that a board that is too large can be refused from its layout
    alone. Only the first `visible_planes` of a cell's `planes` affect its neighbours.
    """

    def __init__(
        self,
        board: Board,
        wraps: tuple[bool, bool],
        planes: int,
        visible_planes: int,
        vector_bytes: int,
        is_batch: bool,
    ) -> None:
        self.layout = plan_layout(board, wraps, planes, vector_bytes, is_batch)
        self._board = board
        self._seen_planes = visible_planes

    @cached_property
    def move_table(self) -> MoveTable:
        return plan_moves(self.layout, self._board, self._seen_planes)

    @cached_property
    def _dead_edges(self) -> tuple[NDArray[np.void], int]:
        """Return an array of DeadEdge, with the columns first, and the number of those columns."""
        x, y = self.layout.x, self.layout.y
        columns = x.dead_edge_positions(self.layout.halo - 1)
        rows = y.dead_edge_positions(self.layout.halo - 1)
        bits = [*map(x.bits_on_board, columns), *map(y.bits_on_board, rows)]
        masks = as_vectors(bits, DeadEdge.FIELDS["mask"].length)
        return DeadEdge.array_of(len(masks), position=columns + rows, mask=masks), len(columns)

    @cached_property
    def job(self) -> GridJob:
        """Return a job for the whole grid, with the fields set that depend only on its shape."""
        layout = self.layout
        moves, move_masks, _ = self.move_table
        edges, column_count = self._dead_edges
        edges_address = array_address(edges)
        return GridJob.new(
            pitch=layout.pitch,
            end_row=layout.y.span,
            end_column=layout.x.span,
            block_rows=layout.block_rows(layout.y.span),
            ring_pitch=layout.rings_shape[1],
            moves=array_address(moves),
            move_masks=array_address(move_masks),
            move_count=len(moves),
            dead_columns=edges_address,
            dead_rows=edges_address + column_count * DeadEdge.SIZE,
            dead_rows_end=edges_address + edges.nbytes,
        )

    @cached_property
    def has_empty_padding(self) -> bool:
        """Return whether all bits off the board stay 0, under a rule that leaves empty space so."""
        axes = self.layout.x, self.layout.y
        fits = all(not axis.wraps or axis.length == axis.patches * axis.span for axis in axes)
        return self._board.is_plain and fits

    @cached_property
    def board_masks(self) -> tuple[Masks, Masks]:
        """Return masks of the bits that lie on the board, for each column and for each row."""
        columns = self.layout.x.board_masks(self.layout.vector_bytes)
        rows = self.layout.y.board_masks(self.layout.row_mask_bytes)
        return aligned_copy(columns), aligned_copy(rows)


cached_plan = lru_cache(maxsize=32)(GridPlan)
