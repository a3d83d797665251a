"""Bounded boards: their size, how their edges are joined, and Golly's notation for them.

Wherever a `Board | None` appears, None is the *open plane*, which has no edges. A board has one of
five kinds of edges:

- dead: every cell outside the board stays dead.
- torus: each edge is joined to the opposite edge.
- klein: a Klein bottle is a torus with one pair of edges *twisted*, or joined in reverse.
- cross: a cross-surface has both pairs of edges twisted.
- sphere: the top edge is joined to the left edge, and the bottom edge to the right edge.

Golly writes a board as a *suffix* to the rule, such as the `T30,20` in `B3/S23:T30,20`. A `*` after
a length marks the twisted edges, and `+5` shifts the cells that cross those edges by 5.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError, quoted
from conwaylab.pickling import PickledByTag

# These are the values of an `edges` argument. "open" means the open plane, and so no Board.
Edges = Literal["dead", "torus", "klein", "cross", "sphere", "open"]

EDGE_LETTERS: dict[Edges, str] = {
    "dead": "P",
    "torus": "T",
    "klein": "K",
    "cross": "C",
    "sphere": "S",
}
_EDGE_NAMES: tuple[Edges, ...] = get_args(Edges)

_BORDER_CELLS_AT_ONCE = 1 << 15

Coordinates = NDArray[np.int64]
Coordinate = TypeVar("Coordinate", int, Coordinates)


@dataclass(frozen=True)
class Board(PickledByTag):
    """A Board is a size and a kind of edges. Its top left cell is (0, 0).

    A width or height of 0 means that the board is infinite along that axis. `twist` is the
    coordinate that a Klein bottle reverses: x for cells that cross the top or bottom, or y for
    those that cross a side. Likewise `shift_x` moves the cells that cross the top or bottom, and
    `shift_y` those that cross a side. `emulates_b0` marks dead edges that act as Golly's do under a
    B0 rule: see `core.b0_emulation`.
    """

    edges: Edges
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
        """Return Golly's suffix for the board, without the colon."""
        if self.edges == "sphere":
            return f"S{self.width}"
        width = _format_side(self.width, self.twist == "x", self.shift_x)
        height = _format_side(self.height, self.twist == "y", self.shift_y)
        return f"{EDGE_LETTERS[self.edges]}{width},{height}"

    def describe(self) -> str:
        """Return the board in words, such as `12x7 torus`."""
        size = f"{self.width or 'infinite'}x{self.height or 'infinite'}"
        if self.emulates_b0:
            return f"{size} board with Golly's B0 edges"
        names = {"dead": "board with dead edges", "klein": "Klein bottle", "cross": "cross-surface"}
        words = f"{size} {names.get(self.edges, self.edges)}"
        return words if self.is_plain else f"{words} ({self})"

    @property
    def is_finite(self) -> bool:
        return bool(self.width and self.height)

    @property
    def is_plain(self) -> bool:
        """Whether the board has dead edges or is a torus with no shift."""
        return self.edges in ("dead", "torus") and not self.shift_x and not self.shift_y

    @property
    def wraps(self) -> tuple[bool, bool]:
        """For x and for y, whether the board wraps round along that axis with no twist or shift."""
        is_torus = self.edges == "torus" and self.is_plain
        return is_torus and self.width > 0, is_torus and self.height > 0

    def with_size(self, width: int, height: int) -> "Board":
        """Return a board with the same edges and a new size. A shift is reduced as Golly would."""
        board = parse_board(str(replace(self, width=width, height=height)))
        assert board, "the new size is finite"
        return board

    def centred_corner(self, width: int, height: int) -> tuple[int, int]:
        """Return the top left corner that centres a pattern of this size, rounded as in Golly."""
        return self.width // 2 - width // 2, self.height // 2 - height // 2

    def contains_area(self, area: Rect) -> bool:
        """Return whether the whole area lies on the board."""
        fits_across = not self.width or 0 <= area.x <= self.width - area.width
        return fits_across and (not self.height or 0 <= area.y <= self.height - area.height)

    def contains_cell(self, x: int, y: int) -> bool:
        """Return whether the cell at (x, y) is on the board."""
        return (0 <= x < self.width or not self.width) and (0 <= y < self.height or not self.height)

    def require_fit(self, area: Rect | None) -> None:
        """Raise a LifeError unless a pattern with these bounds is empty or lies on the board."""
        if area and not self.contains_area(area):
            x, y, width, height = area
            where = f" at ({x}, {y})" if self.contains_area(Rect(0, 0, width, height)) else ""
            raise LifeError(
                f"the pattern is {width}x{height} and does not fit{where} on the {self.describe()}"
            )

    def wrap(self, x: int, y: int) -> tuple[int, int] | None:
        """Return the cell that stands for (x, y), or None if (x, y) is beyond a dead edge.

        The position must be on the board, or at most one cell outside it.
        """
        if self.contains_cell(x, y):
            return x, y
        if self.edges == "dead":
            return None
        if self.is_plain:
            return (x % self.width if self.width else x), (y % self.height if self.height else y)
        return self.wrap_across_edges(x, y)

    def wrap_across_edges(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        """Return the cells that stand for positions just outside a finite board's joined edges.

        The coordinates may be arrays, so each choice is made by multiplying by 0 or 1.
        """
        width, height = self.width, self.height
        side_x, side_y = x // width, y // height  # Each is -1 before the board, and 1 after it.
        if self.edges in ("cross", "sphere"):
            near_x, near_y = x - side_x, y - side_y  # This is the nearest cell on the board.
            if self.edges == "sphere":
                far_x, far_y = near_y, near_x
            else:
                far_x, far_y = width - 1 - near_x, height - 1 - near_y
            crosses = (side_x ^ side_y) & 1  # Beyond a corner lies the corner cell itself.
            return near_x + crosses * (far_x - near_x), near_y + crosses * (far_y - near_y)
        if self.twist == "x":
            x = x + (side_y & 1) * (width - 1 - 2 * x - self.shift_x)
        elif self.twist == "y":
            y = y + (side_x & 1) * (height - 1 - 2 * y - self.shift_y)
        else:
            x, y = x + side_y * self.shift_x, y + side_x * self.shift_y
        return x % width, y % height


def cells_outside(board: Board) -> Iterator[tuple[Coordinates, Coordinates]]:
    """Yield the x and y of the cells just outside a board, in batches.

    The order is the row above and the row below, both with their corners, and then the left and
    the right column.
    """
    row_length, height = board.width + 2, board.height
    count = 2 * (row_length + height)
    for start in range(0, count, _BORDER_CELLS_AT_ONCE):
        n = np.arange(start, min(start + _BORDER_CELLS_AT_ONCE, count))
        down = n - 2 * row_length  # This counts along the columns, and is negative in the rows.
        x = np.where(down < 0, n % row_length - 1, np.where(down < height, -1, board.width))
        yield x, np.where(down < 0, np.where(n < row_length, -1, height), down % height)


def describe_board(board: Board | None) -> str:
    return board.describe() if board else "open plane"


def golly_corner(board: Board | None) -> tuple[int, int]:
    """Return the coordinates that Golly, which centres its boards, gives to our cell (0, 0)."""
    return (-(board.width // 2), -(board.height // 2)) if board else (0, 0)


def board_extent(area: Rect, board: Board | None) -> Rect:
    """Return the board's rectangle. Along an infinite axis, `area` gives the extent instead."""
    x, width = (0, board.width) if board and board.width else (area.x, area.width)
    y, height = (0, board.height) if board and board.height else (area.y, area.height)
    return Rect(x, y, width, height)


def clip_to_board(area: Rect, board: Board | None) -> Rect | None:
    """Return the part of an area that lies on the board, or None if no part does."""
    return area.overlap(board_extent(area, board))


def make_board(size: tuple[int, int], edges: str) -> Board:
    """Return a board with the named edges. A Klein bottle has its top and bottom twisted."""
    if (kind := as_edges(edges)) not in EDGE_LETTERS:
        raise LifeError(f"edges must be one of {', '.join(EDGE_LETTERS)}, not {quoted(edges)}")
    return Board(kind, *size, twist="x" if kind == "klein" else "")


def as_edges(edges: object) -> Edges | None:
    """Return a user's `edges` argument, which must be None or the name of a kind of edges."""
    if edges is None or (isinstance(edges, str) and edges in _EDGE_NAMES):
        return edges
    raise LifeError(f"unknown edges {quoted(edges)}: choose from {', '.join(_EDGE_NAMES)}")


def parse_board(suffix: str) -> Board | None:
    """Return the board for a suffix like `T30+5,20`, or None if it is infinite both ways."""
    side = r"([0-9]{1,20})(\*?)([-+][0-9]{1,20})?"  # A side is a length, a twist and a shift.
    # As in Golly, a missing width is 0, and a missing height is the same as the width.
    text = re.sub(r"^([PT])(?=,|$)", r"\g<1>0", "".join(suffix.upper().split()))
    match = re.fullmatch(rf"([PTKCS]){side}(?:,(?:{side})?)?", text)
    if not match:
        raise LifeError(f"unknown board {quoted(suffix)}: write one like T30,20 or P100,100")
    edges = next(name for name, letter in EDGE_LETTERS.items() if letter == match[1])
    width, twists_x, shift_x = int(match[2]), match[3], int(match[4] or 0)
    height, shift_y = int(match[5] or width), int(match[7] or 0)
    if text.count("*") > (1 if edges == "klein" else 0):
        raise LifeError(f"board {quoted(suffix)}: only one side of a Klein bottle can have a *")
    if (shift_x or shift_y) and edges not in ("torus", "klein"):
        raise LifeError(f"board {quoted(suffix)}: only a torus or Klein bottle can be shifted")
    if edges == "klein":
        if shift_y if twists_x else shift_x:
            raise LifeError(f"board {quoted(suffix)}: only the twisted side can be shifted")
        shifts = _klein_shift(shift_x, width), _klein_shift(shift_y, height)
        return Board(edges, width, height, "x" if twists_x else "y", *shifts)
    shift_x, shift_y = _reduce_shift(shift_x, width), _reduce_shift(shift_y, height)
    board = Board(edges, width, height, "", shift_x, shift_y)  # This refuses an impossible board.
    return board if width or height else None


def _format_side(length: int, is_twisted: bool, shift: int) -> str:
    text = f"{length}*" if is_twisted else str(length)
    return f"{text}{shift:+}" if shift else text


def _reduce_shift(shift: int, length: int) -> int:
    """Return the shift modulo the length of a finite side, with its sign kept."""
    modulus = length if shift > 0 else -length
    return shift % modulus if length else shift


def _klein_shift(shift: int, length: int) -> int:
    """Return a twisted side's shift as Golly has it: 1 for any shift of an even side, or else 0."""
    return 1 if _reduce_shift(shift, length) and length % 2 == 0 else 0
