"""The yardstick for the solver: Life as 190 clauses a cell, on one CaDiCaL as it comes."""

from itertools import combinations, product

import numpy as np
from pysat.solvers import Cadical195

DEAD = 1  # a variable that is false
CENTRE, FATE = 9, 10  # the eight neighbours come first
SQUARE = [*(step for step in product((-1, 0, 1), repeat=2) if any(step)), (0, 0)]


def life_clauses():
    """In groups of one length."""
    eight = range(1, 9)
    return [
        [[*(-n for n in four), -FATE] for four in combinations(eight, 4)],
        [[*seven, -FATE] for seven in combinations(eight, 7)],
        [[*six, CENTRE, -FATE] for six in combinations(eight, 6)],
        [[*(-n if n in three else n for n in eight), FATE] for three in combinations(eight, 3)],
        [
            [*(-n for n in two), *[n for n in eight if n not in two][:5], -CENTRE, FATE]
            for two in combinations(eight, 2)
        ],
    ]


def step_clauses(before, after):
    """Both are tori of variables."""
    inputs = [np.roll(before, step, (0, 1)) for step in SQUARE]
    cells = np.stack([before, *inputs, after], axis=-1).reshape(-1, FATE + 1)
    for group in map(np.array, life_clauses()):
        yield from (cells[:, abs(group)] * np.sign(group)).reshape(-1, group.shape[1]).tolist()


def variables(*shape):
    return np.arange(np.prod(shape)).reshape(shape) + DEAD + 1


def is_solved(*groups):
    with Cadical195([[-DEAD]]) as solver:
        for group in groups:
            solver.append_formula(group)
        return solver.solve()


def has_parent(cells):
    """On a torus."""
    before, after = variables(2, *cells.shape)
    known = np.where(cells, after, -after).reshape(-1, 1).tolist()
    return is_solved(known, step_clauses(before, after))


def has_pattern(size, period, displacement=(0, 0)):
    """The period of one that stays put must be prime."""
    *layers, differs = variables(period + 1, *size[::-1])
    dx, dy = displacement
    # Room for the cells round the box and round where it moves to.
    room = [(1, 1 + dy), (1, 1 + dx)]
    padded = [np.pad(layer, room, constant_values=DEAD) for layer in layers]
    padded.append(np.roll(padded[0], (dy, dx), (0, 1)))
    wishes = [layers[0].ravel().tolist()]
    if not dx and not dy:
        wishes = [differs.ravel().tolist()]
        for sign in (1, -1):
            unlike = np.stack([-differs, sign * layers[0], sign * layers[1]], axis=-1)
            wishes += unlike.reshape(-1, 3).tolist()
    return is_solved(wishes, *map(step_clauses, padded, padded[1:]))
