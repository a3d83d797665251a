"""The clauses that say that one generation follows from another, derived from the rule's table.

Where only the centre and the number of live cells in each column of the square matter, the clauses
speak of those numbers. Three cells share each column, and the solver learns about counts in place
of every way to make them up. Any other table is covered as it stands.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from conwaylab.core.b0 import is_outside_alive
from conwaylab.core.board import Board
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import opposite_table
from conwaylab.solve.cells import NOWHERE, Layer, Places, grown, squares_round
from conwaylab.solve.cover import Flags, Template, clauses_against
from conwaylab.solve.formula import FALSE, TRUE, Formula, Literals
from conwaylab.solve.jobs import Job

_CENTRE = 4


class _Encoding(NamedTuple):
    """Its variables are the square's nine cells, or else its columns' counts and its centre. The
    last is the fate, which the clauses for a known fate do without.
    """

    has_counts: bool
    unknown: Template
    alive: Template
    dead: Template


def require_steps(
    formula: Formula,
    rule: Rule,
    board: Board | None,
    generation: int,
    layers: Sequence[Layer],
    only: Sequence[Places] | None = None,
) -> Job:
    """Each layer follows from the last, everywhere or `only` at some places in each step. The first
    is of this generation.
    """
    assert rule.logic
    for step, (before, after) in enumerate(pairwise(layers)):
        places = only[step] if only else np.union1d(grown(before.places, board), after.places)
        (table,) = rule.logic.tables[(generation + step) % rule.phases]
        if rule.fills_space:  # its compiled table tells which cells will be dead
            table = opposite_table(table)
        inputs = before.at(squares := squares_round(places, board))
        if is_outside_alive(rule, board, generation + step):
            inputs[squares == NOWHERE] = TRUE
        _require_fates(formula, table, inputs, after.at(places))
        yield


def _require_fates(formula: Formula, table: bytes, inputs: Literals, fates: Literals) -> None:
    encoding = _encoding(table)
    if encoding.has_counts:
        columns = inputs.reshape(-1, 3, 3).transpose(0, 2, 1).reshape(-1, 3)
        inputs = np.column_stack([formula.counts(columns).reshape(-1, 9), inputs[:, _CENTRE]])
    formula.require(encoding.alive, inputs[fates == TRUE])
    formula.require(encoding.dead, inputs[fates == FALSE])
    formula.require(encoding.unknown, np.column_stack([inputs, fates])[abs(fates) != TRUE])


@lru_cache(maxsize=64)
def _encoding(table: bytes) -> _Encoding:
    lives = np.frombuffer(table, bool).reshape([2] * 9)
    by_counts = _by_counts(lives)
    wrong_if_dead, wrong_if_alive = by_counts or (lives, ~lives)
    dead, alive = clauses_against(wrong_if_dead), clauses_against(wrong_if_alive)
    fate = 11 if by_counts else 10
    unknown = *((*clause, fate) for clause in dead), *((*clause, -fate) for clause in alive)
    return _Encoding(bool(by_counts), unknown, alive, dead)


def _by_counts(lives: Flags) -> tuple[Flags, Flags] | None:
    """Where a cell cannot end dead and where not alive, by its columns' counts and its own state.

    Neither is possible where the count and the state contradict each other.
    """
    cells = np.indices(lives.shape).reshape(9, -1)
    entries = *cells.reshape(3, 3, -1).sum(axis=0), cells[_CENTRE]
    cannot = np.ones((2, 4, 4, 4, 2), bool)
    cannot[lives.ravel().astype(int), *entries] = False
    return (cannot[0], cannot[1]) if cannot.any(axis=0).all() else None
