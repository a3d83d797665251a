"""From cells to pixels: what to show, at what scale, and in which colours."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board, stretched
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.memory import require_memory
from conwaylab.core.numbers import whole
from conwaylab.core.rule import Rule
from conwaylab.formats import embedded
from conwaylab.render import colours

Pixels = NDArray[np.uint8]  # [row, column] indices into the palette

_LARGEST_CHOSEN_CELL = 24
_SMALLEST_RULED_CELL = 5
_SMALLEST_HEXAGON = 6
_GRID = 2
# The grid takes a place in the palette, so the last two of 256 states share one.
_INDEX_OF_STATE = np.array([*range(_GRID), *range(_GRID + 1, 256), 255], np.uint8)


@dataclass(frozen=True)
class SizeLimits:
    """An image's longer side, in pixels."""

    preferred: int  # cells are enlarged up to this
    largest: int  # past this the image is scaled down
    limit: int  # past this a cell size is refused


class Crop(NamedTuple):
    """Exactly the cells to show, and the least zoom to show them at."""

    area: Rect
    zoom: int = 0


@dataclass(frozen=True)
class Painter:
    """Paints `view`, which is in squares of side 2**zoom, with `cell_size` pixels to a square."""

    view: Rect
    zoom: int
    cell_size: int
    rule: Rule

    @property
    def is_hexagonal(self) -> bool:
        return self.rule.is_hexagonal and self.cell_size >= _SMALLEST_HEXAGON

    @property
    def is_ruled(self) -> bool:
        return self.cell_size >= _SMALLEST_RULED_CELL

    @property
    def size(self) -> tuple[int, int]:
        """The image's width and height."""
        width, height, side = self.view.width, self.view.height, self.cell_size
        if self.is_hexagonal:
            pitch, tall = _hexagon_rows(side)
            return width * side + (height - 1) * side // 2, (height - 1) * pitch + tall
        return width * side, height * side

    @property
    def palette(self) -> bytes:
        palette = [colours.PAPER.colour(shade) for shade in self.rule.colours]
        palette.insert(_GRID, colours.grid_colour(self.rule))
        return np.array(palette[:256], np.uint8).tobytes()

    def paint(self, states: States) -> Pixels:
        if self.rule.states > _GRID:
            states = _INDEX_OF_STATE[states]
        if self.is_hexagonal:
            return self._hexagons(states)
        side = self.cell_size
        pixels = states if side == 1 else states.repeat(side, 1).repeat(side, 0)
        if self.is_ruled:
            pixels[side - 1 :: side] = pixels[:, side - 1 :: side] = _GRID
        return pixels

    def _hexagons(self, indices: Pixels) -> Pixels:
        """Each row lies half a cell left of the one above, so NE and SW do not touch a cell."""
        side, (pitch, tall) = self.cell_size, _hexagon_rows(self.cell_size)
        inside = np.tile(_hexagon(side), len(indices[0]))
        pixels = np.full(self.size[::-1], _GRID, np.uint8)
        for number, row in enumerate(indices):
            top, left = number * pitch, (len(indices) - 1 - number) * side // 2
            band = pixels[top : top + tall, left : left + inside.shape[1]]
            np.copyto(band, row.repeat(side), where=inside)
        return pixels


def _hexagon_rows(side: int) -> tuple[int, int]:
    """The distance between rows of hexagons, and the height of one."""
    pitch = round(side * 3**0.5 / 2)
    return pitch, round(pitch * 4 / 3)


def _hexagon(side: int) -> NDArray[np.bool_]:
    """The pixels of one cell, less a gap that shows as the grid."""
    _, tall = _hexagon_rows(side)
    x = np.abs(np.arange(side) - (side - 2) / 2)
    y = np.abs(np.arange(tall) - (tall - 1) / 2)[:, None]
    inside: NDArray[np.bool_] = np.maximum(x, x / 2 + y * 3**0.5 / 2) < (side - 1) / 2
    return inside


def embedded_world(document: Document, painter: Painter, crop: Crop | None = None) -> bytes:
    """Return what a picture needs to be read back. A cropped one carries only what it shows."""
    if crop:
        document = replace(document, pattern=document.pattern.crop(crop.area), comments=())
    return embedded.packed(document, is_scaled_down=painter.zoom > 0)


def checked_cell_size(cell_size: int | None) -> int | None:
    return None if cell_size is None else whole(cell_size, "the cell size", 1)


def choose_painter(
    bounds: Rect | None,
    rule: Rule,
    board: Board | None,
    cell_size: int | None,
    sizes: SizeLimits,
    crop: Crop | None = None,
) -> Painter:
    """A given cell size is kept exactly. Without one, the scale and a margin are chosen."""
    area, zoom = crop or (stretched(bounds or Rect(0, 0, 1, 1), board), 0)
    if cell_size is not None:
        painter = Painter(area, 0, cell_size, rule)
        width, height = painter.size
        if max(width, height) > sizes.limit:
            raise LifeError(
                f"at cell size {cell_size} the picture would be {width}x{height} pixels, and the "
                f"limit is {sizes.limit} a side: leave out the cell size to scale it down"
            )
        require_memory(4 * width * height, f"a picture of {width}x{height} pixels")
        return painter

    def view_at(zoom: int) -> Rect:
        return area.coarse(zoom) if crop else _with_margin(area.coarse(zoom), board)

    zoom = max(max(area.width, area.height).bit_length() - sizes.largest.bit_length() - 1, zoom)
    while max((view := view_at(zoom))[2:]) > sizes.largest:
        zoom += 1
    # Zoomed-out squares stay single pixels, lest they be taken for cells.
    larger = (
        Painter(view, 0, side, rule) for side in range(_LARGEST_CHOSEN_CELL, 1, -1) if not zoom
    )
    fitting = (painter for painter in larger if max(painter.size) <= sizes.preferred)
    return next(fitting, Painter(view, zoom, 1, rule))


def _with_margin(view: Rect, board: Board | None) -> Rect:
    across, down = int(not (board and board.width)), int(not (board and board.height))
    return Rect(view.x - across, view.y - down, view.width + 2 * across, view.height + 2 * down)
