"""What a drag does, from the cell where it starts through each cell that it reaches.

Every pointer holds its own, so several pages can edit one world at once.
"""

from conwaylab.core.bitmap import Rect
from conwaylab.player.player import Player
from conwaylab.world.settings import Pair


class Stroke:
    """Draws, or erases if it starts on a drawn cell. The whole of it is undone at once."""

    def __init__(self, player: Player, cell: Pair) -> None:
        self._player, self._end = player, cell
        self._state, self._has_drawn = player.toggle_cell(*cell), player.is_on_board(cell)

    def reach(self, cell: Pair) -> None:
        if cell != self._end:
            has_drawn = self._player.draw(self._end, cell, self._state, continues=self._has_drawn)
            self._end, self._has_drawn = cell, self._has_drawn or has_drawn


class Selecting:
    """Selects from a fixed corner. Far out it takes whole pixels, since those are what is shown."""

    def __init__(self, player: Player, corner: Pair) -> None:
        self._player, self._corner = player, corner
        player.select(None)

    def reach(self, cell: Pair) -> None:
        zoom = self._player.viewport.zoom
        area = Rect(*self._corner, 1, 1).union(Rect(*cell, 1, 1))
        self._player.select(area.coarse(zoom).fine(zoom))
