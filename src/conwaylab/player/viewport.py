"""The mapping between the screen's pixels and the plane's cells.

All the arithmetic is in integers and fractions, so it is exact at any distance from the origin.
"Following" is the mode in which the view moves by itself to keep the pattern on the screen.
"Tracking" is the mode in which it moves at a fixed velocity, as a LifeViewer script may ask.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import ceil, floor

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect
from conwaylab.world.settings import Pair

CELL_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
MAX_ZOOM = 3 * limits.NUMBER_DIGITS  # A decimal digit is a little over three bits.


def with_margin(area: Rect, divisor: int) -> Rect:
    """Return `area` with a margin all round, of its longer side divided by `divisor`."""
    return area.grow(max(area.width, area.height) // divisor)


@dataclass
class Viewport:
    """A Viewport is a screen of `width` by `height` pixels whose middle shows the point (x, y).

    Zoomed in, `zoom` is 0 and a cell is `cell_size` pixels wide. Zoomed out, `cell_size` is 1 and a
    pixel is 2**`zoom` cells wide. With `is_sheared`, each row lies half a cell to the left of the
    row above, which makes a hexagonal grid. With `is_snapped`, which a terminal needs, only whole
    cells are shown, and only in the sizes that `cell_sizes` lists.
    """

    width: int = 800
    height: int = 600
    x: Fraction = Fraction(0)
    y: Fraction = Fraction(0)
    cell_size: int = 1
    zoom: int = 0
    is_sheared: bool = False
    is_snapped: bool = False
    cell_sizes: tuple[int, ...] = CELL_SIZES
    preferred_scale: Fraction = Fraction(24)  # A small pattern has space to grow at this scale.
    script_zoom_factor: Fraction | None = Fraction(1)  # This scales ZOOM, and None disables it.
    max_follow_scale: Fraction = Fraction(24)  # Following zooms in no further than this.
    fitted_board: Rect | None = None  # Each resize fits this board again, until the view moves.
    # While tracking, the middle moves by `velocity`, in cells right and down, in each generation.
    velocity: tuple[Fraction, Fraction] | None = None
    generation: int = field(default=0, compare=False)  # `x` and `y` are for this generation.

    @property
    def scale(self) -> Fraction:
        """Return the width of a cell in pixels."""
        return Fraction(self.cell_size, 1 << self.zoom)

    @property
    def _used_size(self) -> Pair:
        """Return the screen's size in pixels, rounded down to whole cells if it is snapped."""
        unit = self.cell_size if self.is_snapped else 1
        return max(self.width // unit, 1) * unit, max(self.height // unit, 1) * unit

    def resize(self, width: int, height: int) -> None:
        self.width, self.height = max(width, 1), max(height, 1)
        if self.fitted_board:
            self.fit_board(self.fitted_board)

    def copy_view(self, other: Viewport) -> None:
        """Copy everything from another viewport except the size of the screen."""
        size = self.width, self.height
        vars(self).update(vars(other))
        self.resize(*size)

    def has_same_view(self, other: Viewport) -> bool:
        """Return whether another viewport has the same middle and scale."""
        return (self.x, self.y, self.scale) == (other.x, other.y, other.scale)

    def _top_left(self) -> Pair:
        """Return the position of the screen's top left corner, in pixels from the origin."""
        x = self.x - self.y / 2 if self.is_sheared else self.x
        unit = self.cell_size if self.is_snapped else 1
        width, height = self._used_size
        left = floor(x * self.scale) // unit - width // unit // 2
        top = floor(self.y * self.scale) // unit - height // unit // 2
        return left * unit, top * unit

    def _shear(self, row: int) -> int:
        """Return how many pixels to the left a row is drawn."""
        return row * self.cell_size // 2 if self.is_sheared else 0

    def cell_at(self, x: int, y: int) -> Pair:
        """Return the cell under a pixel. Zoomed out, it is the top left of the cells under it."""
        left, top = self._top_left()
        row = (top + y) // self.cell_size
        column = (left + x + self._shear(row)) // self.cell_size
        return column << self.zoom, row << self.zoom

    def square_at(self, cell: Pair) -> Rect:
        """Return the square of cells that share a pixel with `cell`. Zoomed in, it is one cell."""
        return Rect(*cell, 1, 1).zoom_out(self.zoom).zoom_in(self.zoom)

    @property
    def middle(self) -> Pair:
        """Return the cell in the middle of the screen."""
        width, height = self._used_size
        return self.cell_at(width // 2, height // 2)

    def pixel_of(self, x: int, y: int) -> Pair:
        """Return the pixel at a cell's top left corner, which may be far off the screen."""
        left, top = self._top_left()
        column, row = x >> self.zoom, y >> self.zoom
        return column * self.cell_size - self._shear(row) - left, row * self.cell_size - top

    @property
    def window(self) -> Rect:
        """Return the area on the screen, in units of 2**zoom cells, as `World.raster` takes it."""
        width, height = self._used_size
        left, top = (number >> self.zoom for number in self.cell_at(0, 0))
        right, bottom = (number >> self.zoom for number in self.cell_at(width - 1, height - 1))
        return Rect(left, top, right - left + 1, bottom - top + 1)

    def distance_off_screen(self, cell: Pair) -> Pair:
        """Return how many pixels to pan, right and down, to show the whole of a cell."""
        x, y = self.pixel_of(*cell)
        width, height = self._used_size
        size = self.cell_size
        return x - min(max(x, 0), width - size), y - min(max(y, 0), height - size)

    def shows(self, area: Rect) -> bool:
        """Return whether the whole of `area` is on the screen."""
        return all(self.distance_off_screen(corner) == (0, 0) for corner in area.corners)

    def shows_any_of(self, cell: Pair) -> bool:
        """Return whether any part of a cell is on the screen."""
        return all(abs(distance) < self.cell_size for distance in self.distance_off_screen(cell))

    def pan(self, right: int, down: int) -> None:
        """Move the view by this many pixels."""
        shear = Fraction(down, 2) if self.is_sheared else 0
        self.x += (right + shear) / self.scale
        self.y += down / self.scale
        self.fitted_board = None

    def zoom_by(self, steps: int, around: Pair | None = None) -> None:
        """Zoom in, or out if `steps` is negative, about the pixel `around` or else the middle."""
        middle_x, middle_y = self.width // 2, self.height // 2
        x, y = around or (middle_x, middle_y)
        sizes = self.cell_sizes
        before = self.cell_at(x, y)
        self.pan(x - middle_x, y - middle_y)
        for _ in range(abs(steps)):
            if steps > 0 and self.zoom:
                self.zoom -= 1
            elif steps > 0:
                self.cell_size = next((size for size in sizes if size > self.cell_size), sizes[-1])
            elif self.cell_size > 1:
                self.cell_size = max(size for size in sizes if size < self.cell_size)
            else:
                self.zoom = min(self.zoom + 1, MAX_ZOOM)
        self.pan(middle_x - x, middle_y - y)
        if around and self.is_snapped:
            # Snapping may have put another cell under the pixel, so move the old one back.
            after = self.cell_at(x, y)
            self.x += before[0] - after[0]
            self.y += before[1] - after[1]
        self.max_follow_scale = self.scale

    def zoom_to(self, scale: Fraction) -> None:
        """Use the largest scale that can be shown and is at most `scale`, about the middle."""
        self.cell_size = self._allowed_cell_size(floor(scale))
        self.zoom = (ceil(1 / scale) - 1).bit_length()
        self.max_follow_scale = self.scale
        self.fitted_board = None

    def _allowed_cell_size(self, size: int) -> int:
        """Return the largest cell size that can be shown and is at most `size`, or else 1."""
        if self.is_snapped:
            return max((allowed for allowed in self.cell_sizes if allowed <= size), default=1)
        return max(size, 1)

    def move_to(self, x: Fraction, y: Fraction) -> None:
        """Put a point in the middle of the screen."""
        self.x, self.y = x, y
        self.fitted_board = None

    def centre_on(self, area: Rect) -> None:
        self.move_to(area.x + Fraction(area.width, 2), area.y + Fraction(area.height, 2))

    def track_to(self, generation: int) -> None:
        """Note the generation on show. If tracking, move the view to where it belongs by then."""
        if self.velocity:
            elapsed = generation - self.generation
            self.move_to(self.x + self.velocity[0] * elapsed, self.y + self.velocity[1] * elapsed)
        self.generation = generation

    def fit(self, area: Rect, max_scale: Fraction | None = None) -> None:
        """Show the whole of `area` as large as possible, but no larger than `max_scale`."""
        self.centre_on(area)
        width = area.width + area.height // 2 if self.is_sheared else area.width
        size = min(self.width // width, self.height // area.height, self.cell_sizes[-1])
        self.cell_size = self._allowed_cell_size(size)
        self.zoom = 0
        if not size:
            # One pixel is kept spare, since the area need not start on a pixel's edge.
            across, down = max(self.width - 1, 1), max(self.height - 1, 1)
            zoom = max((width - 1) // across, (area.height - 1) // down).bit_length()
            self.zoom = min(zoom, MAX_ZOOM)
        if max_scale and max_scale < self.scale:
            self.cell_size = max_scale.numerator
            self.zoom = max_scale.denominator.bit_length() - 1

    def fit_board(self, board: Rect) -> None:
        """Fill the screen with the board, now and after each resize until the view is moved."""
        self.fit(board)
        self.fitted_board = board

    def reset_follow_scale(self) -> None:
        """Let following zoom in to the preferred scale again, after the user has zoomed out."""
        self.max_follow_scale = max(self.scale, self.preferred_scale)

    def zoom_in_on(self, area: Rect) -> None:
        """Fit `area` as closely as following may, unless that would not zoom in."""
        closer = replace(self)
        closer.fit(with_margin(area, 16), self.max_follow_scale)
        if closer.scale > self.scale:
            self.copy_view(closer)

    def follow(self, area: Rect) -> None:
        """Fit `area` again if it has left the screen, or has become small on the screen."""
        # The test for zooming in uses a wider margin than the fit does. This hysteresis stops an
        # oscillator from making the view zoom in and out by turns.
        closer = replace(self)
        closer.fit(with_margin(area, 4), self.max_follow_scale)
        if closer.scale >= 2 * self.scale or not self.shows(area):
            self.fit(with_margin(area, 8), self.max_follow_scale)
