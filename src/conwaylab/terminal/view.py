"""The player's viewport on a grid of characters.

A viewport pixel is always one drawn cell. Zooming in past that changes the glyphs instead, and
with them how many pixels the screen holds.
"""

import numpy as np

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import clipped
from conwaylab.player.player import Player
from conwaylab.render.text import require_style
from conwaylab.terminal import glyphs
from conwaylab.terminal.glyphs import GLYPHS, Drawing, Glyphs
from conwaylab.world.settings import Pair

_NEAREST_FIRST = ("large", "squares", "blocks", "braille")


def _onto_board(start: int, length: int, side: int) -> int:
    """How far to move a window along one axis to show the most of a board. Side 0 is infinite."""
    if not side:
        return 0
    spare = side - length
    return (spare // 2 if spare < 0 else min(max(start, 0), spare)) - start


class View:
    """With a `style`, every zoom is drawn in it. Places are (column, row) on the screen."""

    def __init__(self, player: Player, style: str | None) -> None:
        if style is not None:
            require_style(style)
        self._player, self._viewport = player, player.viewport
        self._viewport.largest_cell = 1
        self._ladder = _NEAREST_FIRST if style is None else (style,)
        self._rung = 0
        self._size = 1, 1
        self._is_as_opened = True

    @property
    def name(self) -> str:
        zoom = self._viewport.zoom
        scale = "" if not zoom else f" 1:{1 << zoom}" if zoom < 14 else f" 1:2^{zoom}"
        return self._ladder[self._rung] + scale

    @property
    def _glyphs(self) -> Glyphs:
        return GLYPHS[self._ladder[self._rung]]

    def resize(self, columns: int, rows: int) -> None:
        self._size = max(columns, 1), max(rows, 1)
        self._use(self._rung)
        if self._is_as_opened:
            self._open()

    def hold(self) -> None:
        """Keep the view where it is through any resize."""
        self._is_as_opened = False

    def _use(self, rung: int) -> None:
        self._rung = rung
        (columns, rows), shape = self._size, self._glyphs
        self._viewport.resize(
            max(columns // shape.columns, 1) * shape.across, max(rows // shape.rows, 1) * shape.down
        )

    def _open(self) -> None:
        """Fit, but in a chosen style show every live cell sooner than all of a large board."""
        self.fit()
        viewport, world = self._viewport, self._player.world
        bounds = world.bounds
        if len(self._ladder) > 1 or not viewport.zoom or not bounds:
            return
        if bounds.width <= viewport.width and bounds.height <= viewport.height:
            viewport.zoom = 0
            viewport.centre_on(bounds)
            window, (width, height) = viewport.window, world.size or (0, 0)
            viewport.pan(
                _onto_board(window.x, window.width, width),
                _onto_board(window.y, window.height, height),
            )

    def fit(self) -> None:
        """Use the largest glyphs that show everything. The open plane gets room to grow."""
        board = self._player.simulation.board
        nearest = 0 if board and board.is_finite else min(1, len(self._ladder) - 1)
        for rung in range(nearest, len(self._ladder)):
            self._use(rung)
            self._player.fit()
            if not self._viewport.zoom:
                return

    def zoom(self, step: int, around: Pair | None = None) -> None:
        """Go one step in, or out if `step` is -1, keeping a place or the middle still."""
        self.hold()
        viewport, rung = self._viewport, self._rung - step
        if viewport.zoom or rung == len(self._ladder):
            viewport.zoom_by(step, around and self._pixel_at(around))
        elif rung >= 0:
            before = self.cell_at(around or (0, 0))
            self._use(rung)
            if around:
                after = self.cell_at(around)
                viewport.pan(before[0] - after[0], before[1] - after[1])

    def pan(self, right: int, down: int) -> None:
        """Move an eighth of the screen."""
        self.hold()
        viewport = self._viewport
        viewport.pan(right * max(viewport.width // 8, 1), down * max(viewport.height // 8, 1))

    def drag(self, start: Pair, end: Pair) -> None:
        self.hold()
        (x, y), (to_x, to_y) = self._pixel_at(start), self._pixel_at(end)
        self._viewport.pan(x - to_x, y - to_y)

    def reveal(self, cell: Pair) -> None:
        """Pan just far enough to show a cell."""
        viewport = self._viewport
        x, y = viewport.pixel_of(*cell)
        viewport.pan(
            x - min(max(x, 0), viewport.width - 1), y - min(max(y, 0), viewport.height - 1)
        )

    def _pixel_at(self, place: Pair) -> Pair:
        shape = self._glyphs
        return place[0] // shape.columns * shape.across, place[1] // shape.rows * shape.down

    def cell_at(self, place: Pair) -> Pair:
        return self._viewport.cell_at(*self._pixel_at(place))

    def draw(self, cursor: Pair | None) -> Drawing:
        if self._viewport.zoom and self._rung < len(self._ladder) - 1:
            self.fit()  # following has zoomed out, though finer glyphs would show more
        player, window, zoom = self._player, self._viewport.window, self._viewport.zoom
        ink = glyphs.inks(player.simulation.rule)[player.raster()]
        paper = np.full_like(ink, glyphs.OUTSIDE)
        for area, colour in (
            (clipped(window.fine(zoom), player.simulation.board), glyphs.BOARD),
            (player.selection, glyphs.SELECTED),
            (cursor and Rect(*cursor, 1, 1), glyphs.CURSOR),
        ):
            if area and (seen := area.coarse(zoom).overlap(window)):
                paper[seen.within(window)] = colour
        ink[(paper == glyphs.CURSOR) & (ink == glyphs.LIVE)] = glyphs.LIVE_AT_CURSOR
        if cursor and player.floating:
            ink[player.floating_at(*cursor).raster(window, zoom) != 0] = glyphs.FLOATING
        return self._glyphs.draw(ink, paper)
