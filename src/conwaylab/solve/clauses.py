"""Encodes the rule as clauses, which say that one generation follows from another.

The clauses come from the rule's table of all 512 neighbourhoods. In many rules, Life among them,
the next state depends only on the centre cell and on the number of live cells in each of the three
columns. Then the clauses are written over those counts. Three neighbourhoods share each column, and
the solver learns facts about counts instead of about every arrangement of cells. For any other
rule, the clauses are written directly over the nine cells.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from conwaylab.core.b0_emulation import is_outside_alive
from conwaylab.core.board import Board
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import negate_table
from conwaylab.solve.cover import Mask, Template, clauses_against
from conwaylab.solve.formula import FALSE, TRUE, Formula, Layers, Literals
from conwaylab.solve.geometry import OFF_BOARD, Positions, neighbourhoods_of, with_neighbours
from conwaylab.solve.jobs import Job

_CENTRE = 4  # This is the centre's index among the nine cells.


class _Encoding(NamedTuple):
    """An _Encoding has a rule's clauses for a cell whose next state is unknown, alive or dead.

    Variables 1 to 9 are the neighbourhood's cells. With `has_counts`, they instead say that each
    column has at least one, two and three live cells, and variable 10 is the centre cell. In the
    `unknown` template, one more variable is the next state.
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
    layers: Layers,
    only: list[Positions] | None = None,
) -> Job:
    """Add clauses by which each of `layers` steps to the next. The first is at `generation`.

    They apply to every cell, unless `only` lists the positions to constrain in each step.
    """
    assert rule.logic
    for step, (before, after) in enumerate(pairwise(layers)):
        if only:
            positions = only[step]
        else:
            positions = np.union1d(with_neighbours(before.positions, board), after.positions)
        (table,) = rule.logic.tables[(generation + step) % rule.phases]
        if rule.fills_space:  # The table of such a B0 rule says which cells will be dead.
            table = negate_table(table)
        neighbourhoods = neighbourhoods_of(positions, board)
        inputs = before.at(neighbourhoods)
        if is_outside_alive(rule, board, generation + step):
            inputs[neighbourhoods == OFF_BOARD] = TRUE
        _require_next_states(formula, table, inputs, after.at(positions))
        yield


def _require_next_states(
    formula: Formula, table: bytes, inputs: Literals, next_states: Literals
) -> None:
    """Add clauses by which each row of nine `inputs` gives its next state under the table."""
    encoding = _encoding(table)
    if encoding.has_counts:
        columns = inputs.reshape(-1, 3, 3).transpose(0, 2, 1).reshape(-1, 3)
        inputs = np.column_stack([formula.unary_counts(columns).reshape(-1, 9), inputs[:, _CENTRE]])
    formula.require(encoding.alive, inputs[next_states == TRUE])
    formula.require(encoding.dead, inputs[next_states == FALSE])
    is_unknown = abs(next_states) != TRUE
    formula.require(encoding.unknown, np.column_stack([inputs, next_states])[is_unknown])


@lru_cache(maxsize=64)
def _encoding(table: bytes) -> _Encoding:
    """Return the clauses for a table that has the next state for each of 512 neighbourhoods."""
    is_alive_next = np.frombuffer(table, bool).reshape([2] * 9)
    by_counts = _forbidden_by_counts(is_alive_next)
    wrong_if_dead, wrong_if_alive = by_counts or (is_alive_next, ~is_alive_next)
    dead, alive = clauses_against(wrong_if_dead), clauses_against(wrong_if_alive)
    output = 11 if by_counts else 10  # This is the variable of the next state.
    unknown = *((*clause, output) for clause in dead), *((*clause, -output) for clause in alive)
    return _Encoding(bool(by_counts), unknown, alive, dead)


def _forbidden_by_counts(is_alive_next: Mask) -> tuple[Mask, Mask] | None:
    """Return masks of where the next state cannot be dead, and of where it cannot be alive.

    Each is indexed by the three columns' counts and the centre's state. Both are true where the
    middle count contradicts that state. Return None if these do not decide the next state.
    """
    cells = np.indices(is_alive_next.shape).reshape(9, -1)
    entries = *cells.reshape(3, 3, -1).sum(axis=0), cells[_CENTRE]
    forbidden = np.ones((2, 4, 4, 4, 2), bool)
    forbidden[is_alive_next.ravel().astype(int), *entries] = False
    return (forbidden[0], forbidden[1]) if forbidden.any(axis=0).all() else None
