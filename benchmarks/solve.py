"""Predecessors and discovery, beside the plain encoding. It needs the solve extra."""

import os
from contextlib import contextmanager, suppress
from functools import partial
from statistics import geometric_mean, median

import conwaylab as life
from benchmarks import plain_solver
from benchmarks.analysis import seconds
from benchmarks.common import figure

SEARCHES = {
    "a glider in 4×4": ((4, 4), 4, (1, 1)),
    "the LWSS in 7×5": ((7, 5), 4, (2, 0)),
    "a period-3 oscillator in 8×8": ((8, 8), 3),
    "a c/3 ship in 16×6": ((16, 6), 3, (0, 1)),
    "no c/3 ship in 8×8": ((8, 8), 3, (0, 1)),
}
ROUNDS = 3


def torus(seed, back):
    """A soup that has run for 5 to 14 generations, and then for as many as are to be undone."""
    return life.World.random((25, 25), 0.37, seed, edges="torus").step(5 + seed % 10 + back)


@contextmanager
def on_one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def times(plain, ours):
    """Median seconds of the plain encoding, of ours, and of ours on one core."""
    answers, rounds = set(), []
    for _ in range(ROUNDS):
        row = [seconds(lambda: answers.add(plain()))]
        row.append(seconds(lambda: answers.add(ours() is not None)))
        with on_one_core():
            rounds.append([*row, seconds(ours)])
    assert len(answers) == 1, "the two encodings disagree"
    return [median(column) for column in zip(*rounds, strict=True)]


def measure():
    life.predecessor(torus(99, 1)), life.discover((3, 3))  # compiles what checks the answers
    worlds = [torus(seed, 1) for seed in range(20)]
    rows = [
        times(partial(plain_solver.has_parent, world.to_numpy()), partial(life.predecessor, world))
        for world in worlds
    ]
    plain, ours, _ = map(geometric_mean, zip(*rows, strict=True))
    yield figure(f"20 predecessors, geometric mean: {ours:.3f} s, plain {plain:.3f}", plain / ours)
    for name, order in SEARCHES.items():
        rows.append(
            times(partial(plain_solver.has_pattern, *order), partial(life.discover, *order))
        )
        plain, ours, _ = rows[-1]
        yield figure(f"{name}: {ours:.3f} s, plain {plain:.3f}", plain / ours)
    plain, ours, alone = map(geometric_mean, zip(*rows, strict=True))
    yield "all 25, geometric mean", plain / ours, ">=", 2
    yield figure("the same on one core", plain / alone)
    found = 0
    for seed in range(10):
        with suppress(life.LifeError):
            found += life.predecessor(torus(seed, 2), 2) is not None
    yield figure("two-step predecessors found in a minute each, of ten", found)
