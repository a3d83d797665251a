"""Editing at a place: the cursor, which the keys and the mouse both move."""

from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError
from conwaylab.player.cells import span
from conwaylab.player.player import Player
from conwaylab.terminal.view import View
from conwaylab.world.settings import Pair


class Pointer:
    """The cursor is hidden until it is used. Moving it extends any stroke or selection."""

    def __init__(self, player: Player, view: View) -> None:
        self._player, self._view = player, view
        self.cell: Pair | None = None
        self.pen: int | None = None  # the state that a stroke is drawing
        self.anchor: Pair | None = None  # the fixed corner of a selection being made

    def shown(self) -> Pair:
        """The cursor's cell, which comes to the middle if it was hidden or out of view."""
        viewport = self._player.viewport
        if not self.cell or not viewport.window.fine(viewport.zoom).overlap(Rect(*self.cell, 1, 1)):
            self.pen = None
            self.cell = viewport.cell_at(viewport.width // 2, viewport.height // 2)
        return self.cell

    def nudge(self, right: int, down: int) -> None:
        (x, y), zoom = self.shown(), self._player.viewport.zoom
        x, y = x + (right << zoom), y + (down << zoom)
        width, height = self._player.world.size or (0, 0)
        cell = (
            min(max(x, 0), width - 1) if width else x,
            min(max(y, 0), height - 1) if height else y,
        )
        self.move_to(cell)
        self._view.reveal(cell)

    def move_to(self, cell: Pair) -> None:
        start, self.cell = self.cell or cell, cell
        if self._player.viewport.zoom:
            self.pen = None
        if self.anchor:
            self._player.select(span(self.anchor, cell))
        elif self.pen is not None and cell != start:
            self._player.draw(start, cell, self.pen, continues=True)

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
            self.pen = self._player.toggle_cell(*cell)

    def tap(self) -> None:
        self.press()
        self.lift()

    def toggle_pen(self) -> None:
        if self.pen is None:
            self.press()
        else:
            self.lift()

    def toggle_selecting(self) -> None:
        cell = self.shown()
        self.pen, self.anchor = None, None if self.anchor else cell
        self.move_to(cell)

    def lift(self) -> None:
        self.pen = self.anchor = None

    def cancel(self) -> None:
        self.lift()
        self.cell = None
        self._player.cancel_paste()
        self._player.select(None)
