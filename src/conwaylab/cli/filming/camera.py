"""The area that a run shows, which may move at a steady velocity."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import board_extent
from conwaylab.core.document import Document
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.operations.wrapping import wrap_pattern
from conwaylab.world.settings import Pair


class Shot(NamedTuple):
    """A Shot says where a Camera points in one generation.

    The camera's window has moved by `offset`, in cells, and `window` is where it now lies in
    `document`, rounded down to whole cells.
    """

    document: Document
    window: Rect | None
    offset: tuple[Fraction, Fraction]

    @property
    def whole_offset(self) -> Pair:
        return math.floor(self.offset[0]), math.floor(self.offset[1])


@dataclass(frozen=True)
class Camera:
    """A Camera shows `window` at `generation`, and moves by `displacement` in each `period`.

    With no window, it shows the board or all of the cells. On a board, a camera that moves must
    have a window.
    """

    window: Rect | None = None
    generation: int = 0
    period: int = 1
    displacement: Pair = (0, 0)

    @property
    def is_moving(self) -> bool:
        return any(self.displacement)

    def as_script(self) -> str:
        """Return the comment with the LifeViewer command that moves a page's view in this way."""
        right, down = (Fraction(distance, self.period) for distance in self.displacement)
        return f"[[ TRACK {right} {down} ]]"

    def aim(self, document: Document) -> Shot:
        """Return the Shot of a generation.

        If the camera moves on a torus, the cells are shifted round it until the window is in the
        middle of the board, so that no edge cuts through the window.
        """
        periods = Fraction(document.generation - self.generation, self.period)
        x, y = (periods * distance for distance in self.displacement)
        if not self.window:
            return Shot(document, None, (x, y))
        window, board = self.window.shift(math.floor(x), math.floor(y)), document.board
        if not (self.is_moving and board and board.edges == "torus"):
            return Shot(document, window, (x, y))
        extent = board_extent(window, board)
        dx = extent.x + extent.width // 2 - window.width // 2 - window.x
        dy = extent.y + extent.height // 2 - window.height // 2 - window.y
        # Whole laps make no difference. Along an infinite axis, the shift is already 0.
        cells = shift_by(document.pattern, dx % extent.width, dy % extent.height)
        centred = replace(document, pattern=wrap_pattern(cells, board))
        return Shot(centred, window.shift(dx, dy), (x + dx, y + dy))
