"""The SAT literals that stand for the cells of one generation, which is called a *layer*."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.pattern import Pattern
from conwaylab.solve.formula import FALSE, TRUE, Formula, Literals
from conwaylab.solve.geometry import ROW_STRIDE, Positions, live_positions, pattern_at


class CellLiterals(NamedTuple):
    """This class is one generation in a formula: a literal for each of some sorted positions.

    A literal is true if its cell is alive. Every cell that is not among the positions is dead.
    """

    positions: Positions
    literals: Literals

    @staticmethod
    def known(pattern: Pattern) -> CellLiterals:
        """Return the generation that is exactly this pattern."""
        return CellLiterals(live_positions(pattern), np.full(pattern.population, TRUE))

    @staticmethod
    def unknown(positions: Positions, formula: Formula) -> CellLiterals:
        """Return a generation that has a new variable at each position."""
        return CellLiterals(positions, formula.new_variables(len(positions)))

    def with_background(self, pattern: Pattern) -> CellLiterals:
        """Return a copy in which the pattern's cells are alive wherever there was no literal."""
        positions = np.union1d(self.positions, live_positions(pattern))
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
        return CellLiterals(self.positions + (dy * ROW_STRIDE + dx), self.literals)

    def pattern(self, model: NDArray[np.bool_]) -> Pattern:
        """Return the live cells in a model, which has the value of each variable from 1 on.

        None of this generation's literals may be a negation.
        """
        return pattern_at(self.positions[model[self.literals - 1]])


Layers = list[CellLiterals]  # These are consecutive generations.
