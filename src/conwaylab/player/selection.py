"""The selected rectangle, and the cells that have been lifted out of it.

Once a selection is rotated, reflected or dragged, its cells float over the rest of the world, as in
a paint program. They can then pass over other cells without erasing them. The world itself always
holds what is on the screen, which is the floating cells merged with their background.
"""

from __future__ import annotations

from typing import NamedTuple

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board
from conwaylab.core.operations.patterns import shift_by, size_in_bytes, union_of
from conwaylab.core.operations.transforms import Transform
from conwaylab.core.operations.wrapping import (
    nudge_onto,
    with_wrapped_margin,
    wrap_area,
    wrap_pattern,
)
from conwaylab.core.pattern import Pattern
from conwaylab.world.settings import Pair


class FloatingCells(NamedTuple):
    """FloatingCells are cells that were lifted from the rectangle `source`.

    Their position is always computed afresh from the total `transform` and `offset`. Rounding
    therefore never accumulates, and moves that cancel out bring the cells back to where they began.
    """

    background: Pattern  # This is the world without the lifted cells.
    cells: Pattern  # These have had `transform` applied, but have not been shifted into position.
    source: Rect
    transform: Transform = Transform()
    offset: Pair = (0, 0)

    def with_transform(self, transform: Transform) -> FloatingCells:
        """Return these cells after a further rotation or reflection."""
        cells = transform.apply_to_pattern(self.cells)
        return self._replace(cells=cells, transform=self.transform.then(transform))

    def _centring_shift(self) -> Pair:
        """Return the shift that centres the transformed rectangle on the source."""
        x, y, width, height = self.source
        area = self.transform.apply_to_area(self.source)
        return x - area.x + _half(width - area.width), y - area.y + _half(height - area.height)

    def clamped_offset(self, board: Board | None) -> Pair:
        """Return the nearest offset to `offset` that the board's edges allow."""
        bounds = self.cells.bounds or self.transform.apply_to_area(self.source)
        right, down = nudge_onto(bounds.shift(*self._centring_shift()).shift(*self.offset), board)
        return self.offset[0] + right, self.offset[1] + down

    def in_position(self, board: Board | None) -> tuple[Pattern, Rect]:
        """Return the cells and their rectangle where they now lie, before any wrapping."""
        x, y = self._centring_shift()
        right, down = self.clamped_offset(board)
        shift = x + right, y + down
        return shift_by(self.cells, *shift), self.transform.apply_to_area(self.source).shift(*shift)


class Selection(NamedTuple):
    """A Selection is a rectangle, with its floating cells if they have been lifted.

    Once it has been moved, the rectangle may reach across a joined edge.
    """

    area: Rect
    lifted: FloatingCells | None = None

    @property
    def nbytes(self) -> int:
        lifted = self.lifted
        return size_in_bytes(lifted.background) + size_in_bytes(lifted.cells) if lifted else 0

    def cells(self, world: Pattern, board: Board | None) -> Pattern:
        """Return the selected cells, which do not include any that they are floating over."""
        if self.lifted:
            return self.lifted.in_position(board)[0]
        parts = wrap_area(self.area, board)
        if len(parts) < 2:
            return world.crop(self.area)
        # The cells that have gone across a joined edge are brought back beside the others.
        on_board = union_of([world.crop(part) for part in parts])
        margin = max(self.area.width, self.area.height)
        return with_wrapped_margin(on_board, board, margin).crop(self.area)

    def lift(self, world: Pattern, board: Board | None) -> FloatingCells:
        """Return the floating cells, lifting them from `world` if they are not floating yet."""
        if self.lifted:
            return self.lifted
        cells = self.cells(world, board)
        return FloatingCells(world - wrap_pattern(cells, board), cells, self.area)


def _half(difference: int) -> int:
    """Halve towards zero, so the opposite rotation undoes a rotation even after deselecting."""
    return -(-difference // 2) if difference < 0 else difference // 2
