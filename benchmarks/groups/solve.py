"""This group compares `predecessor` and `discover` with `benchmarks.plain_solver`.

It needs the `solve` extra.
"""

import os
from contextlib import contextmanager, suppress
from functools import partial
from statistics import geometric_mean, median

import conwaylab as life
from benchmarks import plain_solver
from benchmarks.rows import Row
from benchmarks.timing import SOUP_DENSITY, time_call

# Each search has the box's size, the period and, for a spaceship, the displacement.
SEARCHES = {
    "a glider in 4×4": ((4, 4), 4, (1, 1)),
    "the LWSS in 7×5": ((7, 5), 4, (2, 0)),
    "a period-3 oscillator in 8×8": ((8, 8), 3),
    "a c/3 ship in 16×6": ((16, 6), 3, (0, 1)),
    "no c/3 ship in 8×8": ((8, 8), 3, (0, 1)),
}
ROUNDS = 3


def evolved_soup(seed, steps_to_undo):
    """Return a soup on a torus that has run for 5 to 14 generations, and then `steps_to_undo`."""
    world = life.World.random((25, 25), SOUP_DENSITY, seed, edges="torus")
    return world.step(5 + seed % 10 + steps_to_undo)


@contextmanager
def restrict_to_one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def median_times(solve_plain, solve_ours):
    """Return the median seconds of the plain encoding, of ours, and of ours on one core."""
    answers = set()
    rounds = []
    for _ in range(ROUNDS):
        plain = time_call(lambda: answers.add(solve_plain()))
        ours = time_call(lambda: answers.add(solve_ours() is not None))
        with restrict_to_one_core():
            rounds.append((plain, ours, time_call(solve_ours)))
    assert len(answers) == 1, "the two encodings disagree"
    return [median(column) for column in zip(*rounds, strict=True)]


def measure():
    # These calls compile the code that checks answers, so that compiling is not timed.
    life.predecessor(evolved_soup(99, 1))
    life.discover((3, 3))
    times = []
    for seed in range(20):
        world = evolved_soup(seed, 1)
        solve_plain = partial(plain_solver.has_parent, world.to_numpy())
        times.append(median_times(solve_plain, partial(life.predecessor, world)))
    plain, ours, _ = map(geometric_mean, zip(*times, strict=True))
    yield Row(f"20 predecessors, geometric mean: {ours:.3f} s, plain {plain:.3f}", plain / ours)
    for name, arguments in SEARCHES.items():
        solve_plain = partial(plain_solver.has_pattern, *arguments)
        times.append(median_times(solve_plain, partial(life.discover, *arguments)))
        plain, ours, _ = times[-1]
        yield Row(f"{name}: {ours:.3f} s, plain {plain:.3f}", plain / ours)
    plain, ours, one_core = map(geometric_mean, zip(*times, strict=True))
    yield Row(f"all {len(times)}, geometric mean", plain / ours, at_least=2)
    yield Row("the same on one core", plain / one_core)
    found = 0
    for seed in range(10):
        with suppress(life.LifeError):  # This error means that the time ran out.
            if life.predecessor(evolved_soup(seed, 2), 2) is not None:
                found += 1
    yield Row("two-step predecessors found in a minute each, of ten", found)
