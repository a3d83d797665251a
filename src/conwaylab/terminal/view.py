"""The player's viewport on a grid of characters.

A viewport pixel is a braille dot, and each cell size has its glyphs. With a chosen style, a pixel
is one cell of that style instead.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from conwaylab.core.bitmap import Rect
from conwaylab.player.player import Player
from conwaylab.player.viewport import Viewport
from conwaylab.render.text import require_style
from conwaylab.terminal import glyphs
from conwaylab.terminal.glyphs import GLYPHS, Drawing
from conwaylab.world.settings import Pair

_STYLE_OF_SIZE = {1: "braille", 2: "blocks", 4: "squares", 8: "large"}
_ROOMY_SIZE = 4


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
        self._player, self._viewport = player, (viewport := player.viewport)
        self._styles = _STYLE_OF_SIZE if style is None else {1: style}
        viewport.is_snapped, viewport.is_sheared = True, False
        viewport.cell_sizes = tuple(self._styles)
        viewport.roomy_scale = Fraction(_ROOMY_SIZE if style is None else 1)
        self._as_opened: Viewport = replace(viewport)

    @property
    def name(self) -> str:
        zoom = self._viewport.zoom
        scale = "" if not zoom else f" 1:{1 << zoom}" if zoom < 14 else f" 1:2^{zoom}"
        return self._styles[self._viewport.cell_size] + scale

    def resize(self, columns: int, rows: int) -> None:
        """A view that the user has not touched is chosen afresh."""
        is_untouched = self._viewport == self._as_opened and not self._player.history.past
        shape = GLYPHS[self._styles[1]]
        self._player.resize(
            max(columns // shape.columns, 1) * shape.across, max(rows // shape.rows, 1) * shape.down
        )
        if is_untouched and not self._player.is_following:
            self._open()
            self._as_opened = replace(self._viewport)

    def _open(self) -> None:
        """Fit, but in a chosen style show every live cell sooner than all of a large board."""
        self._player.fit()
        viewport, world = self._viewport, self._player.world
        bounds = world.bounds
        if len(self._styles) > 1 or not viewport.zoom or not bounds:
            return
        if bounds.width <= viewport.width and bounds.height <= viewport.height:
            viewport.zoom = 0
            viewport.centre_on(bounds)
            window, (width, height) = viewport.window, world.size or (0, 0)
            viewport.pan(
                _onto_board(window.x, window.width, width),
                _onto_board(window.y, window.height, height),
            )

    def zoom(self, step: int, around: Pair | None = None) -> None:
        """Go one step in, or out if `step` is -1, keeping a place or the middle still."""
        self._player.zoom(step, around and self._pixel_at(around))

    def pan(self, right: int, down: int) -> None:
        """Move an eighth of the screen."""
        (_, _, width, height), size = self._viewport.window, self._viewport.cell_size
        self._player.pan(right * max(width // 8, 1) * size, down * max(height // 8, 1) * size)

    def drag(self, start: Pair, end: Pair) -> None:
        (x, y), (to_x, to_y) = self._pixel_at(start), self._pixel_at(end)
        self._player.pan(x - to_x, y - to_y)

    def _pixel_at(self, place: Pair) -> Pair:
        size = self._viewport.cell_size
        shape = GLYPHS[self._styles[size]]
        column, row = place[0] // shape.columns, place[1] // shape.rows
        return column * shape.across * size, row * shape.down * size

    def cell_at(self, place: Pair) -> Pair:
        return self._viewport.cell_at(*self._pixel_at(place))

    def draw(self, cursor: Pair | None, explained: Pair | None = None) -> Drawing:
        player, window, zoom = self._player, self._viewport.window, self._viewport.zoom
        ink = glyphs.inks(player.simulation.rule)[player.raster()]
        paper = np.full_like(ink, glyphs.OUTSIDE)
        for area, colour in (
            (player.visible, glyphs.BOARD),
            (player.selection, glyphs.SELECTED),
            (cursor and Rect(*cursor, 1, 1), glyphs.CURSOR),
        ):
            if area and (seen := area.coarse(zoom).overlap(window)):
                paper[seen.within(window)] = colour
        if explained and (neighbours := player.neighbours(explained, window)) is not None:
            paper[neighbours & (paper == glyphs.BOARD)] = glyphs.NEIGHBOUR
            ink[(paper == glyphs.NEIGHBOUR) & (ink == glyphs.LIVE)] = glyphs.LIVE_NEIGHBOUR
        ink[(paper == glyphs.CURSOR) & (ink == glyphs.LIVE)] = glyphs.LIVE_AT_CURSOR
        if cursor and player.floating:
            ink[player.floating_at(*cursor)[0].raster(window, zoom) != 0] = glyphs.FLOATING
        drawing = GLYPHS[self._styles[self._viewport.cell_size]].draw(ink, paper)
        if (own := glyphs.board_paper(player.simulation.rule)) != glyphs.BOARD:
            for colours in (drawing.foreground, drawing.background):
                colours[colours == glyphs.BOARD] = own
        return drawing
