"""Sets of cell positions, and the SAT literals that stand for one generation's cells.

A *position* packs a cell's coordinates into one integer, y * 2**32 + x, where x and y may both be
negative. Sorting positions therefore puts them in reading order, and NumPy's set operations apply.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, Coordinates
from conwaylab.core.operations.conversions import cell_coordinates, from_cells
from conwaylab.core.pattern import Pattern
from conwaylab.solve.formula import FALSE, TRUE, Formula, Literals

Positions = NDArray[np.int64]

_ROW_STRIDE = 1 << 32
OFF_BOARD = np.iinfo(np.int64).max  # This stands for any position beyond a dead edge.
_NEIGHBOURHOOD_OFFSETS = np.array([dy * _ROW_STRIDE + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1)])


def pack_positions(x: Coordinates, y: Coordinates) -> Positions:
    return y * _ROW_STRIDE + x


def unpack_positions(positions: Positions) -> tuple[Coordinates, Coordinates]:
    y = (positions + _ROW_STRIDE // 2) // _ROW_STRIDE
    return positions - y * _ROW_STRIDE, y


def positions_in(area: Rect) -> Positions:
    """Return the position of every cell in a rectangle, in reading order."""
    y, x = np.indices((area.height, area.width), np.int64).reshape(2, -1)
    return pack_positions(x + area.x, y + area.y)


def places_of(pattern: Pattern) -> Positions:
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
        neighbourhoods[is_off] = pack_positions(*board.across(x, y))
    elif board.width:  # The board is a tube, infinite along one axis.
        neighbourhoods[is_off] = pack_positions(x % board.width, y)
    else:
        neighbourhoods[is_off] = pack_positions(x, y % board.height)
    return neighbourhoods


def with_neighbours(positions: Positions, board: Board | None) -> Positions:
    """Return the positions and all their neighbours on the board, sorted and without repeats."""
    ordered = np.sort(neighbourhoods_of(positions, board), axis=None)
    # Keep the last of each group of equal positions, which also drops OFF_BOARD.
    return np.extract(ordered != np.append(ordered[1:], OFF_BOARD), ordered)


class CellLiterals(NamedTuple):
    """This class is one generation in a formula: a literal for each of some sorted positions.

    A literal is true if its cell is alive. Every cell that is not among the positions is dead.
    """

    positions: Positions
    literals: Literals

    @staticmethod
    def known(pattern: Pattern) -> CellLiterals:
        """Return the generation that is exactly this pattern."""
        return CellLiterals(places_of(pattern), np.full(pattern.population, TRUE))

    @staticmethod
    def unknown(positions: Positions, formula: Formula) -> CellLiterals:
        """Return a generation that has a new variable at each position."""
        return CellLiterals(positions, formula.new_variables(len(positions)))

    def with_background(self, pattern: Pattern) -> CellLiterals:
        """Return a copy in which the pattern's cells are alive wherever there was no literal."""
        positions = np.union1d(self.positions, places_of(pattern))
        literals = np.full(len(positions), TRUE)
        literals[positions.searchsorted(self.positions)] = self.literals
        return CellLiterals(positions, literals)

    def at(self, positions: Positions) -> Literals:
        """Return the literal of each position, which is FALSE if this generation has none."""
        if not len(self.positions):
            return np.full(positions.shape, FALSE)
        indexes = self.positions.searchsorted(positions).clip(max=len(self.positions) - 1)
        return np.where(self.positions[indexes] == positions, self.literals[indexes], FALSE)

    def shifted(self, dx: int, dy: int) -> CellLiterals:
        return CellLiterals(self.positions + (dy * _ROW_STRIDE + dx), self.literals)

    def pattern(self, model: NDArray[np.bool_]) -> Pattern:
        """Return the live cells in a model, which has the value of each variable from 1 on.

        None of this generation's literals may be a negation.
        """
        return pattern_at(self.positions[model[self.literals - 1]])
