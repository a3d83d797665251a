"""Bounded boards: their size, how their edges join, and Golly's suffix for them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError, quoted
from conwaylab.pickling import PickledByTag

LETTERS = {"dead": "P", "torus": "T", "klein": "K", "cross": "C", "sphere": "S"}
EDGES = (*LETTERS, "open")

_BORDER_CELLS_AT_ONCE = 1 << 15

Coordinates = NDArray[np.int64]
Place = TypeVar("Place", int, Coordinates)


@dataclass(frozen=True)
class Board(PickledByTag):
    """A board whose top left cell is (0, 0). A width or height of 0 is infinite.

    `twist` says which coordinate a Klein bottle reverses: x across the top and bottom edges, or y
    across the sides. `shift_x` moves cells that cross the top or bottom, `shift_y` the sides.
    `emulates_b0` marks dead edges that act as Golly's do under a B0 rule: see `core.b0`.
    """

    edges: str
    width: int
    height: int
    twist: Literal["", "x", "y"] = ""
    shift_x: int = 0
    shift_y: int = 0
    emulates_b0: bool = False

    def __post_init__(self) -> None:
        if max(self.width, self.height) > limits.BOARD_SIDE:
            raise LifeError(f"a board's side can be at most {limits.BOARD_SIDE:,} cells")
        if self.edges == "sphere" and self.width != self.height:
            raise LifeError(f"a sphere must be square, not {self.width}x{self.height}")
        if not self.is_finite and not self.is_plain:
            raise LifeError(f"board {self}: only dead edges and an unshifted torus can be infinite")
        if self.shift_x and self.shift_y:
            raise LifeError(f"board {self}: only one pair of edges can be shifted")

    def __str__(self) -> str:
        """Golly's suffix, without the colon."""
        if self.edges == "sphere":
            return f"S{self.width}"
        sides = (self.width, "x", self.shift_x), (self.height, "y", self.shift_y)
        return LETTERS[self.edges] + ",".join(
            f"{length}{'*' * (self.twist == axis)}{f'{shift:+}' if shift else ''}"
            for length, axis, shift in sides
        )

    def describe(self) -> str:
        """The board in words, such as `12x7 torus`."""
        size = "x".join(str(side or "infinite") for side in (self.width, self.height))
        kind = {"dead": "board with dead edges", "klein": "Klein bottle", "cross": "cross-surface"}
        if self.emulates_b0:
            return f"{size} board with Golly's B0 edges"
        words = f"{size} {kind.get(self.edges, self.edges)}"
        return words if self.is_plain else f"{words} ({self})"

    @property
    def is_finite(self) -> bool:
        return bool(self.width and self.height)

    @property
    def is_plain(self) -> bool:
        """Whether each axis ends or wraps by itself, with no twist or shift."""
        return self.edges in ("dead", "torus") and not self.shift_x and not self.shift_y

    @property
    def wraps(self) -> tuple[bool, bool]:
        """For x and for y, whether the board is a plain loop along that axis."""
        is_torus = self.edges == "torus" and self.is_plain
        return is_torus and self.width > 0, is_torus and self.height > 0

    @property
    def golly_corner(self) -> tuple[int, int]:
        """What Golly, which centres its boards, calls our cell (0, 0)."""
        return -(self.width // 2), -(self.height // 2)

    def resized(self, width: int, height: int) -> "Board":
        """The same edges on another size, with any shift as Golly would take it there."""
        board = parse_board(str(replace(self, width=width, height=height)))
        assert board, "a size that is given is finite"
        return board

    def centre(self, width: int, height: int) -> tuple[int, int]:
        """The top left corner of a centred pattern of this size, rounded as in Golly."""
        return self.width // 2 - width // 2, self.height // 2 - height // 2

    def holds(self, area: Rect) -> bool:
        x, y, width, height = area
        return (not self.width or 0 <= x <= self.width - width) and (
            not self.height or 0 <= y <= self.height - height
        )

    def has(self, x: int, y: int) -> bool:
        return (0 <= x < self.width or not self.width) and (0 <= y < self.height or not self.height)

    def require(self, area: Rect | None) -> None:
        """Refuse a pattern with these bounds unless it lies on the board."""
        if area and not self.holds(area):
            x, y, width, height = area
            place = f" at ({x}, {y})" if self.holds(Rect(0, 0, width, height)) else ""
            raise LifeError(
                f"the pattern is {width}x{height} and does not fit{place} on the {self.describe()}"
            )

    def wrap(self, x: int, y: int) -> tuple[int, int] | None:
        """The cell at a place on the board or one step beyond it, or None past a dead edge."""
        if self.has(x, y):
            return x, y
        if self.edges == "dead":
            return None
        if self.is_plain:
            return x % self.width if self.width else x, y % self.height if self.height else y
        return self.across(x, y)

    def across(self, x: Place, y: Place) -> tuple[Place, Place]:
        """The cells of a finite board that stand in for those one step beyond joined edges."""
        width, height = self.width, self.height
        over_x, over_y = x // width, y // height
        if self.edges in ("cross", "sphere"):
            near_x, near_y = x - over_x, y - over_y
            moves = (over_x ^ over_y) & 1  # a corner stays where it is
            if self.edges == "sphere":
                far_x, far_y = near_y, near_x
            else:
                far_x, far_y = width - 1 - near_x, height - 1 - near_y
            return near_x + moves * (far_x - near_x), near_y + moves * (far_y - near_y)
        if self.twist == "x":
            x = x + (over_y & 1) * (width - 1 - 2 * x - self.shift_x)
        elif self.twist == "y":
            y = y + (over_x & 1) * (height - 1 - 2 * y - self.shift_y)
        else:
            x, y = x + over_y * self.shift_x, y + over_x * self.shift_y
        return x % width, y % height


def border_cells(board: Board) -> Iterator[tuple[Coordinates, Coordinates]]:
    """The x and y of the cells just outside the board, side after side, some at a time."""
    width, height = board.width + 2, board.height
    for start in range(0, 2 * (width + height), _BORDER_CELLS_AT_ONCE):
        n = np.arange(start, min(start + _BORDER_CELLS_AT_ONCE, 2 * (width + height)))
        is_in_a_row, down = n < 2 * width, n - 2 * width
        x = np.where(is_in_a_row, n % width - 1, np.where(down < height, -1, board.width))
        yield x, np.where(is_in_a_row, np.where(n < width, -1, height), down % height)


def describe_board(board: Board | None) -> str:
    return board.describe() if board else "open plane"


def stretched(area: Rect, board: Board | None) -> Rect:
    """The board, or along an infinite axis the area."""
    x, width = (0, board.width) if board and board.width else (area.x, area.width)
    y, height = (0, board.height) if board and board.height else (area.y, area.height)
    return Rect(x, y, width, height)


def clipped(area: Rect, board: Board | None) -> Rect | None:
    """The part of an area that lies on the board."""
    return area.overlap(stretched(area, board))


def make_board(size: tuple[int, int], edges: str) -> Board:
    """A board by the name of its edges. A Klein bottle twists its top and bottom."""
    if as_edges(edges) not in LETTERS:
        raise _unknown_edges(edges)
    return Board(edges, *size, twist="x" if edges == "klein" else "")


def as_edges(edges: object) -> str | None:
    if edges is None or (isinstance(edges, str) and edges in EDGES):
        return edges
    raise _unknown_edges(edges)


def _unknown_edges(edges: object) -> LifeError:
    return LifeError(f"unknown edges {quoted(edges)}: choose from {', '.join(EDGES)}")


def parse_board(suffix: str) -> Board | None:
    """The board of a suffix like `T30+5,20`, or None if it is infinite both ways."""
    side = r"([0-9]{1,20})(\*?)([-+][0-9]{1,20})?"
    # As in Golly, a missing width is 0, and a missing height is the width.
    bare = re.sub(r"^([PT])(?=,|$)", r"\g<1>0", "".join(suffix.upper().split()))
    match = re.fullmatch(rf"([PTKCS]){side}(?:,(?:{side})?)?", bare)
    if not match:
        raise LifeError(f"unknown board {quoted(suffix)}: write one like T30,20 or P100,100")
    edges = next(name for name, letter in LETTERS.items() if letter == match[1])
    width, height = int(match[2]), int(match[5] or match[2])
    shift_x, shift_y = int(match[4] or 0), int(match[7] or 0)
    twists = bool(match[3]) + bool(match[6])
    if twists > (edges == "klein"):
        raise LifeError(f"board {quoted(suffix)}: only one side of a Klein bottle can have a *")
    if (shift_x or shift_y) and edges not in ("torus", "klein"):
        raise LifeError(f"board {quoted(suffix)}: only a torus or Klein bottle can be shifted")
    if edges == "klein":
        if shift_y if match[3] else shift_x:
            raise LifeError(f"board {quoted(suffix)}: only the twisted side can be shifted")
        # Golly keeps a shift only on a side of even length, where any shift acts as 1.
        if match[3]:
            return Board(edges, width, height, "x", shift_x=_klein_shift(shift_x, width))
        return Board(edges, width, height, "y", shift_y=_klein_shift(shift_y, height))
    board = Board(edges, width, height, "", _reduced(shift_x, width), _reduced(shift_y, height))
    return board if width or height else None


def _reduced(shift: int, length: int) -> int:
    return shift if not length else abs(shift) % length * (1 if shift > 0 else -1)


def _klein_shift(shift: int, length: int) -> int:
    return int(_reduced(shift, length) != 0 and length % 2 == 0)
