"""Editing at a place: the cursor, which the keys and the mouse both move."""

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import stretched
from conwaylab.core.errors import LifeError
from conwaylab.player.gestures import Selecting, Stroke
from conwaylab.player.player import Player
from conwaylab.terminal.view import View
from conwaylab.world.settings import Pair


class Pointer:
    """The cursor is hidden until it is used. Moving it extends any stroke or selection."""

    def __init__(self, player: Player, view: View) -> None:
        self._player, self._view = player, view
        self.cell: Pair | None = None
        self.stroke: Stroke | None = None
        self.selecting: Selecting | None = None

    def shown(self) -> Pair:
        """The cursor's cell, which comes to the middle if it was hidden or out of view."""
        viewport = self._player.viewport
        if not self.cell or not viewport.window.fine(viewport.zoom).overlap(Rect(*self.cell, 1, 1)):
            self.stroke = None
            self.cell = viewport.cell_at(viewport.width // 2, viewport.height // 2)
        return self.cell

    def nudge(self, right: int, down: int) -> None:
        (x, y), zoom = self.shown(), self._player.viewport.zoom
        x, y = x + (right << zoom), y + (down << zoom)
        left, top, width, height = stretched(Rect(x, y, 1, 1), self._player.simulation.board)
        cell = min(max(x, left), left + width - 1), min(max(y, top), top + height - 1)
        self.move_to(cell)
        self._view.reveal(cell)

    def move_to(self, cell: Pair) -> None:
        self.cell = cell
        if self._player.viewport.zoom:
            self.stroke = None
        if gesture := self.selecting or self.stroke:
            gesture.reach(cell)

    def press(self) -> None:
        """Put a waiting paste down, or else flip the cell and start a stroke."""
        cell = self.shown()
        self.lift()
        self._view.hold()
        if self._player.floating:
            self._player.paste(*cell)
        elif self._player.viewport.zoom:
            raise LifeError("zoom in with ] to draw")
        else:
            self.stroke = Stroke(self._player, cell)

    def tap(self) -> None:
        self.press()
        self.lift()

    def toggle_pen(self) -> None:
        if self.stroke is None:
            self.press()
        else:
            self.lift()

    def toggle_selecting(self) -> None:
        cell = self.shown()
        self.stroke = None
        self.selecting = None if self.selecting else Selecting(self._player, cell)
        self.move_to(cell)

    def lift(self) -> None:
        self.stroke = self.selecting = None

    def cancel(self) -> None:
        self.lift()
        self.cell = None
        self._player.cancel_paste()
        self._player.select(None)
