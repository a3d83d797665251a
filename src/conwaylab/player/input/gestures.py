"""What a drag does, from the cell where it starts through each cell that it reaches.

Every pointer holds its own, so several pages can edit one world at once. The whole of a drag is
undone at once, and `cancel` takes it back as if it had never begun.
"""

from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError
from conwaylab.player.player import Player
from conwaylab.world.settings import Pair


class Stroke:
    """Draws in the state `pen`, or erases if it starts on a cell in that state."""

    label = "pen down"

    def __init__(self, player: Player, cell: Pair, pen: int = 1) -> None:
        if player.viewport.zoom:
            raise LifeError("zoom in with ] to draw: a pixel now stands for many cells")
        self._player, self._end = player, cell
        self._state = 0 if player.is_on_board(cell) and player.world[cell] == pen else pen
        player.draw(cell, cell, self._state, self)

    def reach(self, cell: Pair) -> None:
        if cell != self._end and not self._player.viewport.zoom:
            self._player.draw(self._end, cell, self._state, self)
        self._end = cell

    def cancel(self) -> None:
        self._player.retract(self)


class Selecting:
    """Selects from a fixed corner. Far out it takes whole pixels, since those are what is shown."""

    label = "selecting"

    def __init__(self, player: Player, corner: Pair) -> None:
        self._player, self._corner, self._before = player, corner, player.selection
        player.select(None)

    def reach(self, cell: Pair) -> None:
        zoom = self._player.viewport.zoom
        area = Rect(*self._corner, 1, 1).union(Rect(*cell, 1, 1))
        self._player.select(area.coarse(zoom).fine(zoom))

    def cancel(self) -> None:
        self._player.select(self._before)


class Moving:
    """Carries the selection."""

    label = "moving the selection"

    def __init__(self, player: Player, cell: Pair) -> None:
        player.require_selection()
        self._player, self._end = player, cell

    def reach(self, cell: Pair) -> None:
        if cell != self._end and self._player.selection:
            self._player.move_selection(cell[0] - self._end[0], cell[1] - self._end[1], self)
        self._end = cell

    def cancel(self) -> None:
        self._player.retract(self)


Gesture = Stroke | Selecting | Moving


def grab(player: Player, cell: Pair) -> Gesture:
    """Pick the selection up by one of its cells, or from any other start a new one."""
    pixel = Rect(*cell, 1, 1).coarse(player.viewport.zoom).fine(player.viewport.zoom)
    is_inside = player.selection and player.selection.overlap(pixel)
    return Moving(player, cell) if is_inside else Selecting(player, cell)
