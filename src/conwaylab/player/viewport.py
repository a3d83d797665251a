"""Which part of the plane is on the screen, exactly, at any distance from the origin."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from math import floor

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect
from conwaylab.world.settings import Pair

CELL_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
FARTHEST_ZOOM = 3 * limits.NUMBER_DIGITS


@dataclass
class Viewport:
    """A screen of `width` by `height` pixels whose middle shows the point (x, y).

    Close in, a cell is `cell_size` pixels wide. Far out, `cell_size` is 1 and a pixel is 2**`zoom`
    cells wide. With `is_sheared` each row lies half a cell to the left of the one above, which
    makes the hexagonal layout. With `is_snapped` only whole cells of `cell_sizes` are shown.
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
    roomy_scale: Fraction = Fraction(24)  # at which a small pattern has room to grow
    closest: Fraction = Fraction(24)  # the scale that following goes no further in than
    filled_by: Rect | None = None  # a board that goes on filling the screen until the view moves

    @property
    def scale(self) -> Fraction:
        """Pixels to a cell."""
        return Fraction(self.cell_size, 1 << self.zoom)

    @property
    def _size(self) -> Pair:
        """How much of the screen is used."""
        unit = self.cell_size if self.is_snapped else 1
        return max(self.width // unit, 1) * unit, max(self.height // unit, 1) * unit

    def resize(self, width: int, height: int) -> None:
        self.width, self.height = max(width, 1), max(height, 1)
        if self.filled_by:
            self.fill_with(self.filled_by)

    def look_as(self, other: Viewport) -> None:
        """Show what another shows, on a screen of this one's size."""
        size = self.width, self.height
        vars(self).update(vars(other))
        self.resize(*size)

    def _corner(self) -> Pair:
        """The screen's top left corner, in pixels from the origin."""
        x = self.x - self.y / 2 if self.is_sheared else self.x
        unit, (width, height) = self.cell_size if self.is_snapped else 1, self._size
        left = floor(x * self.scale) // unit - width // unit // 2
        top = floor(self.y * self.scale) // unit - height // unit // 2
        return left * unit, top * unit

    def _shear(self, row: int) -> int:
        return row * self.cell_size // 2 if self.is_sheared else 0

    def cell_at(self, x: int, y: int) -> Pair:
        """The cell under a pixel, or far out the first of the cells under it."""
        left, top = self._corner()
        row = (top + y) // self.cell_size
        return (left + x + self._shear(row)) // self.cell_size << self.zoom, row << self.zoom

    @property
    def middle(self) -> Pair:
        """The cell in the middle of the screen."""
        return self.cell_at(self._size[0] // 2, self._size[1] // 2)

    def pixel_of(self, x: int, y: int) -> Pair:
        """The pixel at a cell's top left corner, which may be far off the screen."""
        left, top = self._corner()
        column, row = x >> self.zoom, y >> self.zoom
        return column * self.cell_size - self._shear(row) - left, row * self.cell_size - top

    @property
    def window(self) -> Rect:
        """The squares of side 2**zoom on the screen: `world.raster(window, zoom)` draws them."""
        width, height = self._size
        left, top = (number >> self.zoom for number in self.cell_at(0, 0))
        right, bottom = (number >> self.zoom for number in self.cell_at(width - 1, height - 1))
        return Rect(left, top, right - left + 1, bottom - top + 1)

    def overhang(self, cell: Pair) -> Pair:
        """How many pixels to pan by to show the whole of a cell."""
        (x, y), (width, height), side = self.pixel_of(*cell), self._size, self.cell_size
        return x - min(max(x, 0), width - side), y - min(max(y, 0), height - side)

    def shows(self, area: Rect) -> bool:
        return all(self.overhang(corner) == (0, 0) for corner in area.corners)

    def pan(self, right: int, down: int) -> None:
        """Move the view by this many pixels."""
        self.x += (right + Fraction(down * self.is_sheared, 2)) / self.scale
        self.y += down / self.scale
        self.filled_by = None

    def zoom_by(self, steps: int, around: Pair | None = None) -> None:
        """Zoom in, or out if `steps` is negative, keeping a pixel or the middle in place."""
        middle, sizes = (self.width // 2, self.height // 2), self.cell_sizes
        x, y = around or middle
        before = self.cell_at(x, y)
        self.pan(x - middle[0], y - middle[1])
        for _ in range(abs(steps)):
            if steps > 0 and self.zoom:
                self.zoom -= 1
            elif steps > 0:
                self.cell_size = next((size for size in sizes if size > self.cell_size), sizes[-1])
            elif self.cell_size > 1:
                self.cell_size = max(size for size in sizes if size < self.cell_size)
            else:
                self.zoom = min(self.zoom + 1, FARTHEST_ZOOM)
        self.pan(middle[0] - x, middle[1] - y)
        if around and self.is_snapped:
            after = self.cell_at(x, y)
            self.x, self.y = self.x + before[0] - after[0], self.y + before[1] - after[1]
        self.closest = self.scale

    def centre_on(self, area: Rect) -> None:
        self.x, self.y = area.x + Fraction(area.width, 2), area.y + Fraction(area.height, 2)
        self.filled_by = None

    def fit(self, area: Rect, closest: Fraction | None = None) -> None:
        """Show the whole of an area, as large as it will go, up to a scale."""
        self.centre_on(area)
        width = area.width + area.height // 2 * self.is_sheared
        size = min(self.width // width, self.height // area.height, self.cell_sizes[-1])
        if size and self.is_snapped:
            size = max(each for each in self.cell_sizes if each <= size)
        self.cell_size, self.zoom = max(size, 1), 0
        if not size:
            # One pixel is kept spare, since the area need not start on a pixel's edge.
            across, down = max(self.width - 1, 1), max(self.height - 1, 1)
            self.zoom = max((width - 1) // across, (area.height - 1) // down).bit_length()
            self.zoom = min(self.zoom, FARTHEST_ZOOM)
        if closest and closest < self.scale:
            self.cell_size, self.zoom = closest.numerator, closest.denominator.bit_length() - 1

    def fill_with(self, board: Rect) -> None:
        self.fit(board)
        self.filled_by = board

    def free_to_follow(self) -> None:
        """Forget any scale that the user has zoomed out to."""
        self.closest = max(self.scale, self.roomy_scale)

    def close_in_on(self, area: Rect) -> None:
        """Zoom in as far as following may, if that is any further."""
        (closer := replace(self)).fit(area.grow(max(area.width, area.height) // 16), self.closest)
        if closer.scale > self.scale:
            self.look_as(closer)

    def follow(self, area: Rect) -> None:
        """Keep an area in view, moving only once it leaves the screen or has become small on it."""
        side, closer = max(area.width, area.height), replace(self)
        # Zooming in takes more room than zooming out leaves, so an oscillator does neither twice.
        closer.fit(area.grow(side // 4), self.closest)
        if closer.scale >= 2 * self.scale or not self.shows(area):
            self.fit(area.grow(side // 8), self.closest)
