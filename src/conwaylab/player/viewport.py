"""Which part of the plane is on the screen, exactly, at any distance from the origin."""

from dataclasses import dataclass
from fractions import Fraction
from math import floor

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect

CELL_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
FARTHEST_ZOOM = 3 * limits.NUMBER_DIGITS


@dataclass
class Viewport:
    """A screen of `width` by `height` pixels whose middle shows the point (x, y).

    Close in, a cell is `cell_size` pixels wide, up to `largest_cell`. Far out, `cell_size` is 1
    and a pixel is 2**`zoom` cells wide. With `is_sheared` each row lies half a cell to the left of
    the one above, which makes the hexagonal layout.
    """

    width: int = 800
    height: int = 600
    x: Fraction = Fraction(0)
    y: Fraction = Fraction(0)
    cell_size: int = 1
    zoom: int = 0
    largest_cell: int = CELL_SIZES[-1]
    is_sheared: bool = False

    @property
    def scale(self) -> Fraction:
        """Pixels to a cell."""
        return Fraction(self.cell_size, 1 << self.zoom)

    def resize(self, width: int, height: int) -> None:
        self.width, self.height = max(width, 1), max(height, 1)

    def _corner(self) -> tuple[int, int]:
        """The screen's top left corner, in pixels from the origin."""
        x = self.x - self.y / 2 if self.is_sheared else self.x
        return floor(x * self.scale) - self.width // 2, floor(
            self.y * self.scale
        ) - self.height // 2

    def _shear(self, row: int) -> int:
        return row * self.cell_size // 2 if self.is_sheared else 0

    def cell_at(self, x: int, y: int) -> tuple[int, int]:
        """The cell under a pixel, or far out the first of the cells under it."""
        left, top = self._corner()
        row = (top + y) // self.cell_size
        return (left + x + self._shear(row)) // self.cell_size << self.zoom, row << self.zoom

    def pixel_of(self, x: int, y: int) -> tuple[int, int]:
        """The pixel at a cell's top left corner, which may be far off the screen."""
        left, top = self._corner()
        column, row = x >> self.zoom, y >> self.zoom
        return column * self.cell_size - self._shear(row) - left, row * self.cell_size - top

    @property
    def window(self) -> Rect:
        """The squares of side 2**zoom on the screen: `world.raster(window, zoom)` draws them."""
        left, top = (number >> self.zoom for number in self.cell_at(0, 0))
        right, bottom = (n >> self.zoom for n in self.cell_at(self.width - 1, self.height - 1))
        return Rect(left, top, right - left + 1, bottom - top + 1)

    def pan(self, right: int, down: int) -> None:
        """Move the view by this many pixels."""
        self.x += (right + Fraction(down * self.is_sheared, 2)) / self.scale
        self.y += down / self.scale

    def zoom_by(self, steps: int, around: tuple[int, int] | None = None) -> None:
        """Zoom in, or out if `steps` is negative, keeping a pixel or the middle in place."""
        middle = self.width // 2, self.height // 2
        x, y = around or middle
        self.pan(x - middle[0], y - middle[1])
        for _ in range(abs(steps)):
            if steps > 0 and self.zoom:
                self.zoom -= 1
            elif steps > 0:
                larger = (size for size in CELL_SIZES if size > self.cell_size)
                self.cell_size = min(next(larger, self.largest_cell), self.largest_cell)
            elif self.cell_size > 1:
                self.cell_size = max(size for size in CELL_SIZES if size < self.cell_size)
            else:
                self.zoom = min(self.zoom + 1, FARTHEST_ZOOM)
        self.pan(middle[0] - x, middle[1] - y)

    def centre_on(self, area: Rect) -> None:
        self.x, self.y = area.x + Fraction(area.width, 2), area.y + Fraction(area.height, 2)

    def fit(self, area: Rect, largest_cell: int | None = None) -> None:
        """Show the whole of an area, as large as it will go."""
        self.centre_on(area)
        width = area.width + area.height // 2 * self.is_sheared
        size = min(self.width // width, self.height // area.height, self.largest_cell)
        self.cell_size, self.zoom = max(min(size, largest_cell or size), 1), 0
        if not size:
            # One pixel is kept spare, since the area need not start on a pixel's edge.
            across, down = max(self.width - 1, 1), max(self.height - 1, 1)
            self.zoom = max((width - 1) // across, (area.height - 1) // down).bit_length()
            self.zoom = min(self.zoom, FARTHEST_ZOOM)

    def follow(self, area: Rect) -> None:
        """Keep an area in view, moving only once part of it has left the screen."""
        corners = [
            self.pixel_of(x, y)
            for x in (area.x, area.x + area.width)
            for y in (area.y, area.y + area.height)
        ]
        if not all(0 <= x <= self.width and 0 <= y <= self.height for x, y in corners):
            cell_size, zoom = self.cell_size, self.zoom
            self.fit(area.grow(max(area.width, area.height) // 8), cell_size)
            if zoom > self.zoom:
                self.cell_size, self.zoom = cell_size, zoom
