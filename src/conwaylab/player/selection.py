"""A selected area, whose cells float over the rest once they are turned or dragged."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board
from conwaylab.core.operations.patterns import bytes_of, shift_by
from conwaylab.core.operations.transforms import Transform
from conwaylab.core.operations.wrapping import nudge_onto, wrapped
from conwaylab.core.pattern import Pattern
from conwaylab.world.settings import Pair


class FloatingCells(NamedTuple):
    """Cells taken from `source` and turned, and the `ground` that they left behind.

    Where they lie is worked out afresh from `turn` and `offset`, so any way round comes back to
    the same cells in the same place.
    """

    ground: Pattern
    piece: Pattern
    source: Rect
    turn: Transform = Transform()
    offset: Pair = (0, 0)

    def turned(self, turn: Transform) -> FloatingCells:
        return self._replace(piece=turn.pattern(self.piece), turn=self.turn.then(turn))

    def _centring(self) -> Pair:
        """The shift that brings the turned area back to the source's middle."""
        (x, y, width, height), area = self.source, self.turn.area(self.source)
        return x - area.x + _half(width - area.width), y - area.y + _half(height - area.height)

    def offset_shown(self, board: Board | None) -> Pair:
        """As near to `offset` as the edges allow."""
        bounds = (self.piece.bounds or self.turn.area(self.source)).shift(*self._centring())
        right, down = nudge_onto(bounds.shift(*self.offset), board)
        return self.offset[0] + right, self.offset[1] + down

    def placed(self, board: Board | None) -> tuple[Pattern, Rect]:
        """The cells and their area, before any wrapping."""
        (x, y), (right, down) = self._centring(), self.offset_shown(board)
        area = self.turn.area(self.source)
        return shift_by(self.piece, x + right, y + down), area.shift(x + right, y + down)


@dataclass(frozen=True)
class Selection:
    """The world always holds what is shown. `lifted` remembers what the floating cells cover."""

    area: Rect
    lifted: FloatingCells | None = None

    @property
    def nbytes(self) -> int:
        return sum(map(bytes_of, self.lifted[:2])) if self.lifted else 0

    def put_down(self) -> Selection:
        return replace(self, lifted=None)

    def cells(self, world: Pattern, board: Board | None) -> Pattern:
        return self.lifted.placed(board)[0] if self.lifted else world.crop(self.area)

    def lift(self, world: Pattern) -> FloatingCells:
        if self.lifted:
            return self.lifted
        piece = world.crop(self.area)
        return FloatingCells(world - piece, piece, self.area)


def floated(lifted: FloatingCells, board: Board | None) -> tuple[Pattern, Selection]:
    """The whole world's cells with these floating over it, and their selection."""
    piece, area = lifted.placed(board)
    return lifted.ground | wrapped(piece, board), Selection(area, lifted)


def _half(difference: int) -> int:
    """Rounded towards zero, so that a turn is undone in place even after putting the cells down."""
    return -(-difference // 2) if difference < 0 else difference // 2
