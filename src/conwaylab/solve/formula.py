"""A formula for a SAT solver, kept as templates of clauses and the rows of literals to fill in.

A literal is a variable's number, or minus that for its negation. Only the solver spells the clauses
out, so a formula is quick to make and to send, and takes little memory.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab.solve.cover import Template
from conwaylab.solve.solver import Clauses

Literals = NDArray[np.int64]

TRUE, FALSE = 1, -1

_THREE = 1, 2, 3
# The next three variables say that at least one, at least two and all of those are true.
_COUNT_OF_THREE = (
    *((*(-n for n in some), 3 + k) for k in _THREE for some in combinations(_THREE, k)),
    *((*some, -3 - k) for k in _THREE for some in combinations(_THREE, 4 - k)),
)
_EITHER_AND_BOTH = (-1, 3), (-2, 3), (-1, -2, 4)
_ONLY_IF_UNLIKE = (1, 2, -3), (-1, -2, -3)


class Formula:
    """It only grows, so a solver that has the first of its `parts` can be sent the rest."""

    def __init__(self) -> None:
        self.parts: list[Clauses] = []
        self.variables, self.clauses = TRUE, 0
        self.require_all([TRUE])

    def new_variables(self, count: int) -> Literals:
        self.variables += count
        return np.arange(self.variables - count, self.variables) + 1

    def require(self, template: Template, rows: Literals) -> None:
        """The clauses hold with each row's literals in the place of the variables 1, 2, ..."""
        if rows.size and template:
            # Laid out so that a template's numbers, negative ones too, are indexes into a row.
            false = np.full((len(rows), 1), FALSE)
            signed = np.hstack([false, rows, -rows[:, ::-1]]).astype(np.intc)
            self.parts.append((template, signed.shape[1], signed.tobytes()))
            self.clauses += len(template) * len(rows)

    def require_all(self, literals: ArrayLike) -> None:
        self.require(((1,),), np.array(literals, np.int64).reshape(-1, 1))

    def require_any(self, literals: Literals) -> None:
        row = np.append(literals, FALSE)
        self.require((tuple(range(1, len(row) + 1)),), row[None])

    def require_unlike(self, first: Literals, second: Literals) -> None:
        """The two differ in some place."""
        differs = self.new_variables(len(first))
        self.require(_ONLY_IF_UNLIKE, np.column_stack([first, second, differs]))
        self.require_any(differs)

    def counts(self, triples: Literals) -> Literals:
        """For each row of three, whether at least one, two and three are true. Rows that are alike
        share their answers.
        """
        triples = np.sort(triples)
        order = np.lexsort(triples.T)
        is_new = np.diff(triples[order], axis=0, prepend=0).any(axis=1)
        counts = self.new_variables(3 * int(is_new.sum())).reshape(-1, 3)
        self.require(_COUNT_OF_THREE, np.hstack([triples[order[is_new]], counts]))
        triples[order] = counts[is_new.cumsum() - 1]
        return triples

    def more_than(self, literals: Literals) -> Literals:
        """Literal n of the result is true if more than n of these are. It is a sorting network."""
        wires = literals.copy()
        for upper, lower in _merging_steps(len(wires)):
            outputs = self.new_variables(2 * len(upper)).reshape(-1, 2)
            self.require(_EITHER_AND_BOTH, np.column_stack([wires[upper], wires[lower], outputs]))
            wires[upper], wires[lower] = outputs.T
        return wires


def _merging_steps(count: int) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """The pairs of places that Batcher's odd-even merge sort compares at once."""
    for level in range((count - 1).bit_length()):
        for power in range(level, -1, -1):
            gap = 1 << power
            upper = np.arange(max(count - gap, 0))
            is_in_turn = (upper >> power & 1) == (power < level)
            upper = upper[is_in_turn & (upper >> level + 1 == upper + gap >> level + 1)]
            yield upper, upper + gap
