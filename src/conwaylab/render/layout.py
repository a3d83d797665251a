"""Works out where cells and frames go on a Matplotlib Axes.

The centre of the cell (x, y) is at the data coordinates (x, y), as it is for `imshow`. Hexagons are
at (x - y/2, y), because each row is half a cell to the left of the row above.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from conwaylab.core.bitmap import Rect

HEXAGON_ROW_SPACING = math.sqrt(3) / 2  # This is in widths of a hexagon.
HEXAGON_TIP = 2 / 3  # A hexagon's top and bottom corners are this many rows from its centre.

_MAX_PLAIN_COORDINATE = 10**9
_MAX_PLAIN_SIDE = 10**100  # Matplotlib multiplies lengths, and a float ends at 10**308.
_MAX_OFFSET_LENGTH = 30
_MAX_ELONGATION = 100  # A longer, thinner picture is stretched, so that it does not vanish.
_GAP = 0.12  # The gap between frames is this fraction of a frame's mean side.
_MIN_GAIN_FROM_WRAPPING = 2.5
_CHARACTER_WIDTH = 0.62  # This and the next are in multiples of the font's size.
_LINE_HEIGHT = 1.6


class Box(NamedTuple):
    """A Box is a rectangle in data coordinates, in which y runs down."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height


@dataclass(frozen=True)
class Coordinates:
    """A Coordinates object converts the exact positions of a window's cells into floats.

    Floats cannot tell far-away cells apart, so those are counted from an offset. A window that is
    too large for floats is also measured in units of a power of ten.
    """

    window: Rect
    is_hexagonal: bool

    @property
    def offsets(self) -> tuple[int, int]:
        x, y, width, height = self.window
        return _offset(x, width), _offset(y, height)

    @property
    def power(self) -> int:
        """The power of ten that one unit of the axes stands for."""
        side = max(self.window.width, self.window.height)
        return int(math.log10(side)) if side > _MAX_PLAIN_SIDE else 0

    def box(self, area: Rect) -> Box:
        """Return the box that an area covers, before any rows of hexagons are shifted."""
        offset_x, offset_y = self.offsets
        unit = 10**self.power
        left = (2 * (area.x - offset_x) - 1) / (2 * unit)
        top = (2 * (area.y - offset_y) - 1) / (2 * unit)
        # Beside a side of hundreds of digits, a short side would round to nothing.
        width, height = (max(side / unit, 1 / _MAX_PLAIN_SIDE) for side in area[2:])
        return Box(left, top, width, height)

    @property
    def limits(self) -> Box:
        """The smallest box that holds the whole window as it is drawn."""
        box = self.box(self.window)
        if not self.is_hexagonal:
            return box
        cell = 1 / 10**self.power
        tip = (HEXAGON_TIP - 0.5) * cell
        left = box.left - (box.bottom - cell / 2) / 2
        width = box.width + (box.height - cell) / 2
        return Box(left, box.top - tip, width, box.height + 2 * tip)

    @property
    def aspect(self) -> float:
        """The length on the page of one unit of y, divided by that of one unit of x."""
        _, _, width, height = self.limits
        regular = HEXAGON_ROW_SPACING if self.is_hexagonal else 1.0
        to_square = width / height
        return min(max(regular, to_square / _MAX_ELONGATION), to_square * _MAX_ELONGATION)

    @property
    def labels(self) -> tuple[str, str]:
        """The label of each axis, which is empty if it shows plain cell coordinates."""
        x, y = map(_name_with_offset, "xy", self.offsets)
        if self.is_hexagonal:
            x += " − y/2" if y == "y" else f" − ({y})/2"
        unit = f", in units of 1e{self.power}" if self.power else ""
        return ("", "") if (x, y, unit) == ("x", "y", "") else (x + unit, y + unit)


def _offset(start: int, length: int) -> int:
    """Return the number to subtract from the coordinates of one axis. It is round if possible."""
    if abs(start) < max(_MAX_PLAIN_COORDINATE, length * 10**4):
        return 0
    rounded = round(start, -len(str(length)) - 2)
    return rounded if _short_number(rounded) else start


def _short_number(number: int) -> str:
    """Return a number's exact size as text such as `25e29`, or "" if that would be too long."""
    digits = str(abs(number))
    significant = digits.rstrip("0")
    zeros = len(digits) - len(significant)
    text = f"{significant}e{zeros}" if zeros >= 9 else f"{abs(number):,}"
    return text if len(text) <= _MAX_OFFSET_LENGTH else ""


def _name_with_offset(name: str, offset: int) -> str:
    if not offset:
        return name
    if text := _short_number(offset):
        return f"{name} − {text}" if offset > 0 else f"{name} + {text}"
    return f"{name} − its lowest value"


class FilmStrip(NamedTuple):
    """A FilmStrip says how far each frame is moved from the first, and how its label is written."""

    shifts: list[tuple[float, float]]
    limits: Box
    labels: list[str]
    font_size: float


def arrange_strip(
    coordinates: Coordinates,
    generations: Sequence[int | None],
    room: tuple[float, float],
    font_size: float,
) -> FilmStrip:
    """Lay out one frame for each generation, in reading order.

    `room` is the width and height of the Axes, and `font_size` is the largest size for labels. Both
    are in points. The frames stay in one row, unless several rows would make them much larger.
    """
    frame, aspect, count = coordinates.limits, coordinates.aspect, len(generations)
    # Until the end, heights are in units of x, so that they can be compared with widths.
    width, height = frame.width, frame.height * aspect
    gap = _GAP * math.sqrt(width * height)

    def points_per_unit(columns: int, label_height: float = 0) -> float:
        rows = math.ceil(count / columns)
        across = room[0] / (columns * (width + gap))
        return min(across, room[1] / (rows * (height + gap + label_height)))

    columns = max(range(count, 0, -1), key=points_per_unit)
    if points_per_unit(columns) < _MIN_GAIN_FROM_WRAPPING * points_per_unit(count):
        columns = count
    scale = points_per_unit(columns)
    labels, font_size = _fit_labels(generations, width * scale, font_size)
    label_height = _LINE_HEIGHT * font_size / scale if any(labels) else 0
    font_size *= points_per_unit(columns, label_height) / scale

    step_x, step_y = width + gap, (height + gap + label_height) / aspect
    shifts = [(n % columns * step_x, n // columns * step_y) for n in range(count)]
    left, top = frame.left - gap / 2, frame.top - (gap / 2 + label_height) / aspect
    limits = Box(left, top, columns * step_x, math.ceil(count / columns) * step_y)
    return FilmStrip(shifts, limits, labels, font_size)


def _fit_labels(
    generations: Sequence[int | None], width: float, font_size: float
) -> tuple[list[str], float]:
    """Return labels that are at most `width` points wide, and the size of their font."""
    numbers = [
        "" if each is None else _short_number(each) or f"…{str(each)[-12:]}" for each in generations
    ]
    in_full = [number and f"Generation {number}" for number in numbers]

    def largest_font(labels: list[str]) -> float:
        return width / (_CHARACTER_WIDTH * max(4, *map(len, labels)))

    labels = in_full if largest_font(in_full) >= 0.7 * font_size else numbers
    return labels, min(font_size, largest_font(labels))
