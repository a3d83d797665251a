"""This is the baseline for our solver: the textbook SAT encoding of Life, on a default CaDiCaL.

Each cell of each generation is a variable, which is a positive integer. A clause is a list of
literals, of which at least one must hold, and the literal -n means that variable n is false. It
takes 190 clauses to tie a cell to the nine cells of the generation before.
"""

from itertools import combinations, product

import numpy as np
from pysat.solvers import Cadical195

DEAD = 1  # This variable is always false.
# In the clauses for one cell, 1 to 8 are its neighbours, 9 is itself, and 10 is its next state.
NEIGHBOURS = range(1, 9)
CENTRE = 9
NEXT = 10
OFFSETS = [*(offset for offset in product((-1, 0, 1), repeat=2) if any(offset)), (0, 0)]


def life_clauses():
    """Return the clauses for one cell, in groups whose clauses all have the same length."""
    dies_with_four = [[*(-n for n in four), -NEXT] for four in combinations(NEIGHBOURS, 4)]
    dies_under_two = [[*seven, -NEXT] for seven in combinations(NEIGHBOURS, 7)]
    unborn_under_three = [[*six, CENTRE, -NEXT] for six in combinations(NEIGHBOURS, 6)]
    lives_with_three = [
        [*(-n if n in three else n for n in NEIGHBOURS), NEXT]
        for three in combinations(NEIGHBOURS, 3)
    ]
    survives_with_two = [
        [*(-n for n in two), *[n for n in NEIGHBOURS if n not in two][:5], -CENTRE, NEXT]
        for two in combinations(NEIGHBOURS, 2)
    ]
    return [dies_with_four, dies_under_two, unborn_under_three, lives_with_three, survives_with_two]


def step_clauses(before, after):
    """Yield the clauses that make `after` follow `before`. Both are tori of variables."""
    inputs = [np.roll(before, offset, (0, 1)) for offset in OFFSETS]
    # The first column is a placeholder, since the clauses count from 1.
    cells = np.stack([before, *inputs, after], axis=-1).reshape(-1, NEXT + 1)
    for group in map(np.array, life_clauses()):
        yield from (cells[:, abs(group)] * np.sign(group)).reshape(-1, group.shape[1]).tolist()


def new_variables(*shape):
    return np.arange(np.prod(shape)).reshape(shape) + DEAD + 1


def is_satisfiable(*clause_groups):
    with Cadical195([[-DEAD]]) as solver:
        for clauses in clause_groups:
            solver.append_formula(clauses)
        return solver.solve()


def has_parent(cells):
    """Return whether any pattern on a torus becomes `cells` in one generation."""
    before, after = new_variables(2, *cells.shape)
    known_cells = np.where(cells, after, -after).reshape(-1, 1).tolist()
    return is_satisfiable(known_cells, step_clauses(before, after))


def has_pattern(size, period, displacement=(0, 0)):
    """Return whether an oscillator or a spaceship fits in a box of this size.

    An oscillator's period must be prime, because only still lifes are ruled out.
    """
    *phases, differs = new_variables(period + 1, *size[::-1])
    dx, dy = displacement
    # The padding holds the dead cells round the box, and round the place that it moves to.
    padding = [(1, 1 + dy), (1, 1 + dx)]
    padded = [np.pad(phase, padding, constant_values=DEAD) for phase in phases]
    padded.append(np.roll(padded[0], (dy, dx), (0, 1)))
    if dx or dy:
        # A spaceship must have a live cell.
        conditions = [phases[0].ravel().tolist()]
    else:
        # An oscillator must have a cell that differs between its first two phases.
        conditions = [differs.ravel().tolist()]
        for sign in (1, -1):
            clauses = np.stack([-differs, sign * phases[0], sign * phases[1]], axis=-1)
            conditions += clauses.reshape(-1, 3).tolist()
    return is_satisfiable(conditions, *map(step_clauses, padded, padded[1:]))
