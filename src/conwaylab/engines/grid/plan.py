"""All that a grid needs besides its cells, worked out once for each shape of board."""

from functools import lru_cache

from conwaylab.core.board import Board
from conwaylab.core.caching import cached_property
from conwaylab.engines.grid.ghost_cells import Masks, Moves, Table, plan_moves
from conwaylab.engines.grid.layout import (
    WIDEST_VECTOR,
    GridJob,
    GridLayout,
    Wall,
    as_vectors,
    plan_layout,
)
from conwaylab.system.buffers import aligned_copy, array_address

_LONGEST_KEPT_SIDE = 1 << 16  # the tables grow with the sides


class GridPlan:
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
        self.layout: GridLayout = plan_layout(board, wraps, planes, vector_bytes, is_batch)
        self._board, self._seen_planes = board, seen_planes

    @cached_property
    def moves(self) -> Moves:
        return plan_moves(self.layout, self._board, self._seen_planes)

    @cached_property
    def walls(self) -> tuple[Table, int]:
        """Return an array of Wall, with the columns before the rows, and the number of columns."""
        x, y = self.layout.x, self.layout.y
        columns, rows = (axis.wall_places(self.layout.ghosts - 1) for axis in (x, y))
        masks = [*map(x.bits_inside, columns), *map(y.bits_inside, rows)]
        vectors = as_vectors(masks, WIDEST_VECTOR)
        return Wall.array_of(len(masks), place=columns + rows, mask=vectors), len(columns)

    @cached_property
    def job(self) -> GridJob:
        """Return a job for the whole grid, with the fields set that depend only on its shape."""
        layout = self.layout
        walls, column_count = self.walls
        return GridJob.new(
            pitch=layout.pitch,
            end_row=layout.y.span,
            end_column=layout.x.span,
            block_rows=layout.block_rows(layout.y.span),
            ring_pitch=layout.rings_shape[1],
            moves=array_address(self.moves.table),
            move_masks=array_address(self.moves.masks),
            move_count=len(self.moves.table),
            column_walls=array_address(walls),
            row_walls=array_address(walls) + column_count * Wall.SIZE,
            end_of_walls=array_address(walls) + walls.nbytes,
        )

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


_kept_plan = lru_cache(maxsize=32)(GridPlan)


def plan_for(
    board: Board,
    wraps: tuple[bool, bool],
    planes: int,
    seen_planes: int,
    vector_bytes: int,
    is_batch: bool,
) -> GridPlan:
    make = _kept_plan if max(board.width, board.height) <= _LONGEST_KEPT_SIDE else GridPlan
    return make(board, wraps, planes, seen_planes, vector_bytes, is_batch)
