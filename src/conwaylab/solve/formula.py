"""A SAT formula in conjunctive normal form, and the literals in it that stand for cells.

A *literal* is a variable's number, or minus that number for its negation. A *clause* is true if any
of its literals is, and the formula is true if all its clauses are. Variable 1 is always true, which
gives the constant literals TRUE and FALSE.

The same clauses recur for every cell, so they are stored as a *template* over the variables 1, 2,
..., with a row of literals to substitute for each use. Only the solver expands them, so a formula
is quick to build and to send to another process, and takes little memory.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab.core.pattern import Pattern
from conwaylab.solve.cover import Template
from conwaylab.solve.geometry import ROW_STRIDE, Positions, live_positions, pattern_at
from conwaylab.solve.solver import ClauseBatch

Literals = NDArray[np.int64]

TRUE, FALSE = 1, -1

_INPUTS = 1, 2, 3
# Variables 4, 5 and 6 say that at least one, at least two and all three of the inputs are true.
_COUNT_OF_THREE = (
    *((*(-n for n in some), 3 + k) for k in _INPUTS for some in combinations(_INPUTS, k)),
    *((*some, -3 - k) for k in _INPUTS for some in combinations(_INPUTS, 4 - k)),
)
# Variable 3 is true if either of 1 and 2 is, and variable 4 is true if both are.
_COMPARATOR = (-1, 3), (-2, 3), (-1, -2, 4)
# Variable 3 can be true only if variables 1 and 2 differ.
_DIFFERENCE = (1, 2, -3), (-1, -2, -3)


class Formula:
    """A Formula is a list of `batches` of clauses, with counts of its variables and clauses.

    It only grows, so a solver that has the first few batches need only be sent the rest.
    """

    def __init__(self) -> None:
        self.batches: list[ClauseBatch] = []
        self.variable_count = 1
        self.clause_count = 0
        self.require_all([TRUE])

    def new_variables(self, count: int) -> Literals:
        """Return the literals of `count` unused variables."""
        first = self.variable_count + 1
        self.variable_count += count
        return np.arange(first, first + count)

    def require(self, template: Template, rows: Literals) -> None:
        """Add the template's clauses once for each row, whose literals replace 1, 2, and so on."""
        if rows.size and template:
            # The row (a, b) becomes (FALSE, a, b, -b, -a), so that a template's literals, negative
            # ones too, are Python indexes into it.
            false = np.full((len(rows), 1), FALSE)
            signed = np.hstack([false, rows, -rows[:, ::-1]]).astype(np.intc)
            self.batches.append((template, signed.shape[1], signed.tobytes()))
            self.clause_count += len(template) * len(rows)

    def require_all(self, literals: ArrayLike) -> None:
        """Make all of the literals true, with a unit clause for each."""
        self.require(((1,),), np.array(literals, np.int64).reshape(-1, 1))

    def require_any(self, literals: Literals) -> None:
        """Add one clause, which makes at least one of the literals true."""
        row = np.append(literals, FALSE)
        self.require((tuple(range(1, len(row) + 1)),), row[None])

    def require_different(self, first: Literals, second: Literals) -> None:
        """Require two arrays of literals to differ in value at some index."""
        differs = self.new_variables(len(first))
        self.require(_DIFFERENCE, np.column_stack([first, second, differs]))
        self.require_any(differs)

    def unary_counts(self, triples: Literals) -> Literals:
        """Return literals that say whether at least one, two and three of each row are true.

        Rows that have the same three literals share their results.
        """
        triples = np.sort(triples)
        order = np.lexsort(triples.T)
        is_new = np.diff(triples[order], axis=0, prepend=0).any(axis=1)
        counts = self.new_variables(3 * int(is_new.sum())).reshape(-1, 3)
        self.require(_COUNT_OF_THREE, np.hstack([triples[order[is_new]], counts]))
        triples[order] = counts[is_new.cumsum() - 1]
        return triples

    def count_exceeds(self, literals: Literals) -> Literals:
        """Return literals of which the one at index n must be true if more than n inputs are.

        Requiring its negation is therefore the cardinality constraint "at most n". The literals
        are the outputs of a sorting network, which moves the true inputs to the front.
        """
        wires = literals.copy()
        for upper, lower in _sorting_network(len(wires)):
            outputs = self.new_variables(2 * len(upper)).reshape(-1, 2)
            self.require(_COMPARATOR, np.column_stack([wires[upper], wires[lower], outputs]))
            wires[upper], wires[lower] = outputs.T
        return wires


class CellLiterals(NamedTuple):
    """This class is a *layer*, or one generation: a literal for each of some sorted positions.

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


def _sorting_network(count: int) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Yield each stage of Batcher's odd-even merge sort, as two arrays of wires to compare."""
    for level in range((count - 1).bit_length()):
        for power in range(level, -1, -1):
            gap = 1 << power
            upper = np.arange(max(count - gap, 0))
            # This level merges sorted runs of 2**level wires into blocks of twice that. Its first
            # stage starts from the wires whose `gap` bit is clear, and later ones from the others.
            is_compared = (upper & gap) == (0 if power == level else gap)
            is_in_block = upper >> (level + 1) == (upper + gap) >> (level + 1)
            upper = upper[is_compared & is_in_block]
            yield upper, upper + gap
