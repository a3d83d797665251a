"""Sets of places on a board or the plane, and generations whose cells are literals."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, Coordinates
from conwaylab.core.operations.conversions import cell_coordinates, from_cells
from conwaylab.core.pattern import Pattern
from conwaylab.solve.formula import FALSE, TRUE, Formula, Literals

Places = NDArray[np.int64]  # each is y * 2**32 + x, where x may be negative too

_ROW = 1 << 32
NOWHERE = np.iinfo(np.int64).max  # beyond a dead edge
_SQUARE = np.array([dy * _ROW + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1)])


def places_at(x: Coordinates, y: Coordinates) -> Places:
    return y * _ROW + x


def coordinates(places: Places) -> tuple[Coordinates, Coordinates]:
    y = (places + _ROW // 2) // _ROW
    return places - y * _ROW, y


def places_in(area: Rect) -> Places:
    y, x = np.indices((area.height, area.width), np.int64).reshape(2, -1)
    return places_at(x + area.x, y + area.y)


def places_of(pattern: Pattern) -> Places:
    return places_at(*cell_coordinates(pattern))


def pattern_at(places: Places) -> Pattern:
    return from_cells(*coordinates(places))


def squares_round(places: Places, board: Board | None) -> Places:
    """A row for each, of the nine places that decide its fate, in reading order."""
    squares: Places = places[:, None] + _SQUARE
    if not board:
        return squares
    x, y = coordinates(squares)
    is_off = (board.width > 0) & ((x < 0) | (x >= board.width))
    is_off |= (board.height > 0) & ((y < 0) | (y >= board.height))
    x, y = x[is_off], y[is_off]
    if board.edges == "dead":
        squares[is_off] = NOWHERE
    elif board.is_finite:
        squares[is_off] = places_at(*board.across(x, y))
    else:
        squares[is_off] = (
            places_at(x % board.width, y) if board.width else places_at(x, y % board.height)
        )
    return squares


def grown(places: Places, board: Board | None) -> Places:
    """With their neighbours, and in order."""
    every = np.sort(squares_round(places, board), axis=None)
    return np.extract(every != np.append(every[1:], NOWHERE), every)


class Layer(NamedTuple):
    """One generation. Its `places` are in order, and every cell that is not among them is dead."""

    places: Places
    literals: Literals

    @staticmethod
    def known(pattern: Pattern) -> Layer:
        return Layer(places_of(pattern), np.full(pattern.population, TRUE))

    @staticmethod
    def unknown(places: Places, formula: Formula) -> Layer:
        return Layer(places, formula.new_variables(len(places)))

    def over(self, pattern: Pattern) -> Layer:
        """With the pattern's cells alive outside its own places."""
        places = np.union1d(self.places, places_of(pattern))
        literals = np.full(len(places), TRUE)
        literals[places.searchsorted(self.places)] = self.literals
        return Layer(places, literals)

    def at(self, places: Places) -> Literals:
        if not len(self.places):
            return np.full(places.shape, FALSE)
        found = self.places.searchsorted(places).clip(max=len(self.places) - 1)
        return np.where(self.places[found] == places, self.literals[found], FALSE)

    def shifted(self, dx: int, dy: int) -> Layer:
        return Layer(self.places + (dy * _ROW + dx), self.literals)

    def pattern(self, values: NDArray[np.bool_]) -> Pattern:
        """By the values of the variables from 1 on. Its literals must have no negation."""
        return pattern_at(self.places[values[self.literals - 1]])
