"""The tables that a grid needs besides its cells, cached for each shape of board."""

from functools import lru_cache

from conwaylab.core.board import Board
from conwaylab.core.caching import cached_property
from conwaylab.engines.grid.ghost_cells import plan_moves
from conwaylab.engines.grid.layout import DeadEdge, GridJob, GridLayout, Masks, as_vectors
from conwaylab.system.buffers import aligned_copy, array_address


class GridPlan:
    """A GridPlan holds all that grids of one shape can share.

    `job` is for the whole grid, and has only those fields set that depend on the shape. Only the
    first `visible_planes` of a cell's planes affect its neighbours.
    """

    def __init__(self, layout: GridLayout, board: Board, visible_planes: int) -> None:
        self.layout = layout
        x, y = layout.x, layout.y
        self.job = job = GridJob.new(pitch=layout.pitch, end_column=x.span, end_row=y.span)
        job.update(block_rows=layout.block_rows(y.span), ring_pitch=layout.rings_shape[1])

        moves, masks, _ = self.move_table = plan_moves(layout, board, visible_planes)
        job.moves, job.move_masks = array_address(moves), array_address(masks)
        job.move_count = len(moves)

        columns, rows = (axis.dead_edge_positions(layout.halo - 1) for axis in (x, y))
        bits = [*map(x.bits_on_board, columns), *map(y.bits_on_board, rows)]
        edge_masks = as_vectors(bits, DeadEdge.FIELDS["mask"].length)
        self._dead_edges = DeadEdge.array_of(len(bits), position=columns + rows, mask=edge_masks)
        job.dead_columns = array_address(self._dead_edges)
        job.dead_rows = job.dead_columns + len(columns) * DeadEdge.SIZE
        job.dead_rows_end = job.dead_rows + len(rows) * DeadEdge.SIZE

        # This says whether all bits off the board stay 0, under a rule that leaves empty space so.
        fits = all(not axis.wraps or axis.length == axis.patches * axis.span for axis in (x, y))
        self.has_empty_padding = board.is_plain and fits

    @cached_property
    def board_masks(self) -> tuple[Masks, Masks]:
        """Return masks of the bits that lie on the board, for each column and for each row."""
        columns = self.layout.x.board_masks(self.layout.vector_bytes)
        rows = self.layout.y.board_masks(self.layout.row_mask_bytes)
        return aligned_copy(columns), aligned_copy(rows)


cached_plan = lru_cache(maxsize=32)(GridPlan)
