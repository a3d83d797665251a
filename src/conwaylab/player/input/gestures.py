"""Gestures, which are the things that a drag can do: draw, select, or move the selection.

A gesture is created at the cell where the drag starts, and `extend_to` is called for each cell that
the drag reaches. All its changes make one undo step, and `cancel` reverts them without a trace.
Each pointer has its own gesture, so several pages can edit one world at once. A gesture's `label`
is shown in the status line.
"""

from conwaylab.core.errors import LifeError
from conwaylab.player.player import Player
from conwaylab.world.settings import Pair


class Stroke:
    """A Stroke draws in the state `pen`, or erases if it starts on a cell in that state.

    With `clips`, it leaves alone the cells that are off the screen.
    """

    label = "pen down"

    def __init__(self, player: Player, cell: Pair, pen: int = 1, clips: bool = False) -> None:
        if player.viewport.zoom:
            raise LifeError("zoom in with ] to draw: a pixel now stands for many cells")
        self._player = player
        self._last_cell = cell
        self._clips = clips
        self._state = 0 if player.is_on_board(cell) and player.world[cell] == pen else pen
        player.draw(cell, cell, self._state, self, self._clips)

    def extend_to(self, cell: Pair) -> None:
        if cell != self._last_cell and not self._player.viewport.zoom:
            self._player.draw(self._last_cell, cell, self._state, self, self._clips)
        self._last_cell = cell

    def cancel(self) -> None:
        self._player.revert_gesture(self)


class SelectDrag:
    """A SelectDrag selects a rectangle from a fixed corner. Zoomed out, it takes whole pixels."""

    label = "selecting"

    def __init__(self, player: Player, corner: Pair) -> None:
        self._player = player
        self._corner = corner
        self._previous_selection = player.selection
        player.select(None)

    def extend_to(self, cell: Pair) -> None:
        view = self._player.viewport
        self._player.select(view.square_at(self._corner).union(view.square_at(cell)))

    def cancel(self) -> None:
        self._player.select(self._previous_selection)


class MoveDrag:
    """A MoveDrag moves the selected cells along with the pointer."""

    label = "moving the selection"

    def __init__(self, player: Player, cell: Pair) -> None:
        player.require_selection()
        self._player = player
        self._last_cell = cell

    def extend_to(self, cell: Pair) -> None:
        if cell != self._last_cell and self._player.selection:
            x, y = self._last_cell
            self._player.move_selection(cell[0] - x, cell[1] - y, self)
        self._last_cell = cell

    def cancel(self) -> None:
        self._player.revert_gesture(self)


Gesture = Stroke | SelectDrag | MoveDrag


def move_or_select(player: Player, cell: Pair) -> Gesture:
    """Start moving the selection if `cell` is inside it, and otherwise start a new selection."""
    is_inside = player.grab_selection(player.viewport.square_at(cell))
    return MoveDrag(player, cell) if is_inside else SelectDrag(player, cell)
