"""Sets of cell positions, and their neighbourhoods on a board.

A *position* packs a cell's coordinates into one integer, y * 2**32 + x, where x and y may both be
negative. Sorting positions therefore puts them in reading order, and NumPy's set operations apply.
"""

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, Coordinates
from conwaylab.core.operations.conversions import cell_coordinates, from_cells
from conwaylab.core.pattern import Pattern

Positions = NDArray[np.int64]

ROW_STRIDE = 1 << 32
OFF_BOARD = np.iinfo(np.int64).max  # This stands for any position beyond a dead edge.
_NEIGHBOURHOOD_OFFSETS = np.array([dy * ROW_STRIDE + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1)])


def pack_positions(x: Coordinates, y: Coordinates) -> Positions:
    return y * ROW_STRIDE + x


def unpack_positions(positions: Positions) -> tuple[Coordinates, Coordinates]:
    y = (positions + ROW_STRIDE // 2) // ROW_STRIDE
    return positions - y * ROW_STRIDE, y


def positions_in(area: Rect) -> Positions:
    """Return the position of every cell in a rectangle, in reading order."""
    y, x = np.indices((area.height, area.width), np.int64).reshape(2, -1)
    return pack_positions(x + area.x, y + area.y)


def live_positions(pattern: Pattern) -> Positions:
    """Return the positions of a pattern's live cells, in reading order."""
    return pack_positions(*cell_coordinates(pattern))


def pattern_at(positions: Positions) -> Pattern:
    """Return the pattern that has a live cell at each position."""
    return from_cells(*unpack_positions(positions))


def neighbourhoods_of(positions: Positions, board: Board | None) -> Positions:
    """Return a row for each position, with the nine positions of its 3×3 neighbourhood.

    They are in reading order, and are wrapped round the board's edges where those are joined.
    """
    neighbourhoods: Positions = positions[:, None] + _NEIGHBOURHOOD_OFFSETS
    if not board:
        return neighbourhoods
    x, y = unpack_positions(neighbourhoods)
    is_off = (board.width > 0) & ((x < 0) | (x >= board.width))
    is_off |= (board.height > 0) & ((y < 0) | (y >= board.height))
    x, y = x[is_off], y[is_off]
    if board.edges == "dead":
        neighbourhoods[is_off] = OFF_BOARD
    elif board.is_finite:
        neighbourhoods[is_off] = pack_positions(*board.wrap_across_edges(x, y))
    else:  # The board is a tube, infinite along one axis.
        wrapped = (x % board.width, y) if board.width else (x, y % board.height)
        neighbourhoods[is_off] = pack_positions(*wrapped)
    return neighbourhoods


def with_neighbours(positions: Positions, board: Board | None) -> Positions:
    """Return the positions and all their neighbours on the board, sorted and without repeats."""
    ordered = np.sort(neighbourhoods_of(positions, board), axis=None)
    # Keep the last of each group of equal positions, which also drops OFF_BOARD.
    return np.extract(ordered != np.append(ordered[1:], OFF_BOARD), ordered)
